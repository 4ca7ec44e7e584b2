"""How the rows that are nearest to a query are found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from fastvec._base.types import Floats, Longs
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.codes import Codes

Excluded: TypeAlias = Sequence[Collection[int]]  # for each query, rows to pass over
Ranking: TypeAlias = tuple[Longs, Floats]  # each query's rows and scores, best first; -1 pads


def as_index(rows: range | Longs) -> slice | Longs:
    """A slice is read with no copy."""
    return slice(rows.start, rows.stop) if isinstance(rows, range) else rows


@dataclass(eq=False, repr=False)
class Candidates:
    """Rows in rising order: some first ones, or any. They are read only a block at a time."""

    storage: Storage
    rows: range | Longs

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, block: slice) -> Floats:
        return self.storage[as_index(self.rows[block])]

    def in_place(self) -> tuple[Floats | Codes | None, Longs | None]:
        """The storage's own matrix, if it has one, and the rows unless they are its first ones."""
        return self.storage.in_place(), None if isinstance(self.rows, range) else self.rows


class Index(Protocol):
    def search(self, among: Candidates, queries: Floats, topn: int, excluded: Excluded) -> Ranking:
        """By cosine. `queries` has a unit vector for each query."""
