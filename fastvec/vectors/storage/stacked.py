"""Two matrices that stand for one, so that both can stay mapped."""

from functools import cached_property

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Floats, Ids, Longs
from fastvec.vectors.growth import Room
from fastvec.vectors.storage.dense import Dense

_LISTS_AT_ONCE = 256


class Stacked(Dense):
    """The rows of `upper` and then those of `lower`. Only `means` does without joining them."""

    def __init__(self, upper: Floats, lower: Floats) -> None:
        self._halves, self.vector_size = [upper, lower], upper.shape[1]
        self._version, self._room = object(), Room()

    @cached_property
    def _rows(self) -> Floats:  # type: ignore[override]
        joined: Floats = np.concatenate(self._halves)
        self._halves = np.split(joined, [len(self._halves[0])])  # frees the old ones
        return joined

    def means(self, starts: Longs, rows: Ids) -> Floats:
        if "_rows" in vars(self):
            return super().means(starts, rows)
        upper, lower = self._halves
        means = np.empty((len(starts) - 1, self.vector_size), np.float32)
        for some in slices(len(means), _LISTS_AT_ONCE):
            bounds = starts[some.start : some.stop + 1]
            used = rows[bounds[0] : bounds[-1]].astype(np.int64) - len(upper)
            gathered = (lower if len(lower) else upper).take(used, axis=0, mode="clip")
            gathered[used < 0] = upper[used[used < 0]]  # these count from the end
            places = np.arange(len(used), dtype=np.uint32)
            means[some] = Dense(gathered).means(bounds - bounds[0], places)
        return means
