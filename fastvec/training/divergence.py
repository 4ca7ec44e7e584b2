"""Telling that training has blown up. It can do so to huge finite numbers as well as to NaN."""

from dataclasses import dataclass

from fastvec.errors import DivergenceError

_LARGEST_WEIGHT = 1e3  # trained weights stay below ten or so


@dataclass(frozen=True)
class Watch:
    alpha: float
    largest_loss: float  # as a mean over terms
    safe_alpha: float = 0.025

    def check_loss(self, loss: float, n_terms: int) -> None:
        if not loss <= self.largest_loss * n_terms:
            raise self._error()

    def check_weight(self, largest: float) -> None:
        if not largest < _LARGEST_WEIGHT:
            raise self._error()

    def _error(self) -> DivergenceError:
        return DivergenceError(
            f"training diverged: the learning rate alpha={self.alpha:g} is too high for these "
            f"settings; try {min(self.alpha / 4, self.safe_alpha):g}"
        )
