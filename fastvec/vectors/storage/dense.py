"""A row of numbers for each key, in float32, float16 or int8."""

from dataclasses import replace
from typing import Self

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Array, Floats, Ids, Longs, Tensors
from fastvec._core import widen_halves
from fastvec._text import mean_rows
from fastvec.errors import FormatError
from fastvec.formats.native import DTYPES, NativeFile
from fastvec.vectors.growth import Room
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.codes import Codes


class Dense(Storage):
    """float16 and int8 stay as they are, and so stay mapped, until the whole is asked for."""

    def __init__(self, rows: Array | Codes, room: Room | None = None) -> None:
        self._rows, self.vector_size = rows, int(rows.shape[1])
        self._version, self._room = object(), room or Room()

    @classmethod
    def read(cls, file: NativeFile, name: str, n_rows: int, vector_size: int | None = None) -> Self:
        found = file.tensors[name].dtype.name if name in file.tensors else None
        rows = file.tensor(name, found if found in DTYPES else np.float32, n_rows, vector_size)
        if rows.shape[1] == 0:
            raise FormatError(f"{file.name} is damaged: its vectors have no numbers")
        if found == "int8":
            return cls(Codes.read(file, name, rows))
        return cls(np.require(rows, requirements="A"))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        some: Floats = self._rows[rows]
        if some.itemsize == 4:
            return some
        return widen_halves(some.view(np.uint16).ravel(), instruction_set()).reshape(some.shape)

    def in_place(self) -> Floats | Codes | None:
        return self._rows if isinstance(self._rows, Codes) or self._rows.itemsize == 4 else None

    def whole(self) -> Floats:
        if isinstance(self._rows, Codes) or self._rows.itemsize == 2:
            self._rows = self[:]
        self._version = object()
        return self._rows

    def version(self) -> object:
        return self._version

    def holding(self, vectors: Floats) -> Storage:
        return Dense(vectors)

    def extended(self, vectors: Floats) -> Storage:
        rows, appended = self._rows, self._room.appended
        if isinstance(rows, Codes):
            more = Codes.of(vectors, rows.offsets)
            codes = appended("codes", rows.codes, more.codes)
            rows = replace(rows, codes=codes, scales=appended("scales", rows.scales, more.scales))
        else:
            rows = appended("rows", rows, _as_floats(vectors, rows.dtype.name))
        return Dense(rows, self._room)

    def tensors(self, name: str = "vectors", dtype: str | None = None) -> Tensors:
        rows = self._rows
        if dtype == "int8" and not isinstance(rows, Codes):
            rows = Codes.of(rows)
        if isinstance(rows, Codes) and dtype in (None, "int8"):
            return rows.tensors(name)
        return {name: rows[:] if dtype is None else _as_floats(rows[:], dtype)}

    def means(self, starts: Longs, rows: Ids) -> Floats:
        """Of each list of rows."""
        if not isinstance(self._rows, Codes) and self._rows.itemsize == 4:
            return mean_rows(self._rows.view(np.uint8), starts, rows)
        used, places = np.unique(rows, return_inverse=True)
        return Dense(self[used.astype(np.int64)]).means(starts, places.astype(np.uint32))


def stored_as(file: NativeFile, dtype: str) -> NativeFile:
    """A file of vectors, with each of its matrices in that one of `DTYPES`."""
    tensors = file.tensors
    for name, matrix in file.tensors.items():
        if matrix.ndim == 2:
            others = {key: each for key, each in tensors.items() if key.split(".")[0] != name}
            tensors = others | Dense.read(file, name, len(matrix)).tensors(name, dtype)
    return replace(file, tensors=tensors)


def _as_floats(rows: Array, dtype: str) -> Array:
    try:
        with np.errstate(over="raise"):
            return np.asarray(rows, dtype)
    except FloatingPointError:
        raise FormatError("the vectors hold numbers over 65,504, which float16 cannot") from None
