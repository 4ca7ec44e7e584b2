"""`python -m benchmarks.limits`: how near each float32 kernel comes to what the machine can do.

Needs a C compiler. A job trains in short runs, and both limits are measured between them, so that
a machine whose speed drifts still gives true shares.
"""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import click
import numpy as np
from numpy.typing import NDArray

import fastvec
from benchmarks import plan
from benchmarks.jobs import JOBS
from benchmarks.models import model_for
from benchmarks.tables import Row, print_medians, timed
from fastvec._base.facade import inner
from fastvec._base.machine import instruction_set
from fastvec._core import ISAS
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import PaddedMatrix
from fastvec.models.glove.task import GloveTask

Rows = NDArray[np.int64]

_FLAGS = {
    "avx512": ["-DFV_SIMD_AVX512", "-mavx512f", "-mfma"],
    "avx2": ["-DFV_SIMD_AVX2", "-mavx2", "-mfma"],
    "neon": ["-DFV_SIMD_NEON"],
    "portable": [],
}
_RUNS, _RUNS_AN_EPOCH = 7, 16
_FMA_ROUNDS = 30_000_000
_SAMPLED_TOKENS, _SAMPLED_RECORDS = 200_000, 1_000_000
_COLUMNS = {
    "words a second": ",.0f",
    "GFLOP/s": ".0f",
    "FMA peak": ".0f",
    "share of it": ".0%",
    "million rows a second": ".1f",
    "read alone": ".1f",
    "share of that": ".0%",
}


class Machine:
    def __init__(self, n_threads: int) -> None:
        self.n_threads, native = n_threads, Path(fastvec.__file__).with_name("_native")
        with tempfile.TemporaryDirectory() as folder:
            library, source = Path(folder, "limits.so"), Path(__file__).with_suffix(".c")
            flags = ["-O2", "-shared", "-fPIC", f"-I{native}", *_FLAGS[instruction_set()]]
            subprocess.run(["cc", *flags, source, "-o", library], check=True)
            self._c = ctypes.CDLL(str(library))
        self._c.multiply_and_add.restype = self._c.read_rows.restype = ctypes.c_double

    def _rate(self, work: Callable[[int], float]) -> float:
        with ThreadPoolExecutor(self.n_threads) as pool:
            done, seconds = timed(lambda: sum(pool.map(work, range(self.n_threads))))
        return done / seconds

    def operations_a_second(self) -> float:
        rounds = ctypes.c_int64(_FMA_ROUNDS)
        return self._rate(lambda _: self._c.multiply_and_add(rounds, _a_float()))

    def rows_a_second(self, matrix: NDArray[np.float32], rows: Rows) -> float:
        stride, parts = ctypes.c_int64(matrix.shape[1]), np.array_split(rows, self.n_threads)

        def read(thread: int) -> float:
            part = parts[thread].ctypes, ctypes.c_int64(len(parts[thread]))
            return float(self._c.read_rows(matrix.ctypes, stride, *part, _a_float()))

        return self._rate(read)


def _a_float() -> Any:
    return ctypes.byref(ctypes.c_float())


@dataclass
class Work:
    """What a task has to do."""

    operations_a_prediction: float
    rows: Rows  # a sample of those that it reads, in order, with its matrices numbered as one
    rows_an_epoch: float


def _work_of(task: Any, width: int) -> Work:
    """A row counts once for each visit, however often it is used in that."""
    random = np.random.default_rng(0)
    if isinstance(task, GloveTask):
        sample, n_targets = plan.of_records(task, _SAMPLED_RECORDS, random), 1.0
        share = sample.n_steps / len(task.targets.columns)
    else:
        job = plan.job_arguments(task, 1)
        first, n_tokens = task.n_tokens // 2, min(_SAMPLED_TOKENS, task.n_tokens // 2)
        sample = plan.of_tokens(task, job, slice(first, first + n_tokens), random)
        nodes, share = sample.visits.get("nodes"), n_tokens / task.n_tokens
        n_targets = len(nodes.rows) / sample.n_steps if nodes else job["negative"] + 1
    names = sorted({kind.split()[0] for kind in sample.visits})
    n_rows = max(each.rows.max() for each in sample.visits.values()) + 1
    steps = np.concatenate([each.steps for each in sample.visits.values()])
    rows = np.concatenate(
        [each.rows + n_rows * names.index(kind.split()[0]) for kind, each in sample.visits.items()]
    )
    return Work(6 * width * n_targets, rows[steps.argsort(kind="stable")], len(rows) / share)


