"""For each guide, the files that its reader starts with, as made from the public data sets."""

import gzip
import lzma

import pandas as pd

REAL_FILES = {}


def guide(make):
    """The function has the name of its guide's page."""
    REAL_FILES[make.__name__.replace("_", "-")] = make


def unpacked(path):
    return lzma.decompress(path.read_bytes())


@guide
def topics(data):
    lines = unpacked(data / "documents/polarity-v2.tsv.xz").decode().splitlines()
    rows = pd.DataFrame([line.split("\t") for line in lines], columns=["sentiment", "id", "text"])
    return {"reviews.csv": rows[["id", "sentiment", "text"]].to_csv(index=False).encode()}


@guide
def gensim(data):
    return {"corpus.txt": unpacked(data / "corpus/english.txt.xz")}


@guide
def word_vectors(data):
    return {
        "corpus.txt": unpacked(data / "corpus/english.txt.xz"),
        "downloads/google.txt": (data / "analogy/google.txt").read_bytes(),
        "downloads/wordsim353.txt": (data / "similarity/EN-WS-353-ALL.txt").read_bytes(),
    }


@guide
def large_corpora(data):
    lines = unpacked(data / "corpus/english.txt.xz").splitlines(keepends=True)
    parts = {f"parts/0{n + 1}.txt.gz": gzip.compress(b"".join(lines[n::8]), 1) for n in range(8)}
    articles = unpacked(data / "documents/bbcsport.tsv.xz").splitlines(keepends=True)
    return parts | {"sport.txt": b"".join(line.split(b"\t")[-1] for line in articles)}
