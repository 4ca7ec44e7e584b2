"""Telling that training has blown up. It can do so to huge finite numbers as well as to NaN."""

from dataclasses import dataclass, replace
from typing import Self

from fastvec.errors import DivergenceError

_LARGEST_USUAL_WEIGHT = 20


@dataclass(frozen=True)
class Watch:
    alpha: float
    largest_loss: float  # as a mean over terms
    safe_alpha: float = 0.025
    largest_weight: float = 1e3  # trained weights stay below ten or so
    largest_given: float = 0  # of the weights that training starts from

    def allowing(self, weight: float) -> Self:
        largest = max(self.largest_weight, 2 * weight)
        return replace(self, largest_weight=largest, largest_given=max(self.largest_given, weight))

    def check_loss(self, loss: float, n_terms: int) -> None:
        if not loss <= self.largest_loss * n_terms:
            raise self.error()

    def check_weight(self, largest: float) -> None:
        if not largest < self.largest_weight:
            raise self.error()

    def error(self) -> DivergenceError:
        if self.largest_given > _LARGEST_USUAL_WEIGHT:
            return DivergenceError(
                f"training diverged: the vectors that it started from hold numbers as large as "
                f"{self.largest_given:.3g}, where trained ones stay below ten or so; scale them "
                "down, or lower the learning rate"
            )
        return DivergenceError(
            f"training diverged: the learning rate alpha={self.alpha:g} is too high for these "
            f"settings; try {min(self.alpha / 4, self.safe_alpha):g}"
        )
