"""Weight matrices in the layout that the kernels need."""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec._base.threads import for_each, in_order, slices
from fastvec._base.types import Doubles, Floats, Longs
from fastvec._core import LINE_FLOATS, cell_type, padded_width

_BLOCK_FLOATS = 1 << 18

_HOT_UPDATES_A_CHUNK = 8


class _Layout(NamedTuple):
    """One way in which slots lie in memory."""

    cells: NDArray[Any]  # with any padding
    width: int
    fraction_bits: int

    def read(self, slots: slice, into: Floats | None = None) -> Floats:
        unit = np.float32(2.0**-self.fraction_bits)
        numbers: Floats = np.multiply(self.cells[slots, : self.width], unit, out=into)
        return numbers

    def write(self, slots: slice, numbers: Floats) -> None:
        if self.fraction_bits:
            numbers = np.rint(numbers * 2**self.fraction_bits).clip(-(2**15), 2**15 - 1)
        self.cells[slots, : self.width] = numbers


class PaddedMatrix:
    """Zeros, in rows of one or more slots that each start a cache line.

    With `fraction_bits` the cells are int16, and count units of 2^-fraction_bits. There is always
    room for floats, but the system gives no memory for the part that is never written.
    """

    def __init__(
        self, n_rows: int, width: int, n_slots: int = 1, n_threads: int = 1, fraction_bits: int = 0
    ) -> None:
        self._shape, size = (n_rows, n_slots, width), n_rows * n_slots * padded_width(width)
        # NumPy asks Linux for huge pages for an array this large, which spares the TLB.
        memory = np.zeros(size + LINE_FLOATS, np.float32)
        start = -memory.ctypes.data // memory.itemsize % LINE_FLOATS
        self._memory = memory[start : start + size]
        self._layout = self._laid_out(padded_width(width, fraction_bits), fraction_bits)
        self._block_size = _BLOCK_FLOATS // padded_width(width) + 1
        self._blocks = slices(n_rows * n_slots, self._block_size)
        self._n_threads = n_threads  # for passes over all the blocks
        self._pinned: tuple[Longs, Floats] | None = None

    @classmethod
    def holding(cls, rows: Floats, width: int) -> Self:
        matrix = cls(len(rows), width, rows.shape[1] // width)
        matrix.put(rows)
        return matrix

    @property
    def padded(self) -> NDArray[Any]:
        return self._layout.cells.reshape(self._shape[0], -1)

    @property
    def fraction_bits(self) -> int:
        return self._layout.fraction_bits

    def randomize(self, random: np.random.Generator, scale: float) -> None:
        """Fill with numbers uniform in [-scale, scale), the same on any number of threads."""

        def fill(job: tuple[slice, np.random.Generator]) -> None:
            block, own = job
            slots = self._layout.cells[block, : self._layout.width]
            if self.fraction_bits:  # four cells from each draw
                bits = own.bit_generator.random_raw(slots.size // 4 + 1).view(np.int16)
                divisor = min(round(2 ** (15 - self.fraction_bits) / scale), 2**14)
                slots[:] = (bits[: slots.size] // divisor).reshape(slots.shape)
            else:
                draws = own.random(slots.shape, np.float32)
                draws -= 0.5
                np.multiply(draws, 2 * scale, out=slots)

        jobs = zip(self._blocks, random.spawn(len(self._blocks)), strict=True)
        for_each(fill, jobs, self._n_threads)

    def largest(self) -> float:
        """The largest magnitude, or NaN if there is one."""
        blocks = (self._layout.cells[block] for block in self._blocks)
        extremes = in_order(lambda block: (block.max(), block.min()), blocks, self._n_threads)
        return float(np.abs(np.array(list(extremes), float)).max() / 2**self.fraction_bits)

    def pin(self, rows: Longs) -> None:
        """Whatever the cells become, these rows of one slot are read as the floats they are now."""
        self._pinned = rows, self._layout.cells[rows, : self._layout.width]

    def convert(self, fraction_bits: int) -> None:
        """To another kind of cell, in place."""
        if fraction_bits != self.fraction_bits:
            wanted = self._laid_out(padded_width(self._layout.width, fraction_bits), fraction_bits)
            self._move(self._layout, wanted)
            self._layout = wanted

    def copy(self) -> Floats:
        """The rows as floats, without their padding."""
        return self._as_rows(self._layout.read(slice(None)))

    def compact(self) -> Floats:
        """The same, squeezed together in place. It is then unfit to train until `expand`."""
        self._move(self._layout, packed := self._laid_out(self._layout.width, 0))
        return self._as_rows(packed.cells)

    def expand(self) -> None:
        """Undo `compact`."""
        self._move(self._laid_out(self._layout.width, 0), self._layout)

    def put(self, rows: Floats, first: int = 0) -> None:
        """Write rows that have no padding, from row `first` on."""
        slots, start = rows.reshape(-1, self._layout.width), first * self._shape[1]
        for block in slices(len(slots), self._block_size):
            self._layout.write(slice(start + block.start, start + block.stop), slots[block])

    def _laid_out(self, stride: int, fraction_bits: int) -> _Layout:
        n_rows, n_slots, width = self._shape
        cells = self._memory.view(cell_type(fraction_bits))[: n_rows * n_slots * stride]
        return _Layout(cells.reshape(-1, stride), width, fraction_bits)

    def _as_rows(self, slots: Floats) -> Floats:
        if self._pinned:
            slots[self._pinned[0]] = self._pinned[1]
        return slots.reshape(self._shape[0], -1)

    def _move(self, source: _Layout, target: _Layout) -> None:
        """In waves, each of which overwrites only what has been moved, so threads can share it."""

        def move(block: slice) -> None:
            if target.fraction_bits:
                target.write(block, source.read(block))
            else:  # NumPy buffers it where the two overlap
                source.read(block, into=target.cells[block, : target.width])
            target.cells[block, target.width :] = 0

        before, after = source.cells.strides[0], target.cells.strides[0]
        if before == after and source.fraction_bits == target.fraction_bits:
            return
        waves, done = [], 0
        while done < len(self._blocks):
            end = max(done + 1, done * max(before, after) // min(before, after))
            waves.append(self._blocks[done:end])
            done = end
        for wave in reversed(waves) if after > before else waves:
            for_each(move, wave, self._n_threads)


Matrices: TypeAlias = dict[str, PaddedMatrix]


def count_hot_rows(updates_a_chunk: Doubles) -> int:
    """How many leading rows are worth the cost of a copy for each chunk."""
    return int(np.logical_and.accumulate(updates_a_chunk >= _HOT_UPDATES_A_CHUNK).sum())
