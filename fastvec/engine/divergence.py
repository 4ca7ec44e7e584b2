"""Telling that training has blown up. It can do so to huge finite numbers as well as to NaN."""

from dataclasses import dataclass, replace
from typing import Self

from fastvec.errors import DivergenceError


@dataclass(frozen=True)
class Watch:
    alpha: float
    largest_loss: float  # as a mean over terms
    safe_alpha: float = 0.025
    largest_weight: float = 1e3  # trained weights stay below ten or so

    def allowing(self, weight: float) -> Self:
        return replace(self, largest_weight=max(self.largest_weight, 2 * weight))

    def check_loss(self, loss: float, n_terms: int) -> None:
        if not loss <= self.largest_loss * n_terms:
            raise self._error()

    def check_weight(self, largest: float) -> None:
        if not largest < self.largest_weight:
            raise self._error()

    def _error(self) -> DivergenceError:
        return DivergenceError(
            f"training diverged: the learning rate alpha={self.alpha:g} is too high for these "
            f"settings; try {min(self.alpha / 4, self.safe_alpha):g}"
        )
