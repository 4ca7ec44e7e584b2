"""Pairs of words that may have connectors between them, as in "bank of america"."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from fastvec._base.threads import run_bounds
from fastvec._base.types import Longs, Token
from fastvec.text.phrase_table import MAX_CONNECTORS, Tail
from fastvec.text.stream import Stream

_TOKENS_A_RUN = 1 << 21


class Run(NamedTuple):
    """Some documents, and each link in them: a word that is no connector, and the next such."""

    ids: Longs
    ends: Longs  # of the documents
    firsts: Longs  # the places of each link's two words
    lasts: Longs
    tails: Longs  # the number of all that follows its first word


class Links:
    """A tail of one word has that word's id. Longer ones are numbered as they are met."""

    def __init__(self, stream: Stream, connectors: Collection[Token]) -> None:
        self._stream, self._words = stream, stream.vocabulary.words
        self._is_connector = np.array([word in connectors for word in self._words], bool)
        # By a connector's id in the high half, and the number of the tail after it in the low.
        self._numbers: dict[int, int] = defaultdict(count(len(self._words)).__next__)

    def __len__(self) -> int:
        """Of the tails so far."""
        return len(self._words) + len(self._numbers)

    def runs(self) -> Iterator[Run]:
        for bounds in run_bounds(self._stream.offsets, _TOKENS_A_RUN):
            ids = self._stream.ids[bounds[0] : bounds[-1]].astype(np.int64)
            places = np.flatnonzero(~self._is_connector[ids])
            documents = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[places]
            is_link = (np.diff(documents) == 0) & (np.diff(places) <= MAX_CONNECTORS + 1)
            firsts, lasts = places[:-1][is_link], places[1:][is_link]
            tails, longer = ids[lasts], np.arange(len(lasts))
            for back in range(1, MAX_CONNECTORS + 1):
                longer = longer[lasts[longer] - back > firsts[longer]]
                tails[longer] = self._numbered(ids[lasts[longer] - back] << 32 | tails[longer])
            yield Run(ids, bounds[1:] - bounds[0], firsts, lasts, tails)

    def _numbered(self, keys: Longs) -> Longs:
        distinct, places = np.unique(keys, return_inverse=True)
        numbers = map(self._numbers.__getitem__, distinct.tolist())
        return np.fromiter(numbers, np.int64, len(distinct))[places]

    def number(self, tail: list[int]) -> int:
        """Of the tail that has these ids."""
        return tail[0] if len(tail) == 1 else self._numbers[tail[0] << 32 | self.number(tail[1:])]

    def last_words(self) -> Longs:
        """The id that each tail ends in."""
        lasts = list(range(len(self._words)))
        for key in self._numbers:
            lasts.append(lasts[key & 0xFFFFFFFF])
        return np.array(lasts, np.int64)

    def spelt(self, numbers: list[int]) -> Iterator[Tail]:
        keys, words = list(self._numbers), self._words
        for number in numbers:
            connectors = []
            while number >= len(words):
                connector, number = divmod(keys[number - len(words)], 1 << 32)
                connectors.append(words[connector])
            yield (*connectors, words[number]) if connectors else words[number]
