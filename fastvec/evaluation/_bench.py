"""Words a second on this machine: corpus tokens x epochs / wall seconds."""

import platform
import re
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fastvec._base.machine import instruction_set, thread_count
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.corpus import Corpus

JOBS = {
    "skipgram": {"architecture": "skipgram", "loss": "negative"},
    "cbow": {"architecture": "cbow", "loss": "negative"},
    "skipgram-hs": {"architecture": "skipgram", "loss": "hierarchical"},
    "cbow-hs": {"architecture": "cbow", "loss": "hierarchical"},
}


@dataclass(frozen=True)
class Speed:
    job: str
    words_per_second: float  # the median run's
    slowest: float
    fastest: float
    seconds: float
    loss: float
    threads: int


def hardware() -> dict[str, str | int]:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": named[1] if named else platform.processor() or platform.machine(),
        "cpus": thread_count(None),
        "instruction_set": instruction_set(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }


def synthetic_text(n_lines: int = 125_000, n_words: int = 100_000) -> Iterator[str]:
    """Lines of 40 words drawn by Zipf's law, which is what a trainer's speed depends on."""
    random = np.random.default_rng(0)
    words = np.array([f"w{rank}" for rank in range(n_words)], object)
    for _ in range(n_lines // 1000):
        # exp of a uniform number has density 1 / rank.
        ranks = np.exp(random.uniform(0, np.log(n_words), (1000, 40))).astype(np.int64)
        yield from map(" ".join, words[ranks].tolist())


def measure(
    model: Word2Vec, job: str, corpus: Corpus, repeats: int, thread_counts: list[int]
) -> list[Speed]:
    """Time the whole of `fit`, set-up included, with the job's architecture and loss. The numbers
    of threads take turns, so that a machine whose speed drifts favours none."""
    model = replace(model, **JOBS[job])  # type: ignore[arg-type]
    runs: dict[int, list[float]] = {count: [] for count in thread_counts}
    losses = {}
    for count in thread_counts * repeats:
        model.workers, started = count, time.perf_counter()
        model.fit(corpus)
        runs[count].append(time.perf_counter() - started)
        losses[count] = model.history[-1].loss
    words, speeds = corpus.n_tokens * model.epochs, []
    for count, times in runs.items():
        median = statistics.median(times)
        rates = words / median, words / max(times), words / min(times)
        speeds.append(Speed(job, *rates, median, losses[count], count))
    return speeds
