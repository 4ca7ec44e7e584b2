"""Small stand-ins for the files that the manual's examples name."""

import gzip
import json
import shutil
import warnings
from contextlib import contextmanager

import numpy as np
import pytest

import fastvec
from tests.static_models import model2vec

WORDS = """the king woman man and paris violin solid ice blood flow in lungs market fell stock dog
france italy rome japan tokyo tiger copper obama speaks to media president greets press a late goal
wins cup heist that goes wrong new york times comedy"""


def write_stand_ins(folder):
    def write(content, name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    random, words = np.random.default_rng(0), WORDS.split()
    texts = [" ".join(line) for line in random.choice(words, (200, 12))]
    text, labels = "\n".join(texts), ["a", "b"] * 100
    for name in ("corpus", "more", "news", "abstracts", "articles", "train", "test", "valid"):
        write(text, f"{name}.txt")
    write(gzip.compress(text.encode()), "news/1.txt.gz")
    write(gzip.compress(text.encode()), "parts/01.txt.gz")
    write(text.replace("tiger", "mourinho"), "sport.txt")
    reports = map("{},{} leg".format, ["cricket", "football"] * 100, texts)
    write("\n".join(["sport,text", *reports]).replace("tiger", "injury"), "reports.csv")
    reviews = (
        f"r{n},{n % 5},{labels[n]},{each} film{n % 20} boring soundtrack"
        for n, each in enumerate(texts)
    )
    write("\n".join(["id,stars,sentiment,text", *reviews]), "reviews.csv")
    rows = (f"{1900 + at // 2},{line}" for at, line in enumerate(texts))
    write("\n".join(["year,text", *rows]), "speeches.csv")
    events = (
        f"c{n % 20},{word},2024-01-{n // 20 + 1:02},{n // 20}"
        for n, word in enumerate(text.split()[:400])
    )
    log = "\n".join(["customer,item,time,invoice", *events])
    for name in ("orders.csv", "today.csv"):
        write(log, name)
    for name in ("papers.csv", "queries.csv"):
        write("\n".join(["id,text", *map("{},{}".format, range(40), texts)]), name)
    write("query_id,doc_id\n0,0\n1,1\n2,5\n", "judgements.csv")
    write("\n".join(WORDS.split()), "in-stock.txt")
    write("\n".join(map("__label__{} {}".format, labels, texts)), "tagged.txt")
    write("\n".join(map("__label__{} {}".format, ["review", "other"] * 100, texts)), "genres.txt")
    write("\n".join(["answer,text", *map("{},{}".format, labels, texts)]), "questions.csv")
    for name in ("r8-train.tsv", "r8-test.tsv"):
        write("\n".join(map("\t".join, zip(labels, texts, strict=True))), name)
    for name in ("en-de.train.txt", "en-de.test.txt"):
        write("\n".join(f"{word} {word}" for word in words), name)
    write("\n".join(f"{a}\t{b}" for a, b in random.integers(0, 40, (200, 2))), "edges.tsv")
    write("\n".join(f"{node}\t{node % 3}" for node in range(40)), "labels.tsv")
    write(": family\nman king woman dog\nparis france rome italy\n", "my-sets/q.txt")
    model2vec(folder / "static-model", normalize=True)
    wv = fastvec.KeyedVectors(words, random.normal(size=(len(words), 100)))
    for name in ("news.fv", "model.fv", "general.vec"):
        wv.save(folder / name)
    write(json.dumps({"text": texts[0]}), "crawl/1.jsonl")
    with warnings.catch_warnings(action="ignore"):  # that random words are too regular
        fastvec.NGramLM().fit(texts).save(folder / "wiki.fv")
    languages = fastvec.Classifier(vector_size=4, epochs=25, workers=1)
    languages.fit(texts, ["en", "en", "en", "de"] * 50).save(folder / "lid.176.bin")
    languages.save(folder / "lid.176.ftz")


@contextmanager
def among_copies(stand_ins, folder):
    """Work in a folder of their copies, which also stand in for every download."""
    shutil.copytree(stand_ins, folder, dirs_exist_ok=True)
    named = dict.fromkeys(fastvec.datasets.VECTORS, "general.vec")
    questions, static = folder / "my-sets/q.txt", folder / "static-model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fastvec.datasets, "fetch", lambda name: named.get(name, questions))
        patch.setattr("fastvec.vectors.loading.fetch_static_model", lambda _: static)
        patch.chdir(folder)
        yield
