"""Tasks whose epochs are made of turns, between any two of which they can stop and be saved."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fastvec.training.divergence import Watch
from fastvec.training.driver import Position, Show, Task
from fastvec.training.matrix import PaddedMatrix
from fastvec.vectors.search import Floats

Report = Callable[[int], bool]  # takes the turn that has been reached; True asks for a pause


class Progress(NamedTuple):
    turn: int  # the first that is still to do
    loss: float
    n_predictions: int


class ChunkedTask(Task):
    n_turns: int
    watch: Watch
    matrices: dict[str, PaddedMatrix]  # up to date whenever `advance` is not running

    @abstractmethod
    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        """Train from `turn` to the end of the epoch, or to the first chance to pause if asked."""

    @abstractmethod
    def fingerprint(self) -> int:
        """Of all that is trained on."""

    def optimizer_state(self) -> dict[str, Floats]:
        """What a checkpoint needs besides the weights."""
        return {}

    def put(self, weights: dict[str, Floats]) -> None:
        """Set the first rows of some weights, before any training."""
        for name, rows in weights.items():
            self.matrices[name].put(rows)
        self.allow_for_weights()

    def allow_for_weights(self) -> None:
        """Weights that were put in may be large without having diverged."""
        self.watch = self.watch.allowing(max(each.largest() for each in self.matrices.values()))

    def train_epoch(self, epoch: int, show: Show) -> float:
        def report(turn: int) -> bool:
            show(turn / self.n_turns)
            return self.checkpoints is not None and self.checkpoints.is_due()

        while True:
            before, started = self.position, time.perf_counter()
            turn, loss, n_predictions = self.advance(epoch, before.turn, report)
            loss, n_predictions = before.loss + loss, before.n_predictions + n_predictions
            if turn == self.n_turns:
                self.position, self.n_predictions = Position(), n_predictions
                return loss / n_predictions if n_predictions else math.nan
            seconds = before.seconds + time.perf_counter() - started
            self.position = Position(turn, self.n_turns, loss, n_predictions, seconds)
            if self.checkpoints:
                self.checkpoints.save()

    def _other_weights(self) -> dict[str, Floats]:
        """Copies of those that are not in `matrices`."""
        return {}

    def _weights(self, unpadded: Callable[[PaddedMatrix], Floats]) -> dict[str, Floats]:
        for matrix in self.matrices.values():
            self.watch.check_weight(matrix.largest())
        return {
            name: unpadded(each) for name, each in self.matrices.items()
        } | self._other_weights()

    def snapshot(self) -> dict[str, Floats]:
        return self._weights(PaddedMatrix.copy)

    def finish(self) -> dict[str, Floats]:
        return self._weights(PaddedMatrix.compact)

    @contextmanager
    def lend(self) -> Iterator[dict[str, Floats]]:
        """The weights without a copy. Training must wait until they are given back."""
        weights = self._weights(PaddedMatrix.compact)
        try:
            yield weights
        finally:
            for matrix in self.matrices.values():
                matrix.expand()
