"""A fastText dictionary, kept as its file has it, since it may have millions of entries."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from fastvec._base.types import Array, Longs
from fastvec._text import entry_starts

_TAIL = struct.Struct("<qb")  # after an entry's bytes and a NUL: its count, and 1 for a label


@dataclass(frozen=True, eq=False)
class Entries:
    """Words, and then labels."""

    data: Array  # of bytes
    starts: Longs  # and the end
    n_words: int

    @classmethod
    def found_in(cls, data: Array, n_entries: int, n_words: int) -> Self | None:
        """None if `data` ends before they do."""
        starts = entry_starts(data, n_entries, _TAIL.size)
        return None if starts is None else cls(data[: starts[-1]], starts, n_words)

    @classmethod
    def of(cls, spellings: list[bytes], counts: Iterable[int], n_words: int) -> Self:
        """No spelling may hold a NUL."""
        records = [
            spelling + b"\0" + _TAIL.pack(count, place >= n_words)
            for place, (spelling, count) in enumerate(zip(spellings, counts, strict=True))
        ]
        starts = np.cumsum([0, *map(len, records)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(records), np.uint8), starts, n_words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def words(self) -> slice:
        return slice(0, self.n_words)

    @property
    def labels(self) -> slice:
        return slice(self.n_words, len(self))

    def spellings(self, part: slice) -> list[bytes]:
        starts = self.starts[part.start : part.stop + 1]
        data = self.data[starts[0] : starts[-1]].tobytes()
        spans = pairwise((starts - starts[0]).tolist())
        return [data[begin : end - 1 - _TAIL.size] for begin, end in spans]

    def counts(self, part: slice) -> Longs:
        tails = self.starts[1:][part] - _TAIL.size
        return np.stack([self.data[tails + k] for k in range(8)], axis=1).view(np.int64)[:, 0]

    def are_in_order(self) -> bool:
        kinds = self.data[self.starts[1:] - 1]
        return np.array_equal(kinds, np.arange(len(self)) >= self.n_words)
