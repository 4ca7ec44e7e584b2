"""One machine's copy of the weights, which trains for a round and then merges with the others.

Each merges an equal part of the rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._base.machine import instruction_set
from fastvec._base.types import Longs
from fastvec._core import add_changes, damp_changes, pack_changes
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import Matrices
from fastvec.engine.rounds import Schedule
from fastvec.engine.stiffness import SLOPE_A_NAT
from fastvec.engine.workload import Workload
from fastvec.text.stream import Stream

Changes = dict[str, tuple[Longs, NDArray[np.uint16]]]  # of some rows of each matrix


class Part(NamedTuple):
    """What one replica sends to another. Its changes have places among the rows that are due."""

    loss: float
    changes: Changes


class Totals(NamedTuple):
    loss: float
    n_predictions: int
    n_bytes: int  # of all its parts


def apply_changes(merged: Changes, base: Matrices, *copies: Matrices) -> None:
    for name, (rows, packed) in merged.items():
        add_changes([each[name].padded for each in (base, *copies)], rows, packed)


class Replica:
    def __init__(
        self,
        work: Workload,
        schedule: Schedule,
        number: int,
        base: Matrices,
        text: Stream,
        n_threads: int,
    ) -> None:
        """`base` has each row as of its last merge."""
        self.base, self.trained = base, work.empty_matrices()
        self._work, self._schedule, self._number = work, schedule, number
        job = work.job(self.trained, text, n_threads)
        self._workers = [job.new_worker() for _ in range(min(n_threads, job.n_chunks))]
        self._n_chunks, self._gauge = job.n_chunks, work.gauge(schedule)
        # Rate times loss, summed since the last full merge: in all, and up to each row's own last.
        self._exposure = 0.0
        self._merged_at = {n: np.zeros_like(s, np.float32) for n, s in schedule.shares.items()}

    def train(self, epoch: int, turn: int, level: int) -> tuple[Totals, list[Part]]:
        """Train a round, and return a part for each replica to merge at that `level`."""
        schedule, work = self._schedule, self._work
        chunks = range(*(self._n_chunks * each // schedule.n_rounds for each in (turn, turn + 1)))
        _, loss, n_predictions = run_turns(self._workers, chunks, work.watch, epoch)
        self._rate = work.rate(epoch + (turn + 0.5) / schedule.n_rounds)
        self._level, self._stiffness = level, self._gauge(self.trained)
        parts = [Part(loss, self._changes_for(owner)) for owner in range(schedule.n_copies)]
        arrays = (array for part in parts for pair in part.changes.values() for array in pair)
        return Totals(loss, n_predictions or 0, sum(array.nbytes for array in arrays)), parts

    def _changes_for(self, owner: int) -> Changes:
        return {
            name: pack_changes(self.trained[name].padded, self.base[name].padded, rows)
            for name, rows in self._schedule.due(self._level, owner).items()
        }

    def merge(self, *parts: Part) -> Changes:
        """The parts are added in their order, so the result is the same every time."""
        self._exposure += SLOPE_A_NAT * self._rate * sum(part.loss for part in parts)
        merged: Changes = {}
        for name, rows in self._schedule.due(self._level, self._number).items():
            sums = np.zeros((len(rows), self.base[name].padded.shape[1]), np.float32)
            n_copies = np.zeros(len(rows), np.float32)
            for places, packed in (part.changes[name] for part in parts):
                add_changes([sums], places, packed)
                n_copies[places] += 1
            exposures = self._exposure - self._merged_at[name][rows]
            steps = self._schedule.shares[name][rows] * np.maximum(exposures, 0)
            stiffness = self._stiffness[name]
            damp_changes(sums, steps.astype(np.float32), n_copies, *stiffness, instruction_set())
            places, packed = pack_changes(sums, None, np.arange(len(rows)))
            merged[name], self._merged_at[name][rows] = (rows[places], packed), self._exposure
        if self._level == self._schedule.top:
            self._exposure = 0.0
            for each in self._merged_at.values():
                each[:] = 0
        return merged
