"""Has the installed release write a tiny file of every kind, and its answers, into a folder.

python -m tests.released.pin FOLDER
"""

import json
import os
import pickle
import shutil
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
from safetensors import safe_open
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

import fastvec
from fastvec.integrations import gensim, sklearn
from tests.released.interface import interface
from tests.released.questions import LINES, MORE, RUNS, SMALL, Labelled, answers, opened, run

WINDOWED = SMALL | {"sample": 0}


def native_objects():
    plain = fastvec.Corpus(LINES, tokenizer="words", lowercase=True, stopwords=["t2w3"])
    phrases = fastvec.Phrases(scoring="npmi", threshold=0.9, workers=1)
    text, custom = phrases.fit_transform(plain), fastvec.Corpus(LINES, tokenizer=str.split)
    tags = [[f"tag{number % 3}", number % 2] for number in range(len(LINES))]
    models = {
        "word2vec": fastvec.Word2Vec(loss="both", **WINDOWED).fit(text),
        "word2vec-custom": fastvec.Word2Vec(architecture="cbow", **WINDOWED).fit(custom),
        "fasttext": fastvec.FastText(bucket=20, **WINDOWED).fit(text),
        "doc2vec-dbow": fastvec.Doc2Vec(loss="hierarchical", **WINDOWED).fit(text[:9]),
        "doc2vec-dm": fastvec.Doc2Vec(architecture="dm", **WINDOWED).fit(text, tags),
        "doc2vec-concat": fastvec.Doc2Vec(architecture="dm-concat", window=1, **WINDOWED).fit(
            text, tags
        ),
        "glove": fastvec.GloVe(**SMALL).fit(fastvec.CountMatrix.cooccurrence(text, 2)),
        "svd": fastvec.SVDEmbedding(vector_size=3, workers=1).fit(text),
        "lsi": fastvec.LSI(n_topics=3, workers=1).fit(text[:9]),
        "lda": fastvec.LDA(n_topics=3, epochs=3, workers=1).fit(text[:9]),
        "ngram": fastvec.NGramLM(prune=(0, 0, 2), workers=1).fit(text),
        "ngram-characters": fastvec.NGramLM(order=2, unit="character", workers=1).fit(text),
        "nnlm": fastvec.NeuralLM(order=2, hidden_size=3, **SMALL).fit(text),
    }
    odd_keys = ["a", 7, "7", "new york", "caf\udce9", ""]
    return models | {
        "mixture": fastvec.MixtureLM([models["ngram"], models["nnlm"]], [1, 2]),
        "phrases": phrases,
        "corpus": text,
        "vectors": fastvec.KeyedVectors(odd_keys, np.random.default_rng(0).normal(size=(6, 3))),
        "vectors-subword": models["fasttext"].wv,
    }


def adapter_objects():
    models, sentences = gensim.models, [line.split() for line in LINES]
    tagged = [models.doc2vec.TaggedDocument(each, [n % 5]) for n, each in enumerate(sentences)]
    word2vec = models.Word2Vec(sentences, hs=1, **WINDOWED)
    word2vec.wv.set_vecattr("New", "weight", 2.5)
    fasttext = models.FastText(sentences, bucket=20, **WINDOWED)
    phrases = models.Phrases(sentences, threshold=0.9, scoring="npmi")
    return {
        "Word2Vec": word2vec,
        "FastText": fasttext,
        "Doc2Vec": models.Doc2Vec(tagged, **WINDOWED),
        "KeyedVectors": word2vec.wv,
        "KeyedVectors-subword": fasttext.wv,
        "Phrases": phrases,
        "Phrases-frozen": phrases.freeze(),
    }


