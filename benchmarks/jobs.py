"""What is measured. Every tool gets every one of these settings, since their defaults differ."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    architecture: str
    alpha: float
    vector_size: int = 100
    loss: str = "negative"
    window: int = 5
    negative: int = 5
    sample: float = 1e-4
    min_count: int = 5
    epochs: int = 5


JOBS = {
    "skipgram-100": Job("skipgram", 0.025),
    "skipgram-300": Job("skipgram", 0.025, vector_size=300),
    "cbow-100": Job("cbow", 0.05),
    "skipgram-hs": Job("skipgram", 0.025, loss="hierarchical", negative=0),
    "cbow-hs": Job("cbow", 0.05, loss="hierarchical", negative=0),
}


@dataclass(frozen=True)
class Trial:
    """One run of a job, from text to a word2vec binary file."""

    job: Job
    corpus: Path
    output: Path
    threads: int
    seed: int
