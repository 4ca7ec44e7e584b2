"""For each guide, the files that its reader starts with, as made from the public data sets."""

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
def word_vectors(data):
    return {"corpus.txt": unpacked(data / "corpus/english.txt.xz")}