def only_pickled(objects, folder):
    """What has no file of its own, and states that a file does not hold."""
    text, wv = objects["corpus"], objects["word2vec"].wv
    changed, labelled = fastvec.load(folder / "word2vec.fv"), Labelled(**WINDOWED).fit(LINES)
    changed.epochs, labelled.label = 7, "mine"
    objects["ngram"].save(arpa := folder / "listed.arpa")
    listed = fastvec.load(arpa)
    arpa.unlink()
    custom = fastvec.Phrases(scoring="npmi").fit(fastvec.Corpus(LINES, tokenizer=str.split))
    result = fastvec.evaluation.coherence([["t1w1", "t1w2"]], text)
    return {
        "loaded-word2vec": changed,
        "loaded-doc2vec": fastvec.load(folder / "doc2vec-dbow.fv"),
        "loaded-mixture": fastvec.load(folder / "mixture.fv"),
        "loaded-arpa": listed,
        "uncomposed": fastvec.FastText(bucket=20, **WINDOWED).fit(text),
        "subclass": labelled,
        "untrained": fastvec.GloVe(window=3),
        "corpus-custom": custom.transform(MORE),
        "vocabulary": text.vocabulary,
        "cooccurrences": fastvec.CountMatrix.cooccurrence(text, 1, positional=True),
        "term-document": fastvec.CountMatrix.term_document(text[:4]).weighted("tfidf"),
        "wmd-index": fastvec.WMDIndex(wv, LINES[:5], workers=1),
        "alignment": fastvec.align(wv, objects["glove"].wv),
        "records": [
            objects["nnlm"].history,
            fastvec.RayCluster(nodes=3),
            wv.word_flow("t1w1", "t1w2"),
            result,
        ],
    }


def pipeline():
    features = make_union(
        sklearn.WordVectorTransformer(lowercase=True, **WINDOWED),
        sklearn.Doc2VecTransformer(**WINDOWED),
        sklearn.LSITransformer(n_topics=2, workers=1),
        sklearn.LDATransformer(n_topics=2, epochs=2, workers=1),
    )
    return make_pipeline(features, LogisticRegression()).fit(LINES, [line[1] for line in LINES])


def write_checkpoints(name, folder):
    """Keep the first checkpoint that is inside an epoch, if there is one, and that after one."""
    path, replace = folder / "running.fv", os.replace

    def keep(draft, target):
        with safe_open(draft, "numpy") as file:
            saved = json.loads(file.metadata()["description"])
        is_inside = saved["checkpoint"]["position"]["turn"] > 0
        kept = folder / f"{name}.{'inside' if is_inside else 'between'}.checkpoint"
        if not kept.exists():
            shutil.copy(draft, kept)
        replace(draft, target)

    os.replace = keep
    model = run(name, folder, checkpoint=path, checkpoint_every=0)
    os.replace = replace
    path.unlink()
    return answers(model)


def pin(folder):
    objects = native_objects()
    for name, each in objects.items():
        each.save(folder / f"{name}.fv")
    for name in ("vectors", "vectors-subword"):
        objects[name].save(folder / f"{name}-float16.fv", dtype="float16")
    for name, each in (theirs := adapter_objects()).items():
        each.save(folder / f"{name}.gensim")
    pickled = objects | only_pickled(objects, folder) | {f"gensim-{n}": theirs[n] for n in theirs}
    for name, each in pickled.items():
        if name != "uncomposed":
            answers(each)  # which fills the caches, so that they are in the pickle too
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(each))
    for protocol in (0, 5):
        data = pickle.dumps(objects["mixture"], protocol)
        (folder / f"protocol-{protocol}.pickle").write_bytes(data)
    joblib.dump(pipeline(), folder / "pipeline.joblib")

    given = {path.name: answers(opened(path)) for path in sorted(folder.iterdir())}
    given |= {name: write_checkpoints(name, folder) for name in RUNS}
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in given.items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in interface()))


if __name__ == "__main__":
    os.environ["FASTVEC_ISA"] = "portable"  # which every machine has
    warnings.simplefilter("ignore", fastvec.FastvecWarning)
    pin(Path(sys.argv[1]))
