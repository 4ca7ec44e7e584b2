"""The words of a corpus and their counts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from fastvec._base.facade import pickled_stably
from fastvec._base.frames import Columns, Tabular
from fastvec._base.settings import is_key
from fastvec._base.types import Doubles, Longs, Mask, Token
from fastvec.errors import CorpusError, UnknownKeyError
from fastvec.text.scripts import warn_if_unsegmented
from fastvec.text.settings import TextSettings


@pickled_stably
@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary(Tabular):
    """The distinct words of a corpus and their counts, as `Corpus.vocabulary` gives them.

    `to_frame` gives a table with the columns `word` and `count`.

    Attributes:
        words: A list of the words, the most frequent first. Ties are in order of first occurrence.
        counts: An array of how often each word occurs, in the order of `words`.

    Example:
        >>> vocabulary = fastvec.Corpus(["to be or not to be"]).vocabulary
        >>> vocabulary.words
        ['to', 'be', 'or', 'not']
        >>> "be" in vocabulary, vocabulary["be"]
        (True, 2)
    """

    words: list[Token]
    counts: Longs

    def __len__(self) -> int:
        """The number of distinct words."""
        return len(self.words)

    def __iter__(self) -> Iterator[Token]:
        """Yield the words, the most frequent first."""
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word occurs in the corpus."""
        return is_key(word) and word in self._ids

    def __getitem__(self, word: Token) -> int:
        """How often a word occurs. A word that never does raises `UnknownKeyError`."""
        if word not in self:
            raise UnknownKeyError(f"{word!r} is not in the vocabulary")
        return int(self.counts[self._ids[word]])

    @cached_property
    def _ids(self) -> dict[Token, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    def _columns(self) -> Columns:
        return {"word": self.words, "count": self.counts}

    def __getstate__(self) -> dict[str, Any]:
        return {"words": self.words, "counts": self.counts}

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"


def ranked_words(counts: Mapping[Any, int]) -> Vocabulary:
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    return Vocabulary(ranked, np.array([counts[word] for word in ranked], np.int64))


def chosen_words(vocabulary: Vocabulary, is_kept: Mask) -> Vocabulary:
    return Vocabulary(list(compress(vocabulary.words, is_kept)), vocabulary.counts[is_kept])


def kept_words(
    vocabulary: Vocabulary,
    min_count: int,
    max_vocab: int | None,
    cutting: TextSettings | None = None,
) -> Vocabulary:
    """The words that a model trains on. They keep their ids."""
    counts = vocabulary.counts
    warn_if_unsegmented(vocabulary.words, counts, cutting)
    size = int(np.count_nonzero(counts[:max_vocab] >= min_count))
    if size == 0:
        raise nothing_to_learn(vocabulary, min_count)
    return Vocabulary(vocabulary.words[:size], counts[:size].copy())


def nothing_to_learn(seen: Vocabulary, min_count: int) -> CorpusError:
    return CorpusError(
        f"nothing to learn from: the corpus has {seen.counts.sum():,} tokens, its most frequent "
        f"word occurs {seen.counts.max(initial=0):,} times, and min_count is {min_count}"
    )


def grown_words(
    old: Vocabulary, seen: Vocabulary, add_words: bool, min_count: int, max_vocab: int | None
) -> tuple[Vocabulary, Longs]:
    """A model's words after it has `seen` more text, and how often each is in that text.

    Old words keep their places. With `add_words` the frequent new ones follow, and counts add up.
    """
    counts, words = dict(zip(seen.words, seen.counts.tolist(), strict=True)), list(old.words)
    if add_words:
        known = set(words)
        new = [word for word, count in counts.items() if count >= min_count and word not in known]
        words += new[: max_vocab and max(max_vocab - len(words), 0)]
    uses = np.array([counts.get(word, 0) for word in words], np.int64)
    if not uses.any():
        raise CorpusError(
            f"nothing to learn from: none of the corpus's {seen.counts.sum():,} tokens is a word "
            "of the model, or can be added to it"
        )
    totals = np.pad(old.counts, (0, len(words) - len(old))) + uses * add_words
    return Vocabulary(words, totals), uses


def keep_probabilities(counts: Longs, sample: float) -> Doubles:
    """Of subsampling: min(1, sqrt(t/f) + t/f) for frequency f and threshold t, as in word2vec.c."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(1.0, np.sqrt(ratio) + ratio))
