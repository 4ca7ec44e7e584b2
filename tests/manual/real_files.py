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
def searching(data):
    def table(name, *headings):
        lines = unpacked(data / f"retrieval/scifact-{name}.tsv.xz").decode().splitlines()
        rows = [line.split("\t")[:2] for line in lines]
        return pd.DataFrame(rows, columns=headings).to_csv(index=False).encode()

    return {
        "papers.csv": table("docs", "id", "text"),
        "queries.csv": table("queries", "id", "text"),
        "judgements.csv": table("qrels-test", "query_id", "doc_id"),
    }


@guide
def word_vectors(data):
    return {"corpus.txt": unpacked(data / "corpus/english.txt.xz")}
