"""Noticing that rows have changed since they were indexed.

NumPy reports no writes, and reading every row takes as long as an exact search. So all are read
only after the storage has handed out its array. An edit through an array that was held from before
is found when a search meets its row, or by a sweep that each search takes a little further.
"""

from functools import cache
from typing import NoReturn, Self

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Ids, Longs
from fastvec._ranking import fingerprints
from fastvec.errors import StaleIndexError
from fastvec.vectors.growth import Room
from fastvec.vectors.index import as_index
from fastvec.vectors.storage import Storage

_NUMBERS_A_SWEEP = 1 << 13  # a few microseconds
_NUMBERS_A_BLOCK = 1 << 18


class Fingerprints:
    """A hash of each row."""

    def __init__(self, hashes: Ids, storage: Storage, room: Room | None = None) -> None:
        self.hashes, self._room, self._swept = hashes, room or Room(), 0
        self._size = storage.vector_size
        self._version: object = storage.version()

    @classmethod
    def of(cls, storage: Storage) -> Self:
        return cls(_hashes(storage, range(len(storage))), storage)

    def extended(self, storage: Storage) -> "Fingerprints":
        """For a storage that begins with these rows."""
        more = _hashes(storage, range(len(self.hashes), len(storage)))
        return Fingerprints(self._room.appended("hashes", self.hashes, more), storage, self._room)

    def check(self, storage: Storage, *, whole: bool = False) -> None:
        n_rows, size = len(self.hashes), self._size
        if (len(storage), storage.vector_size) != (n_rows, size):
            self._refuse(
                f"it has {n_rows:,} vectors of {size} numbers, and there are now "
                f"{len(storage):,} of {storage.vector_size}",
                ", or add vectors with the index's own add_vectors",
            )
        if (version := storage.version()) is not self._version or whole:
            self.check_rows(storage, range(n_rows))
            self._version = version
        else:
            swept = range(n_rows)[self._swept :][: _NUMBERS_A_SWEEP // size + 1]
            self.check_rows(storage, swept)
            self._swept = swept.stop if swept.stop < n_rows else 0

    def check_rows(self, storage: Storage, rows: range | Longs) -> None:
        now, then = _hashes(storage, rows), self.hashes[as_index(rows)]
        if now.tobytes() != then.tobytes():
            row = rows[int((now != then).argmax())]
            self._refuse(f"row {row:,} of its vectors has changed since it was built")

    def _refuse(self, problem: str, other_remedy: str = "") -> NoReturn:
        self._version = None  # so that every later search looks, and fails too
        raise StaleIndexError(f"the index is stale: {problem}; build a new one{other_remedy}")


def _hashes(storage: Storage, rows: range | Longs) -> Ids:
    size = storage.vector_size
    if len(rows) > (most := _NUMBERS_A_BLOCK // size + 1):
        return np.concatenate([_hashes(storage, rows[some]) for some in slices(len(rows), most)])
    return fingerprints(np.ascontiguousarray(storage[as_index(rows)]), _factors(size))


@cache
def _factors(size: int) -> Ids:
    """Odd, and scattered by one round of SplitMix64. Saved hashes depend on them."""
    mixed = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(mixed >> np.uint64(32) | np.uint64(1), np.uint32)
