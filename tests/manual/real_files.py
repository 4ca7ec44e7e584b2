"""For each guide, the files that its reader starts with, as made from the public data sets."""

import csv
import gzip
import io
import lzma

REAL_FILES = {}


def guide(make):
    """The function has the name of its guide's page."""
    REAL_FILES[make.__name__.replace("_", "-")] = make


def unpacked(path):
    return lzma.decompress(path.read_bytes())


@guide
def graphs(data):
    labels = unpacked(data / "graphs/cora-labels.tsv.xz").splitlines(keepends=True)
    edges = unpacked(data / "graphs/cora-edges.tsv.xz")
    return {"edges.tsv": edges, "labels.tsv": b"".join(labels[::2])}


@guide
def products(data):
    def rows_of(name):
        lines = unpacked(data / f"interactions/{name}.tsv.xz").decode().splitlines()
        return [line.split("\t") for line in lines]

    def log(rows):
        csv.writer(file := io.StringIO()).writerows(
            [["customer", "item", "time", "invoice"], *rows]
        )
        return file.getvalue().encode()

    names = dict(rows_of("retail-items"))
    events = [(who, names[item], *rest) for who, item, *rest in rows_of("retail")]
    past = [each for each in events if each[2] < "2011-12-08"]
    return {
        "orders.csv": log(past),
        "today.csv": log(each for each in events if each[2].startswith("2011-12-08")),
        "in-stock.txt": "\n".join({each[1] for each in past if each[2] > "2011-12"}).encode(),
    }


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
