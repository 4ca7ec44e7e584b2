"""Weight matrices in the layout that the kernels need."""

import numpy as np
from numpy.typing import NDArray

from fastvec._core import LINE_FLOATS
from fastvec.vectors.search import Floats

_BLOCK_FLOATS = 1 << 18

# A row is hot if it is written this often in a chunk, and in the whole run of each thread.
_HOT_UPDATES_A_CHUNK = 64
_HOT_UPDATES_A_THREAD = 1000


class PaddedMatrix:
    """Zeros, in rows that each start a cache line."""

    def __init__(self, n_rows: int, width: int) -> None:
        stride = -(-width // LINE_FLOATS) * LINE_FLOATS
        # NumPy asks Linux for huge pages for an array this large, which spares the TLB.
        memory = np.zeros(n_rows * stride + LINE_FLOATS, np.float32)
        start = -memory.ctypes.data // memory.itemsize % LINE_FLOATS
        self._memory = memory[start : start + n_rows * stride]
        self.padded: Floats = self._memory.reshape(n_rows, stride)
        self.rows: Floats = self.padded[:, :width]
        step = _BLOCK_FLOATS // stride + 1
        self._blocks = [slice(first, first + step) for first in range(0, n_rows, step)]

    def randomize(self, random: np.random.Generator, scale: float) -> None:
        """Fill with numbers uniform in [-scale, scale)."""
        for block in self._blocks:
            draws = random.random(self.rows[block].shape, np.float32)
            self.rows[block] = (draws - 0.5) * (2 * scale)

    def largest(self) -> float:
        """The largest magnitude, or NaN if there is one."""
        return float(np.max([np.abs(self.padded[block]).max() for block in self._blocks]))

    def compact(self) -> None:
        """Squeeze the padding out in place, which makes `rows` contiguous and ends training."""
        packed = self._memory[: self.rows.size].reshape(self.rows.shape)
        for block in self._blocks:
            packed[block] = self.rows[block].copy()
        self.rows = self.padded = packed


def count_hot_rows(updates_a_chunk: NDArray[np.float64], n_chunks: int, n_threads: int) -> int:
    """How many leading rows each thread trains a copy of.

    A hot row settles within one chunk, so every thread makes much the same move. The sum of those
    would overshoot and diverge, so the copies are averaged. That under-trains a less busy row:
    a threshold of 16 costs 0.01 in score on 16 threads.
    """
    if n_threads == 1:
        return 0
    threshold = max(_HOT_UPDATES_A_CHUNK, _HOT_UPDATES_A_THREAD * n_threads / n_chunks)
    return int(np.logical_and.accumulate(updates_a_chunk >= threshold).sum())
