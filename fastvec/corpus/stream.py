"""The stream of ids: written a block at a time, spilled to disk past a budget, then sorted."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._text import count_ids, renumber_ids
from fastvec.corpus.spool import Budget, Spool
from fastvec.corpus.tokenizer import Token
from fastvec.corpus.vocabulary import Vocabulary

_BLOCK = 1 << 22  # ids in one native call, between which Ctrl-C is heard


@dataclass(frozen=True)
class Stream:
    vocabulary: Vocabulary
    ids: NDArray[np.uint32]
    offsets: NDArray[np.int64]  # document d is ids[offsets[d] : offsets[d + 1]]
    longest_document: int

    def fingerprint(self) -> int:
        return checksum(zlib.crc32(repr(self.vocabulary.words).encode()), self.ids, self.offsets)

    def renumbered(self, words: list[Token], budget: Budget) -> "Stream":
        """With these words as the vocabulary, in this order. Any other has the id after theirs."""
        places = dict(zip(words, range(len(words)), strict=True))
        new_ids = np.array([places.get(word, len(words)) for word in self.vocabulary.words], "u4")
        counts = np.zeros(len(words) + 1, np.int64)
        counts[new_ids] = self.vocabulary.counts
        with Spool(budget, np.uint32) as spool:
            for block in _blocks(self.ids):
                spool.append(new_ids.take(block))
            (ids,) = spool.arrays()
        return replace(self, vocabulary=Vocabulary(words, counts[:-1]), ids=ids)


def _blocks(array: NDArray[Any]) -> list[NDArray[Any]]:
    return [array[start : start + _BLOCK] for start in range(0, len(array), _BLOCK)]


def checksum(start: int, *arrays: NDArray[Any]) -> int:
    for array in arrays:
        for block in _blocks(array):
            start = zlib.crc32(block.data, start)
    return start


def count_all(
    ids: NDArray[np.uint32], n_words: int
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """How often each id occurs, and those that do in order of first occurrence."""
    counts, first_seen, n_seen = np.zeros(n_words, np.int64), np.empty(n_words, np.uint32), 0
    for block in _blocks(ids):
        n_seen = count_ids(block, counts, first_seen, n_seen)
    return counts, first_seen[:n_seen]


def runs(bounds: NDArray[np.integer[Any]], size: int) -> Iterator[tuple[int, int]]:
    """Cut the items between `bounds` into runs [first, last) of up to `size`, or of one item."""
    first = 0
    while first < len(bounds) - 1:
        limit = bounds.dtype.type(min(int(bounds[first]) + size, int(bounds[-1])))
        last = max(first + 1, int(np.searchsorted(bounds, limit, "right")) - 1)
        yield first, last
        first = last


class StreamWriter:
    """Collects ids in any numbering, and renumbers them by falling count at the end."""

    def __init__(self, budget: Budget) -> None:
        self._spool = Spool(budget, np.uint32, np.int64)
        self._last_offset = self._longest_document = self.n_tokens = self.n_documents = 0

    def __enter__(self) -> Self:
        self._spool.append(np.zeros(0), np.zeros(1))
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.__exit__()

    def append(self, ids: NDArray[np.uint32], document_ends: NDArray[np.int64]) -> None:
        """Add ids, and the places among them where documents end. The last may stay open."""
        offsets = document_ends + self.n_tokens
        if len(offsets):
            longest = int(np.diff(offsets, prepend=self._last_offset).max())
            self._longest_document = max(self._longest_document, longest)
            self._last_offset = int(offsets[-1])
        self.n_tokens += len(ids)
        self.n_documents += len(offsets)
        self._spool.append(ids, offsets)

    def finish(self, words: Sequence[Token]) -> Stream:
        """`words` names the ids that were appended. Those that never were are left out."""
        ids, offsets = self._spool.arrays()
        counts, seen = count_all(ids, len(words))
        order = seen[np.argsort(-counts[seen], kind="stable")]
        new_ids = np.zeros(len(words), np.uint32)
        new_ids[order] = np.arange(len(order))
        for block in _blocks(ids):
            renumber_ids(block, new_ids)

        vocabulary = Vocabulary([words[old] for old in order.data], counts[order])
        for array in (ids, offsets, vocabulary.counts):
            array.flags.writeable = False
        return Stream(vocabulary, ids, offsets, self._longest_document)
