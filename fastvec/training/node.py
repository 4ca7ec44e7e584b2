"""What one machine of a cluster does. It is a plain class, which `cluster.py` makes a Ray actor.

Every node holds the whole of the weights twice: as they were at each row's last merge, and as it
has trained them since. Row r is merged by node r mod n, so no machine carries all the traffic.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._core import merge_rows
from fastvec.corpus.corpus import corpus_like
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.isa import instruction_set
from fastvec.training.hogwild import run_turns
from fastvec.training.rounds import Schedule
from fastvec.training.window_task import Plan
from fastvec.vectors.search import Floats

Changes = dict[str, tuple[NDArray[np.int64], Floats]]  # of some rows of each matrix


class Summary(NamedTuple):
    vocabulary: Vocabulary
    fingerprint: int


class Totals(NamedTuple):
    loss: float
    n_predictions: int
    n_bytes: int  # of the changes that were sent


class Node:
    def __init__(self, number: int, n_nodes: int, n_threads: int) -> None:
        self._number, self._n_nodes, self._n_threads = number, n_nodes, n_threads

    def read(self, shard: Any, tokenizer: Tokenizer, options: dict[str, Any]) -> Summary:
        """`shard` is some files, or a stream that has been read already."""
        if not isinstance(shard, Stream):
            shard = corpus_like(tokenizer, shard, self._n_threads, **options)._stream
        self._stream: Stream = shard
        return Summary(shard.vocabulary, shard.fingerprint())

    def prepare(self, plan: Plan, words: list[Token], schedule: Schedule, budget: Budget) -> None:
        seed = (plan.recipe.seed + self._number) % 2**64  # or all would draw the same negatives
        plan = replace(plan, recipe=replace(plan.recipe, seed=seed))
        self._merged, self._trained = plan.empty_matrices(), plan.empty_matrices()
        self._stream = self._stream.renumbered(words, budget)
        job = plan.job(self._trained, self._stream, self._n_threads)
        self._workers = [job.new_worker() for _ in range(min(self._n_threads, job.n_chunks))]
        self._n_chunks, self._schedule, self._watch = job.n_chunks, schedule, plan.recipe.watch

    def put(self, name: str, rows: slice, weights: Floats) -> None:
        self._merged[name].padded[rows] = self._trained[name].padded[rows] = weights

    def get(self, name: str, rows: slice) -> Floats:
        return self._merged[name].padded[rows]

    def apply(self, *merged: Changes) -> None:
        for changes in merged:
            for name, (rows, deltas) in changes.items():
                weights = self._merged[name].padded.take(rows, axis=0)
                weights += deltas
                self._merged[name].padded[rows] = self._trained[name].padded[rows] = weights

    def train(self, epoch: int, turn: int, *merged: Changes) -> list[Totals | Changes]:
        """Apply the last round's merges and train this one. Return totals, and each node's rows."""
        self.apply(*merged)
        begin, end = (self._n_chunks * each // self._schedule.n_rounds for each in (turn, turn + 1))
        _, loss, n_predictions = run_turns(self._workers, range(begin, end), self._watch, epoch)
        parts: list[Changes] = [{} for _ in range(self._n_nodes)]
        for name, due in self._schedule.due(turn).items():
            for owner, part in enumerate(parts):
                rows = due[due % self._n_nodes == owner]
                deltas = self._trained[name].padded.take(rows, axis=0)
                deltas -= self._merged[name].padded.take(rows, axis=0)
                is_touched = deltas.any(axis=1)
                part[name] = (
                    (rows, deltas) if is_touched.all() else (rows[is_touched], deltas[is_touched])
                )
        n_bytes = sum(array.nbytes for part in parts for pair in part.values() for array in pair)
        return [Totals(loss, n_predictions, n_bytes), *parts]

    def merge(self, *parts: Changes) -> Changes:
        merged: Changes = {}
        for name, matrix in self._merged.items():
            is_touched = np.zeros(len(matrix.padded), bool)
            for part in parts:
                is_touched[part[name][0]] = True
            rows = np.flatnonzero(is_touched)
            result, *copies = np.zeros((len(parts) + 1, len(rows), matrix.padded.shape[1]), "f")
            for copy, part in zip(copies, parts, strict=True):
                copy[rows.searchsorted(part[name][0])] = part[name][1]
            merge_rows(result, copies, np.arange(len(rows)), instruction_set())
            merged[name] = rows, result
        return merged