def measure(
    job: str, corpus: fastvec.Corpus, n_threads: int, **changes: Any
) -> Iterator[list[float]]:
    """A row of `_COLUMNS` for each short run."""
    model = model_for(job, workers=n_threads, precision="float32", **changes)
    machine = Machine(n_threads)
    task, width = plan.task_of(model, corpus), model.vector_size
    work = _work_of(task, width)
    matrix = PaddedMatrix(work.rows.max() + 1, width).padded
    matrix[:] = 1  # or it would all be one page of zeros
    n_turns = max(1, task.n_turns // _RUNS_AN_EPOCH)
    for first in range(0, min(_RUNS * n_turns, task.n_turns - n_turns + 1), n_turns):
        turns = range(first, first + n_turns)
        done, seconds = timed(run_turns, task.crew.workers(), turns, task.watch)
        epochs = n_turns / task.n_turns / seconds
        operations = (done.n_predictions or 0) * work.operations_a_prediction / seconds
        rows = work.rows_an_epoch * epochs
        peak, alone = machine.operations_a_second(), machine.rows_a_second(matrix, work.rows)
        yield [
            task.n_tokens * epochs,
            *(operations / 1e9, peak / 1e9, operations / peak),
            *(rows / 1e6, alone / 1e6, rows / alone),
        ]


def _rewritten(corpus: fastvec.Corpus, line_length: int, n_spellings: int) -> fastvec.Corpus:
    """The same tokens in lines of one length, with so many spellings of each word."""
    ids = inner(corpus).ids.astype(np.int64) * n_spellings
    ids += np.random.default_rng(0).integers(0, n_spellings, len(ids))
    with tempfile.TemporaryDirectory() as folder:
        lines = ids[: len(ids) - len(ids) % line_length].reshape(-1, line_length)
        with (path := Path(folder, "text")).open("w") as file:
            for block in np.array_split(lines, 100):
                file.writelines(" ".join(map(str, line)) + "\n" for line in block.tolist())
        return fastvec.Corpus(path)


_JOBS = [name for name, job in JOBS.items() if job.settings]
_corpus_argument = click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
_threads_option = click.option("--threads", type=click.IntRange(1), default=2)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure training against the machine's FMA peak, and its rate of reading rows."""


@main.command()
@_corpus_argument
@click.option("--job", "jobs", type=click.Choice(_JOBS), multiple=True, help="[default: all]")
@_threads_option
def jobs(corpus: str, jobs: list[str], threads: int) -> None:
    """The benchmark's jobs."""
    text, chosen = fastvec.Corpus(corpus), jobs or _JOBS
    rows = [((job,), run) for job in chosen for run in measure(job, text, threads)]
    print_medians(["job"], _COLUMNS, rows)


@main.command()
@_corpus_argument
@click.option("--job", type=click.Choice(["skipgram-100", "cbow-100"]), default="skipgram-100")
@_threads_option
def sweep(corpus: str, job: str, threads: int) -> None:
    """One job, with one thing changed at a time."""
    text, rows = fastvec.Corpus(corpus), list[Row]()

    def add(name: str, text: fastvec.Corpus, **changes: Any) -> None:
        rows.extend(((name,), run) for run in measure(job, text, threads, **changes))

    add("nothing", text)
    for name, values in {
        "vector_size": (50, 128, 200, 300, 512, 1000, 1024),
        "negative": (2, 6, 10, 15, 25),
        "window": (2, 10, 15),
    }.items():
        for value in values:
            add(f"{name} {value}", text, **{name: value})
    add("lines of 4 tokens", _rewritten(text, 4, 1))
    add("a million words", _rewritten(text, 40, 16), min_count=1, max_vocab=10**6)
    if "avx2" in ISAS[1:]:
        with mock.patch.dict(os.environ, FASTVEC_ISA="avx2"):
            add("AVX2", text)
    print_medians(["changed"], _COLUMNS, rows)


if __name__ == "__main__":
    main()
