"""`python -m benchmarks.contention`: an estimate of the cache lines that pass between many cores.

Each core works through random chunks of the job's plan at the same pace. A row passes when a core
uses it and another's own cache still holds it. A row that threads copy passes twice in a chunk, to
be copied and to be merged.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import click
import numpy as np

import fastvec
from benchmarks import plan
from benchmarks.jobs import JOBS
from benchmarks.models import model_for
from benchmarks.tables import Row, print_medians, timed
from fastvec.engine.hogwild import run_turns
from fastvec.models.glove.task import GloveTask

_STEPS_A_CORE, _RECORDS_A_CHUNK = 30_000, 4096
_CACHE_BYTES = 1 << 20  # a core's own
_PASS_SECONDS = 100e-9  # for a row, whose lines travel together
_COLUMNS = {
    "ns a step": ".0f",
    "cache lines passed a step": ".1f",
    "of them, not prefetched": ".1f",
    "busiest vector in transit": ".0%",
}


def _uses(
    task: Any, job: dict[str, Any], random: np.random.Generator
) -> Iterator[tuple[str, Any, plan.Rows, bool]]:
    """One core's: the matrix, the times, the rows, and whether they were fetched ahead."""
    now = -random.uniform(0, _STEPS_A_CORE / 4)
    while now < _STEPS_A_CORE:
        if job:
            first = int(random.integers(task.n_turns)) * job["chunk_size"]
            chunk = plan.of_tokens(task, job, slice(first, first + job["chunk_size"]), random)
        else:
            chunk = plan.of_records(task, _RECORDS_A_CHUNK, random)
        copied = defaultdict[str, list[plan.Rows]](list)
        for kind, visits in chunk.visits.items():
            name = kind.split()[0]
            is_copied = visits.rows < (job[name][1] if job else 0)
            copied[name].append(visits.rows[is_copied])
            for write in range(visits.n_writes):
                times = now + visits.steps[~is_copied] + write * visits.spacing
                yield name, times, visits.rows[~is_copied], write == 0 or visits.spacing > 8
        for name, parts in copied.items():
            rows = np.unique(np.concatenate(parts))
            for time in now, now + chunk.n_steps:
                yield name, np.full(len(rows), time), rows, True
        now += max(chunk.n_steps, 1)


def estimate(task: Any, n_cores: int, seconds_a_step: float) -> list[float]:
    job = {} if isinstance(task, GloveTask) else plan.job_arguments(task, n_cores)
    random, by_matrix = np.random.default_rng(0), defaultdict(list)
    for core in range(n_cores):
        for name, times, rows, is_fetched in _uses(task, job, random):
            is_seen = (times >= 0) & (times < _STEPS_A_CORE)
            columns = np.broadcast_arrays(times[is_seen], rows[is_seen], core, is_fetched)
            by_matrix[name].append(np.array(columns, np.float64))
    row_bytes = next(iter(task.matrices.values())).padded.strides[0]
    tables = [np.hstack(parts) for parts in by_matrix.values()]
    n_steps = n_cores * _STEPS_A_CORE
    n_fetched = sum(table[3].sum() for table in tables) / n_steps
    lifetime = _CACHE_BYTES / row_bytes / n_fetched
    n_passed = n_unforeseen = most = 0
    for table in tables:
        times, rows, cores, is_fetched = table[:, np.lexsort(table[:2])]
        passes = (np.diff(rows) == 0) & (np.diff(cores) != 0) & (np.diff(times) < lifetime)
        n_passed += passes.sum()
        n_unforeseen += (passes & (is_fetched[1:] == 0)).sum()
        most = max(most, np.bincount(rows[1:][passes].astype(np.int64)).max(initial=0))
    lines = row_bytes / 64 / n_steps
    busy = most * _PASS_SECONDS / (_STEPS_A_CORE * seconds_a_step)
    return [seconds_a_step * 1e9, n_passed * lines, n_unforeseen * lines, busy]


def _seconds_a_step(task: Any) -> float:
    """On one thread."""
    turns = range(-(-task.n_turns // 8))
    seconds = timed(run_turns, task.crew.workers(), turns, task.watch)[1]
    is_glove = isinstance(task, GloveTask)
    n_steps = len(task.targets.columns) if is_glove else task.work.objective.centres.sum()
    return float(seconds * task.n_turns / len(turns) / n_steps)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@click.option("--job", "jobs", type=click.Choice(JOBS), multiple=True, help="[default: all]")
@click.option("--cores", multiple=True, default=[16, 64])
def main(corpus: str, jobs: list[str], cores: list[int]) -> None:
    """A step is a centre word, or one of GloVe's records. No prefetch hides the passing of a vector
    that another core is still using. The busiest vector is in transit for a share of the time; at
    100%, cores would queue for it."""
    text, rows = fastvec.Corpus(corpus), list[Row]()
    for job in jobs or JOBS:
        task = plan.task_of(model_for(job, workers=1), text)
        for seconds, n_cores in product([_seconds_a_step(task)], cores):
            rows.append(((job, n_cores), estimate(task, n_cores, seconds)))
    print_medians(["job", "cores"], _COLUMNS, rows)


if __name__ == "__main__":
    main()
