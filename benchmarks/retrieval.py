"""`python -m benchmarks.retrieval`: the quality of each search, and BM25's speed beside bm25s's.

DATA is a folder with `retrieval/` (MED.ALL, MED.QRY, MED.REL, and scifact-docs, scifact-queries and
scifact-qrels-test as .tsv.xz), `sts/stsb-test.tsv.xz` and `corpus/english.txt.xz`.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy.stats import spearmanr

import fastvec
from benchmarks.tables import print_medians, timed
from fastvec import BM25, LSI, Corpus, Doc2Vec, Fusion, KeyedVectors, MeanVectorIndex, evaluation
from fastvec.evaluation._judged import with_ids
from fastvec.formats.delimited import read_table
from fastvec.formats.judgements import read_queries
from fastvec.formats.sentence_pairs import SentencePairs, parse_sentence_pairs
from fastvec.formats.streams import read_lines

WORDS: dict[str, Any] = {"tokenizer": "words", "lowercase": True}
DEPTH = 100


@dataclass(frozen=True)
class Collection:
    ids: list[str]
    texts: list[str]
    queries: dict[str, str]
    judgements: Path

    def score(self, searcher: Any) -> evaluation.RetrievalResult:
        given = searcher, self.queries, self.judgements
        return evaluation.retrieval(*given, ids=self.ids, depth=DEPTH)


def med(data: Path) -> Collection:
    def entries(name: str) -> dict[str, str]:
        parts = re.split(r"\.I (\d+)\s+\.W", (data / "retrieval" / name).read_text())
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    texts, judgements = entries("MED.ALL"), data / "retrieval" / "MED.REL"
    return Collection(list(texts), list(texts.values()), entries("MED.QRY"), judgements)


def scifact(data: Path) -> Collection:
    names = "docs", "queries", "qrels-test"
    *files, judgements = (data / "retrieval" / f"scifact-{name}.tsv.xz" for name in names)
    texts, queries = (with_ids(read_queries(file, "utf-8"), file.name) for file in files)
    return Collection(list(texts), list(texts.values()), queries, judgements)


def searchers(
    texts: list[str], vectors: dict[str, KeyedVectors], has_wmd: bool
) -> Iterator[tuple[str, Any]]:
    """Each is fitted to these texts alone."""
    stopped = Corpus(texts, stopwords="english", **WORDS)
    stemmed = Corpus(texts, stopwords="english", stem="english", **WORDS)
    yield "BM25", BM25().fit(texts)
    yield "BM25, stems", (bm25 := BM25().fit(stemmed))
    fused: dict[str, Any] = {
        "LSI, 100 topics": LSI().fit(stemmed),
        "LSI, 400 topics": LSI(n_topics=400).fit(stemmed),
        "doc2vec": Doc2Vec(epochs=40, min_count=2).fit(stemmed),
    }
    yield from fused.items()
    own = fastvec.Word2Vec(architecture="skipgram", epochs=20, min_count=2).fit(stopped).wv
    for name, wv in ({"own": own} | vectors).items():
        yield f"mean of {name} vectors", MeanVectorIndex(wv, texts)
        label = f"weighted mean of {name} vectors"
        fused[label] = MeanVectorIndex(wv, texts, weighting="frequency")
        yield label, fused[label]
    if has_wmd:
        yield "Word Mover's Distance, own vectors", fastvec.WMDIndex(own, stopped)
    for name, other in fused.items():
        yield f"BM25, stems + {name}", Fusion([bm25, other])


def sentence_score(searcher: Any, pairs: SentencePairs) -> float:
    """By BM25, a pair has the mean of what each sentence gives the other, over its own score."""
    if hasattr(searcher, "transform"):
        rows = zip(pairs.firsts, pairs.seconds, pairs.ratings, strict=True)
        return evaluation.sentence_similarity(searcher, rows).spearman
    if isinstance(searcher, fastvec.WMDIndex):
        distances = list(map(vars(searcher)["_wv"].wmdistance, pairs.firsts, pairs.seconds))
        return -float(spearmanr(distances, pairs.ratings).statistic)
    if not isinstance(searcher, BM25):
        return math.nan
    texts, shares = pairs.firsts + pairs.seconds, []
    for number, text in enumerate(texts):
        scores = dict(searcher.search(text, len(texts)))
        partner = (number + len(pairs.ratings)) % len(texts)
        shares.append(scores.get(partner, 0) / scores.get(number, 1))
    return float(spearmanr(np.reshape(shares, (2, -1)).mean(axis=0), pairs.ratings).statistic)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure document search."""
    warnings.simplefilter("ignore", fastvec.FastvecWarning)


