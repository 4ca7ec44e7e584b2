"""The counts of the words that a model has left out, which a later update adds to."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress, islice
from typing import Self

import numpy as np

from fastvec._base.types import Array, Longs, Tensors, Token
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor
from fastvec.text.vocabulary import Vocabulary, grown_words, ranked_words

MOST_WORDS = 100_000
LONGEST_WORD = 256  # in characters; one blob in a text must not swell every later file
_MOST_LATEST = 2_000  # each update copies them
_TENSOR = "rare_words"


@dataclass(frozen=True, eq=False, repr=False)
class RareWords:
    """The `latest` come before the older ones, whose `places` a model shares with its updates, so
    that a small update costs only its own words. Those of a file stay `encoded` until one comes.
    """

    latest: dict[Token, int] = field(default_factory=dict)
    places: dict[Token, int] = field(default_factory=dict)
    older: Longs = field(default_factory=lambda: np.zeros(0, np.int64))  # 0 for one that has left
    encoded: Array | None = None
    source: str = "the model"  # for messages

    @classmethod
    def of(cls, counts: Iterable[tuple[Token, int]]) -> Self:
        """As many of the first as there is room for."""
        kept = dict(islice(_short(counts), MOST_WORDS))
        places = dict(zip(kept, range(len(kept)), strict=True))
        return cls({}, places, np.fromiter(kept.values(), np.int64))

    @classmethod
    def after(cls, n_kept: int, seen: Vocabulary) -> Self:
        """Those that a fit leaves out."""
        return cls.of(zip(islice(seen.words, n_kept, None), seen.counts[n_kept:].data, strict=True))

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        found = file.tensor(_TENSOR, np.uint8, None) if _TENSOR in file.tensors else None
        return cls(encoded=found, source=file.name)

    def tensors(self) -> Tensors:
        if self.encoded is not None:
            return {_TENSOR: self.encoded}
        counts = dict(self.items())
        lists = [list(counts), list(counts.values())]
        return {_TENSOR: json_tensor(lists, separators=(",", ":"))} if counts else {}

    def grow(
        self, old: Vocabulary, seen: Vocabulary, min_count: int, max_vocab: int | None
    ) -> tuple[Vocabulary, Array, Self]:
        """As `grown_words`, with these counts added; and the words that are then still left out.

        Only a word of this text is added, since any other would keep its random vector.
        """
        if self.encoded is not None:
            return self._decoded.grow(old, seen, min_count, max_vocab)
        latest, older, known = self.latest.copy(), self.older.copy(), set(old.words)
        totals = dict(zip(seen.words, seen.counts.tolist(), strict=True))
        places = {word: self.places[word] for word in totals if word in self.places}
        credits = dict(zip(places, older[taken := list(places.values())].tolist(), strict=True))
        older[taken] = 0
        credits |= {word: latest.pop(word) for word in totals if word in latest}
        credits = {word: count for word, count in credits.items() if count and word not in known}
        totals |= {word: totals[word] + count for word, count in credits.items()}
        ranked = ranked_words(totals)
        # If none can be added, the error must give the text's own figures.
        has_new = any(totals[word] >= min_count for word in credits)
        grown, uses = grown_words(old, ranked if has_new else seen, True, min_count, max_vocab)
        new = grown.words[len(old) :]
        uses[len(old) :] -= np.array([credits.get(word, 0) for word in new], np.int64)
        known.update(new)
        # The latest come first. By count alone, old words could shut new ones out for good.
        left_out = _short((word, totals[word]) for word in ranked.words if word not in known)
        latest = dict(islice(left_out, MOST_WORDS)) | latest
        older[np.flatnonzero(older > 0)[max(MOST_WORDS - len(latest), 0) :]] = 0
        rest = replace(self, latest=latest, older=older)
        return grown, uses, rest if len(latest) <= _MOST_LATEST else self.of(rest.items())

    def items(self) -> Iterator[tuple[Token, int]]:
        if self.encoded is not None:
            return self._decoded.items()
        counts = self.older.tolist()
        return chain(self.latest.items(), compress(zip(self.places, counts, strict=True), counts))

    @cached_property
    def _decoded(self) -> Self:
        with as_damage_to(self.source):
            counts = dict(zip(*NativeFile("", {}, self.tensors()).decoded(_TENSOR), strict=True))
        are_keys = set(map(type, counts)) <= {str, int}
        if not are_keys or not all(type(n) is int and 0 < n < 2**62 for n in counts.values()):
            raise FormatError(f"{self.source} is damaged: its counts of rare words are wrong")
        return self.of(counts.items())

    def __deepcopy__(self, memo: object) -> Self:
        """Nothing here ever changes, but a copy must not depend on a mapped file."""
        return replace(self, encoded=copy.deepcopy(self.encoded))


def _short(counts: Iterable[tuple[Token, int]]) -> Iterator[tuple[Token, int]]:
    return (pair for pair in counts if len(str(pair[0])) <= LONGEST_WORD)
