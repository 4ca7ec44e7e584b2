"""A run's work: epochs that are made of turns, the numbered steps between which it can pause."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from fastvec._base.types import Floats, Weights
from fastvec.engine.divergence import Watch
from fastvec.engine.matrix import Matrices, PaddedMatrix
from fastvec.engine.precision import fraction_bits_of, warn_if_clipped

Report: TypeAlias = Callable[[int], bool]  # takes the turn that is reached; True asks for a pause


class Progress(NamedTuple):
    turn: int  # the first that is still to do
    loss: float  # summed; or the mean, if predictions are not counted
    n_predictions: int | None = None


class Task(Protocol):
    n_tokens: int
    n_turns: int
    stops_early: bool = True  # when the held-out loss rises

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        """Train from `turn` to the end of the epoch, or to the first chance to pause if asked."""

    def validate(self) -> float | None:
        """The mean loss on held-out text."""
        return None

    def snapshot(self) -> Weights:
        """A copy of the weights as they stand."""

    def finish(self) -> Weights:
        """The final weights. No more training can follow."""


class MatrixTask(Task):
    """One whose weights are matrices that can be set and lent, so that it can have checkpoints."""

    watch: Watch
    matrices: Matrices  # up to date whenever `advance` is not running
    working: Collection[str] = ()  # those of them that are no part of the model

    @abstractmethod
    def fingerprint(self) -> int:
        """Of all that is trained on."""

    def optimizer_state(self) -> Weights:
        """What a checkpoint needs besides the weights."""
        state = {name: self.matrices[name].copy() for name in self.working}
        bits = fraction_bits_of(self.matrices)
        return state | ({"fraction_bits": np.full((1, 1), bits, np.float32)} if bits else {})

    def put(self, weights: Weights) -> None:
        """Set the first rows of some weights, before any training. They train on as floats, unless
        they come with the bits of their cells."""
        saved_bits = int(weights["fraction_bits"].item()) if "fraction_bits" in weights else 0
        bits = min(fraction_bits_of(self.matrices), max(0, saved_bits))
        for name, matrix in self.matrices.items():
            matrix.convert(bits)
            if name in weights:
                matrix.put(weights[name])
        self.allow_for_weights()

    def allow_for_weights(self) -> None:
        """Weights that were put in may be large without having diverged."""
        self.watch = self.watch.allowing(max(each.largest() for each in self.matrices.values()))

    def _weights(self, unpadded: Callable[[PaddedMatrix], Floats]) -> Weights:
        for matrix in self._learned().values():
            self.watch.check_weight(largest := matrix.largest())
            warn_if_clipped(largest, matrix.fraction_bits)
        return {name: unpadded(each) for name, each in self._learned().items()}

    def _learned(self) -> Matrices:
        return {name: each for name, each in self.matrices.items() if name not in self.working}

    def snapshot(self) -> Weights:
        return self._weights(PaddedMatrix.copy)

    def finish(self) -> Weights:
        return self._weights(PaddedMatrix.compact)

    @contextmanager
    def lend(self) -> Iterator[Weights]:
        """The weights without a copy. Training must wait until they are given back."""
        weights = self._weights(PaddedMatrix.compact)
        try:
            yield weights
        finally:
            for matrix in self._learned().values():
                matrix.expand()
