"""A matrix whose rows are cut into parts, each of which is stored as the number of a centroid."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from fastvec._base.settings import Whole
from fastvec._base.types import Array, Floats, Longs, Tensors
from fastvec.formats.native import NativeFile, as_damage_to

N_CENTROIDS = 256


def count_parts(width: int, part_width: int) -> int:
    return -(-width // part_width)


@dataclass(frozen=True, eq=False)
class Quantized:
    """With `lengths`, a row is also multiplied by its own row of that, which has one column."""

    codes: Array  # a byte for each row and part
    centroids: Floats  # flat: those of each part in turn, and the last part may be narrower
    part_width: int
    lengths: "Quantized | None" = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), len(self.centroids) // N_CENTROIDS

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Longs) -> Floats:
        codes, size = self.codes[rows], N_CENTROIDS * self.part_width
        books = (self.centroids[at : at + size] for at in range(0, len(self.centroids), size))
        parts = [book.reshape(N_CENTROIDS, -1)[codes[:, k]] for k, book in enumerate(books)]
        values = np.concatenate(parts, axis=1)
        return values if self.lengths is None else values * self.lengths[rows]

    def tensors(self, name: str) -> Tensors:
        own = {
            "codes": self.codes,
            "centroids": self.centroids,
            "part": np.array([self.part_width]),
        }
        lengths = {} if self.lengths is None else self.lengths.tensors(f"{name}.lengths")
        return {f"{name}.{key}": tensor for key, tensor in own.items()} | lengths

    @classmethod
    def read(cls, file: NativeFile, name: str, n_rows: int, width: int) -> Self:
        with as_damage_to(file.name):
            part_width = Whole(1, width)("part", file.tensor(f"{name}.part", np.int64, 1)[0])
        codes = file.tensor(f"{name}.codes", np.uint8, n_rows, count_parts(width, part_width))
        centroids = np.array(file.tensor(f"{name}.centroids", np.float32, N_CENTROIDS * width))
        has_lengths = f"{name}.lengths.codes" in file.tensors and not name.endswith(".lengths")
        lengths = cls.read(file, f"{name}.lengths", n_rows, 1) if has_lengths else None
        return cls(codes, centroids, part_width, lengths)


Matrix: TypeAlias = Floats | Quantized


def matrix_tensors(name: str, matrix: Matrix) -> Tensors:
    return matrix.tensors(name) if isinstance(matrix, Quantized) else {name: matrix}


def read_matrix(file: NativeFile, name: str, n_rows: int, width: int) -> Matrix:
    if name in file.tensors:
        return file.tensor(name, np.float32, n_rows, width)
    return Quantized.read(file, name, n_rows, width)
