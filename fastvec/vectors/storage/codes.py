"""Rows of int8, a byte for each number."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Array, Floats, Longs, Tensors
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile

_LARGEST_CODE = 127
_LARGEST_OFFSET = 112  # so that every column keeps some codes of either sign
_SAMPLE = 4096
_FITTING_ROUNDS = 4
_ROW_BLOCK = 2048


@dataclass(frozen=True, eq=False, repr=False)
class Codes:
    """A row is `(codes + offsets) * scale`, with one offset a column and one scale a row.

    Trained vectors share a large mean, on which codes centred at zero would be wasted. The offsets
    are whole, so zero is exact. A cosine needs no scale.
    """

    codes: Array
    scales: Floats
    offsets: Floats

    @classmethod
    def of(cls, rows: Array, offsets: Floats | None = None) -> Self:
        offsets = _fitted_offsets(rows) if offsets is None else offsets
        codes, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
        for some in slices(len(rows), _ROW_BLOCK):
            block = np.asarray(rows[some], np.float32)
            if len(broken := np.flatnonzero(~np.isfinite(block).all(axis=1))):
                row = some.start + broken[0]
                raise FormatError(f"row {row:,} holds NaN or infinity, which int8 cannot")
            steps, scales[some] = in_steps(block, offsets)
            codes[some] = np.clip(steps - offsets, -_LARGEST_CODE, _LARGEST_CODE)
        return cls(codes, scales, offsets)

    @classmethod
    def read(cls, file: NativeFile, name: str, codes: Array) -> Self:
        scales = file.tensor(f"{name}.scales", np.float32, len(codes))
        offsets = file.tensor(f"{name}.offsets", np.float32, codes.shape[1])
        if not (np.abs(offsets) <= _LARGEST_OFFSET).all():
            raise FormatError(f"{file.name} is damaged: the offsets of {name!r} are out of range")
        return cls(codes, scales, np.array(offsets))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        numbers: Floats = self.codes[rows].astype(np.float32)
        numbers += self.offsets
        numbers *= self.scales[rows, np.newaxis]
        return numbers

    def tensors(self, name: str) -> Tensors:
        return {name: self.codes, f"{name}.scales": self.scales, f"{name}.offsets": self.offsets}


def in_steps(rows: Floats, offsets: Floats | float = 0) -> tuple[Floats, Floats]:
    """Finite rows as whole numbers of steps, and each row's step: the least that its codes fit."""
    reach = np.copysign(np.float32(_LARGEST_CODE), rows) + offsets
    scales = np.abs(rows / reach).max(axis=1)
    return np.rint(rows / np.where(scales > 0, scales, 1)[:, np.newaxis]), scales


def _fitted_offsets(rows: Array) -> Floats:
    """Each column's mean, in steps. Better offsets allow finer steps, so this is repeated."""
    sample = np.asarray(rows[:: len(rows) // _SAMPLE + 1], np.float32)
    sample = sample[np.isfinite(sample).all(axis=1) & sample.any(axis=1)]
    offsets = np.zeros(rows.shape[1], np.float32)
    for _ in range(_FITTING_ROUNDS if len(sample) else 0):
        means = in_steps(sample, offsets)[0].mean(axis=0)
        offsets = np.rint(means).clip(-_LARGEST_OFFSET, _LARGEST_OFFSET)
    return offsets
