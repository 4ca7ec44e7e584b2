"""Weight matrices in the layout that the kernels need."""

from typing import Self, TypeAlias

import numpy as np

from fastvec._base.threads import for_each, in_order, slices
from fastvec._base.types import Doubles, Floats
from fastvec._core import LINE_FLOATS, padded_width

_BLOCK_FLOATS = 1 << 18

_HOT_UPDATES_A_CHUNK = 16


class PaddedMatrix:
    """Zeros, in rows of one or more slots that each start a cache line."""

    def __init__(self, n_rows: int, width: int, n_slots: int = 1, n_threads: int = 1) -> None:
        stride, count = padded_width(width), n_rows * n_slots
        # NumPy asks Linux for huge pages for an array this large, which spares the TLB.
        memory = np.zeros(count * stride + LINE_FLOATS, np.float32)
        start = -memory.ctypes.data // memory.itemsize % LINE_FLOATS
        self._memory = memory[start : start + count * stride]
        self.padded: Floats = self._memory.reshape(n_rows, -1)
        self._slots: Floats = self._memory.reshape(count, stride)[:, :width]
        self._blocks = slices(count, _BLOCK_FLOATS // stride + 1)
        self._n_threads = n_threads  # for passes over all the blocks

    @classmethod
    def holding(cls, rows: Floats, width: int) -> Self:
        matrix = cls(len(rows), width, rows.shape[1] // width)
        matrix.put(rows)
        return matrix

    def randomize(self, random: np.random.Generator, scale: float) -> None:
        """Fill with numbers uniform in [-scale, scale), the same on any number of threads."""

        def fill(job: tuple[slice, np.random.Generator]) -> None:
            block, own = job
            draws = own.random(self._slots[block].shape, np.float32)
            draws -= 0.5
            np.multiply(draws, 2 * scale, out=self._slots[block])

        jobs = zip(self._blocks, random.spawn(len(self._blocks)), strict=True)
        for_each(fill, jobs, self._n_threads)

    def largest(self) -> float:
        """The largest magnitude, or NaN if there is one."""
        blocks = (self._memory.reshape(len(self._slots), -1)[block] for block in self._blocks)
        extremes = in_order(lambda block: (block.max(), -block.min()), blocks, self._n_threads)
        return float(np.max(list(extremes)))

    def copy(self) -> Floats:
        """The rows without their padding."""
        return self._slots.copy().reshape(len(self.padded), -1)

    def compact(self) -> Floats:
        """The same, squeezed together in place. It is then unfit to train until `expand`."""
        packed = self._memory[: self._slots.size].reshape(self._slots.shape)
        for block in self._blocks:
            packed[block] = self._slots[block]  # NumPy buffers it where the two overlap
        return packed.reshape(len(self.padded), -1)

    def expand(self) -> None:
        """Undo `compact`."""
        packed = self._memory[: self._slots.size].reshape(self._slots.shape)
        for block in reversed(self._blocks):
            rows = packed[block].copy()
            self._memory.reshape(len(self._slots), -1)[block] = 0
            self._slots[block] = rows

    def put(self, rows: Floats, first: int = 0) -> None:
        """Write rows that have no padding, from row `first` on."""
        slots = rows.reshape(-1, self._slots.shape[1])
        start = first * len(self._slots) // len(self.padded)
        self._slots[start : start + len(slots)] = slots


Matrices: TypeAlias = dict[str, PaddedMatrix]


def count_hot_rows(updates_a_chunk: Doubles) -> int:
    """How many leading rows are worth the cost of a copy for each chunk."""
    return int(np.logical_and.accumulate(updates_a_chunk >= _HOT_UPDATES_A_CHUNK).sum())
