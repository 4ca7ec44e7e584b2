"""A row of numbers for each key, in float32 or float16."""

from typing import Self

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Array, Floats, Ids, Longs, Tensors
from fastvec._core import widen_halves
from fastvec._text import mean_rows
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile
from fastvec.vectors.storage import Storage


class Dense(Storage):
    """float16 stays as it is, and so stays mapped, until the whole is asked for."""

    def __init__(self, rows: Array) -> None:
        self._rows, self.vector_size = rows, int(rows.shape[1])

    @classmethod
    def read(cls, file: NativeFile, name: str, n_rows: int, vector_size: int | None = None) -> Self:
        is_half = name in file.tensors and file.tensors[name].dtype == np.float16
        rows = file.tensor(name, np.float16 if is_half else np.float32, n_rows, vector_size)
        if rows.shape[1] == 0:
            raise FormatError(f"{file.name} is damaged: its vectors have no numbers")
        return cls(np.require(rows, requirements="A"))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        some: Floats = self._rows[rows]
        if some.itemsize == 4:
            return some
        return widen_halves(some.view(np.uint16).ravel(), instruction_set()).reshape(some.shape)

    def in_place(self) -> Floats | None:
        return self._rows if self._rows.itemsize == 4 else None

    def whole(self) -> Floats:
        if self._rows.itemsize == 2:
            self._rows = self[:]
        return self._rows

    def holding(self, vectors: Floats) -> Storage:
        return Dense(vectors)

    def tensors(self) -> Tensors:
        return {"vectors": self._rows}

    def means(self, starts: Longs, rows: Ids) -> Floats:
        """Of each list of rows."""
        if self._rows.itemsize == 4:
            return mean_rows(self._rows.view(np.uint8), starts, rows)
        used, places = np.unique(rows, return_inverse=True)
        return Dense(self[used.astype(np.int64)]).means(starts, places.astype(np.uint32))