@main.command()
@click.argument("data", type=Path)
@click.argument("vectors", nargs=-1)
@click.option("--wmd/--no-wmd", default=True, help="It takes most of the time.")
def quality(data: Path, vectors: list[str], wmd: bool) -> None:
    """Score each method. VECTORS are more files or names for `load_vectors`."""
    loaded = {Path(name).stem: fastvec.load_vectors(name) for name in vectors}
    scores: dict[str, list[float]] = {}
    for collection in (med(data), scifact(data)):
        for name, searcher in searchers(collection.texts, loaded, wmd):
            result = collection.score(searcher)
            scores.setdefault(name, []).extend([result.ndcg, result.map])
            click.echo(f"{name}: {result.ndcg:.3f}, in {result.interval}", err=True)
    pairs = parse_sentence_pairs(read_table(data / "sts" / "stsb-test.tsv.xz", "utf-8"))
    found = dict(searchers(pairs.firsts + pairs.seconds, loaded, wmd))
    rows = [
        ((name,), [*own, sentence_score(found.get(name), pairs)]) for name, own in scores.items()
    ]
    headings = "MED nDCG", "MED MAP", "SciFact nDCG", "SciFact MAP", "STS-B Spearman"
    print_medians(["method"], dict.fromkeys(headings, ".3f"), rows)


@main.command()
@click.argument("data", type=Path)
@click.option("--peer", default=sys.executable, help="A Python that has bm25s and numba.")
@click.option("--backend", multiple=True, default=["numba", "numpy"], help="Of bm25s; repeatable.")
@click.option("--rounds", default=3)
@click.option("--large", is_flag=True, help="Search the english corpus's lines, as raw text only.")
def speed(data: Path, peer: str, backend: list[str], rounds: int, large: bool) -> None:
    """Time BM25 and bm25s, each in a process of its own, on SciFact's 1,109 queries.

    Each tool builds three indexes a round for each kind of input, which is most of the time.
    """
    collection = scifact(data)
    texts = read_lines(data / "corpus" / "english.txt.xz", "utf-8") if large else collection.texts
    queries, rows = list(collection.queries.values()), []
    job = {"texts": texts, "queries": queries, "rounds": rounds, "has_tokens": not large}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "job.json")).write_text(json.dumps(job))
        for tool, python in ({"fastvec": sys.executable} | dict.fromkeys(backend, peer)).items():
            command = [python, str(Path(__file__).with_name("retrieval_job.py")), tool, str(path)]
            printed, seconds = timed(subprocess.check_output, command)
            click.echo(f"{tool} took {seconds:.0f} s in all", err=True)
            for names, times, rankings in map(json.loads, printed.splitlines()):
                found = dict(zip(queries, rankings, strict=True))
                scores = [] if large else [collection.score(partial(_recalled, found)).ndcg]
                rows.append((tuple(names), [*times, *scores]))
    columns = {
        "index, s": ".2f",
        "index on two threads, s": ".2f",
        "one query, µs": ",.0f",
        "in a batch, µs": ",.0f",
        "in a batch on two threads, µs": ",.0f",
    }
    rows.sort(key=lambda row: row[0][0])
    print_medians(["input", "tool"], columns | ({} if large else {"nDCG": ".3f"}), rows)


def _recalled(found: dict[str, list[int]], texts: list[str], _: int) -> list[list[int]]:
    return [found[text] for text in texts]


if __name__ == "__main__":
    main()
