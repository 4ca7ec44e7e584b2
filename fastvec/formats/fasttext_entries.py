"""A fastText dictionary, kept as its file has it, since it may have millions of entries."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.types import Array, Longs
from fastvec._text import entry_starts

_TAIL_BYTES = 9  # after an entry's bytes and a NUL: its count, and a byte that is 1 for a label


@dataclass(frozen=True, eq=False)
class Entries:
    """Words, and then labels."""

    data: Array  # of bytes
    starts: Longs  # and the end
    n_words: int

    @classmethod
    def found_in(cls, data: Array, n_entries: int, n_words: int) -> Self | None:
        """None if `data` ends before they do."""
        starts = entry_starts(data, n_entries, _TAIL_BYTES)
        return None if starts is None else cls(data[: starts[-1]], starts, n_words)

    @classmethod
    def of(cls, spellings: list[bytes], counts: ArrayLike, n_words: int) -> Self:
        """No spelling may hold a NUL."""
        lengths = np.fromiter(map(len, spellings), np.int64, len(spellings))
        starts = np.append(0, np.cumsum(lengths + 1 + _TAIL_BYTES))
        data = np.frombuffer(bytearray(1 + _TAIL_BYTES).join([*spellings, b""]), np.uint8)
        for place, column in enumerate(np.array(counts, np.int64)[:, np.newaxis].view(np.uint8).T):
            data[starts[1:] - _TAIL_BYTES + place] = column
        data[starts[1 + n_words :] - 1] = 1
        return cls(data, starts, n_words)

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
        return [data[begin : end - 1 - _TAIL_BYTES] for begin, end in spans]

    def counts(self, part: slice) -> Longs:
        tails = self.starts[1:][part] - _TAIL_BYTES
        return np.stack([self.data[tails + k] for k in range(8)], axis=1).view(np.int64)[:, 0]

    def are_in_order(self) -> bool:
        kinds = self.data[self.starts[1:] - 1]
        return np.array_equal(kinds, np.arange(len(self)) >= self.n_words)
