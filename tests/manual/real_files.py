"""For each guide, the files that its reader starts with, as made from the public data sets."""

import lzma

REAL_FILES = {}


def guide(make):
    """The function has the name of its guide's page."""
    REAL_FILES[make.__name__.replace("_", "-")] = make


def unpacked(path):
    return lzma.decompress(path.read_bytes())


@guide
def gensim(data):
    return {"corpus.txt": unpacked(data / "corpus/english.txt.xz")}


@guide
def word_vectors(data):
    return {"corpus.txt": unpacked(data / "corpus/english.txt.xz")}
