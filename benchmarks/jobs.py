"""What is measured. Every tool gets every one of these settings, since their defaults differ."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    model: str  # as `fastvec train` names it
    settings: dict[str, Any]  # with fastvec's names
    suffix: str = ".bin"  # of the output, which is of the same kind for every tool


_SHARED = {"vector_size": 100, "min_count": 5, "epochs": 5}
_WINDOWS = _SHARED | {"loss": "negative", "window": 5, "negative": 5, "sample": 1e-4}
_TREE = _WINDOWS | {"loss": "hierarchical", "negative": 0}
_NGRAMS = {"min_n": 3, "max_n": 6, "bucket": 2_000_000}

JOBS = {
    "skipgram-100": Job("skipgram", _WINDOWS | {"alpha": 0.025}),
    "skipgram-300": Job("skipgram", _WINDOWS | {"alpha": 0.025, "vector_size": 300}),
    "cbow-100": Job("cbow", _WINDOWS | {"alpha": 0.05}),
    "skipgram-hs": Job("skipgram", _TREE | {"alpha": 0.025}),
    "cbow-hs": Job("cbow", _TREE | {"alpha": 0.05}),
    "defaults": Job("skipgram", {}),  # what each gives with no options
    "fasttext": Job("fasttext", _WINDOWS | _NGRAMS | {"alpha": 0.05}),
    # The judge scores word vectors, so DBOW must train them too.
    "doc2vec-dbow": Job(
        "doc2vec", _WINDOWS | {"alpha": 0.025, "architecture": "dbow", "train_words": True}
    ),
    "doc2vec-dm": Job("doc2vec", _WINDOWS | {"alpha": 0.05, "architecture": "dm"}),
    "glove": Job(
        "glove", _SHARED | {"alpha": 0.05, "window": 10, "x_max": 10, "epochs": 15}, ".txt"
    ),
}


@dataclass(frozen=True)
class Trial:
    """One run of a job, from text to saved vectors."""

    job: Job
    corpus: Path
    output: Path
    threads: int
    seed: int
