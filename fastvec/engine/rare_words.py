"""The counts of the words that a model has left out, which a later update adds to."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np

from fastvec._base.types import Array, Tensors, Token
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor
from fastvec.text.vocabulary import Vocabulary, grown_words, ranked_words

MOST_WORDS = 100_000
LONGEST_WORD = 256  # in characters; one blob in a text must not swell every later file
_TENSOR = "rare_words"


@dataclass(frozen=True, eq=False, repr=False)
class RareWords:
    """They stay as the JSON that a file holds, since only an update reads them."""

    encoded: Array | None = None
    source: str = "the model"  # for messages

    @classmethod
    def of(cls, counts: Iterable[tuple[Token, int]]) -> Self:
        """As many of the first as there is room for."""
        short = (pair for pair in counts if len(str(pair[0])) <= LONGEST_WORD)
        kept = dict(islice(short, MOST_WORDS))
        lists = [list(kept), list(kept.values())]
        return cls(json_tensor(lists, separators=(",", ":")) if kept else None)

    @classmethod
    def after(cls, n_kept: int, seen: Vocabulary) -> Self:
        """Those that a fit leaves out."""
        return cls.of(zip(islice(seen.words, n_kept, None), seen.counts[n_kept:].data, strict=True))

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        found = file.tensor(_TENSOR, np.uint8, None) if _TENSOR in file.tensors else None
        return cls(found, file.name)

    def tensors(self) -> Tensors:
        return {} if self.encoded is None else {_TENSOR: self.encoded}

    def counts(self) -> dict[Token, int]:
        if self.encoded is None:
            return {}
        with as_damage_to(self.source):
            counts = dict(zip(*NativeFile("", {}, self.tensors()).decoded(_TENSOR), strict=True))
        are_keys = set(map(type, counts)) <= {str, int}
        if not are_keys or not all(type(n) is int and 0 < n < 2**62 for n in counts.values()):
            raise FormatError(f"{self.source} is damaged: its counts of rare words are wrong")
        return counts

    def grow(
        self, old: Vocabulary, seen: Vocabulary, min_count: int, max_vocab: int | None
    ) -> tuple[Vocabulary, Array, Self]:
        """As `grown_words`, with these counts added; and the words that are then still left out.

        Only a word of this text is added, since any other would keep its random vector.
        """
        before, known = self.counts(), set(old.words)
        totals = dict(zip(seen.words, seen.counts.tolist(), strict=True))
        credits = {word: before.pop(word) for word in totals if word in before}
        credits = {word: count for word, count in credits.items() if word not in known}
        totals |= {word: totals[word] + count for word, count in credits.items()}
        ranked = ranked_words(totals)
        # If none can be added, the error must give the text's own figures.
        has_new = any(totals[word] >= min_count for word in credits)
        grown, uses = grown_words(old, ranked if has_new else seen, True, min_count, max_vocab)
        new = grown.words[len(old) :]
        uses[len(old) :] -= np.array([credits.get(word, 0) for word in new], np.int64)
        known.update(new)
        # The latest come first. By count alone, old words could shut new ones out for good.
        latest = ((word, totals[word]) for word in ranked.words if word not in known)
        return grown, uses, self.of(chain(latest, before.items()))
