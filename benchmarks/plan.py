"""The rows that a task's kernel visits, drawn in NumPy from its own text, tables and rules."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from numpy.typing import NDArray

import fastvec
from fastvec._core import SEGMENT_RECORDS
from fastvec.engine.warm_start import RunStart
from fastvec.models.base import settings_of
from fastvec.models.glove.task import GloveTask
from fastvec.models.glove.trainer import GloveTrainer
from fastvec.models.window import workload
from fastvec.models.window.trainer import WindowTrainer

Rows = NDArray[np.int64]

_NOISE_CENTRES_APART = 32  # as in train/noise.c


class Visits(NamedTuple):
    """To the rows of one matrix. A row stays in the cache for a visit, and is written at times."""

    steps: Rows  # the centre or record at which each begins
    rows: Rows
    n_writes: int = 1
    spacing: float = 0  # in steps, between the writes


@dataclass
class Plan:
    """Of a run of centres, or of GloVe's records."""

    n_steps: int
    visits: dict[str, Visits]


def task_of(model: Any, corpus: fastvec.Corpus) -> Any:
    start = RunStart(settings_of(model))
    is_glove = isinstance(model, fastvec.GloVe)
    return (GloveTrainer(start, start.settings) if is_glove else WindowTrainer(start)).task(corpus)


def job_arguments(task: Any, n_threads: int) -> dict[str, Any]:
    with mock.patch.object(workload, "Job", dict):
        return dict(task.work.job(task.matrices, task.stream, n_threads))


def of_records(task: GloveTask, n_records: int, random: np.random.Generator) -> Plan:
    """Sixteen segments take turns, each with one word and its contexts."""
    counts, n_segments = task.targets, n_records // SEGMENT_RECORDS
    firsts = random.integers(0, len(counts.columns) - SEGMENT_RECORDS, n_segments)
    starts = np.arange(n_segments) // 16 * 16 * SEGMENT_RECORDS + np.arange(n_segments) % 16
    offsets = np.arange(SEGMENT_RECORDS)
    contexts = counts.columns[firsts[:, np.newaxis] + offsets].ravel().astype(np.int64)
    words = np.searchsorted(counts.starts, firsts, "right") - 1
    visits = {
        "words": Visits(starts, words, SEGMENT_RECORDS, 16),
        "contexts": Visits((starts[:, np.newaxis] + 16 * offsets).ravel(), contexts),
    }
    return Plan(n_segments * SEGMENT_RECORDS, visits)


def of_tokens(task: Any, job: dict[str, Any], tokens: slice, random: np.random.Generator) -> Plan:
    """`job` is from `job_arguments`, and the matrices have its names."""
    work, ids = task.work, task.stream.ids
    at = np.arange(*tokens.indices(len(ids)))
    at = at[ids[at] < len(work.counts)]
    at = at[random.random(len(at)) < (work.objective.centres / work.uses)[ids[at]]]
    lines = np.searchsorted(task.stream.offsets, at, "right") - 1
    if not work.tags:  # a centre needs a context
        at = at[np.isin(lines, lines[1:][np.diff(lines) == 0])]
    words, steps, visits = ids[at].astype(np.int64), np.arange(len(at)), {}
    in_window = job["window"] + 1, 2.0  # a radius is uniform, so half of the windows take a word
    if work.subwords:
        is_common = words < work.n_composed
        visits["composed"] = Visits(steps[is_common], words[is_common], *in_window)
        is_drawn = is_common & (random.random(len(at)) < 1 / job["uses_a_settling"])
        settled = np.unique(words[is_drawn])
        when = np.append(steps[~is_common], random.permutation(len(at))[: len(settled)])
        spread = np.append(words[~is_common], settled)
        visits["inputs"] = _listed(when, spread, *job["subwords"])
    elif job["window"]:
        visits["inputs"] = Visits(steps, words, *in_window)
    if work.tags:
        firsts = np.flatnonzero(np.diff(lines, prepend=-1))
        visits["documents"] = _listed(firsts, lines[firsts], *job["tags"])
    if job["tree"]:
        visits["nodes"] = _listed(steps, words, job["tree"].starts, job["tree"].links // 2)
    if job["negative"]:
        visits["outputs"], uses = Visits(steps, words), job["noise_uses"]
        when = random.choice(steps, len(steps) * job["negative"] // uses)
        places = random.integers(0, len(work.counts), len(when))
        limits, aliases = job["noise"].entries[places].T
        noise = np.where(random.integers(0, 2**32, len(when)) < limits, places, aliases)
        visits["outputs as noise"] = Visits(when, noise, uses, _NOISE_CENTRES_APART)
    return Plan(len(steps), visits)


def _listed(steps: Rows, items: Rows, starts: Rows, rows: NDArray[Any]) -> Visits:
    lengths = starts[items + 1] - starts[items]
    places = np.arange(lengths.sum()) + np.repeat(starts[items + 1] - lengths.cumsum(), lengths)
    return Visits(steps.repeat(lengths), rows[places].astype(np.int64))
