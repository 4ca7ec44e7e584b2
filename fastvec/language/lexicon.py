"""The units that a language model predicts, and text as sentences of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastvec._ngrams import END, START, UNKNOWN, frame_sentences
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.spool import NO_BUDGET, Budget, Spool
from fastvec.corpus.stream import Stream, runs
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary, frequent_words
from fastvec.errors import FormatError
from fastvec.vectors.encoding import find_rows
from fastvec.vectors.keys import KeyIndex

Ids = NDArray[np.uint32]

MARKERS = {"<s>": START, "<unk>": UNKNOWN, "</s>": END}  # the first keys of every lexicon
UNITS = ("word", "character")
SPACE = "<space>"

_TOKENS_A_CALL = 1 << 22


@dataclass(frozen=True)
class Sentences:
    text: Ids  # each sentence is START, its units and END
    offsets: NDArray[np.int64]  # of the documents


@dataclass(frozen=True)
class Lexicon:
    index: KeyIndex
    tokenizer: Tokenizer
    unit: str = "word"

    @classmethod
    def of(cls, corpus: Corpus, unit: str, min_count: int, max_vocab: int | None) -> Self:
        """The markers, and then the frequent units by falling count."""
        units = corpus.vocabulary if unit == "word" else _characters(corpus.vocabulary)
        is_own = np.array([each not in MARKERS for each in units.words], bool)
        keys = [*MARKERS, *frequent_words(units._only(is_own), min_count, max_vocab).words]
        if unit == "character" and SPACE not in keys:
            keys.append(SPACE)
        return cls(KeyIndex(keys), corpus._tokenizer, unit)

    @property
    def separator(self) -> Ids:
        """The units between two tokens."""
        return find_rows(self.index, [SPACE] * (self.unit == "character"), UNKNOWN).astype(
            np.uint32
        )

    def check_markers(self, name: str) -> None:
        if self.index.facts()["first_keys"][: len(MARKERS)] != [*MARKERS]:
            raise FormatError(f"{name} is damaged: its keys do not start with the sentence markers")

    def frame(self, stream: Stream, *, keeps_empty: bool, budget: Budget = NO_BUDGET) -> Sentences:
        spelling, length = self._spelling(stream.vocabulary.words), 0
        with Spool(budget, np.uint32, np.int64) as spool:
            spool.append(np.zeros(0), np.zeros(1))
            for first, last in runs(stream.offsets, _TOKENS_A_CALL):
                bounds = stream.offsets[first : last + 1]
                ids = stream.ids[bounds[0] : bounds[-1]]
                text, ends = frame_sentences(ids, bounds - bounds[0], *spelling, keeps_empty)
                spool.append(text, ends[1:] + length)
                length += len(text)
            return Sentences(*spool.arrays())

    def frame_one(self, text: str | Iterable[Token]) -> Ids:
        """The same for one text, which costs less without the scanner."""
        tokens = self.tokenizer(text)
        ids = np.arange(len(tokens), dtype=np.uint32)
        return frame_sentences(ids, np.array([0, len(tokens)]), *self._spelling(tokens), True)[0]

    def _spelling(self, words: Sequence[Token]) -> tuple[NDArray[np.int64], Ids, int]:
        """Where each word's units start, those units, and the unit between words or else -1."""
        starts = np.arange(len(words) + 1)
        if self.unit == "character":
            spellings = [_spell(word) for word in words]
            starts = np.cumsum([0, *map(len, spellings)])
            words = [character for spelling in spellings for character in spelling]
        units = find_rows(self.index, words, UNKNOWN).astype(np.uint32)
        separator = int(self.separator[0]) if len(self.separator) else -1
        return starts, units, separator

    def to_text(self, ids: Iterable[int]) -> str:
        units = [str(self.index.key(each)) for each in ids]
        if self.unit == "word":
            return " ".join(units)
        return "".join(" " if unit == SPACE else unit for unit in units)


def _spell(word: Token) -> Sequence[str]:
    return [str(word)] if word in MARKERS else str(word)


def _characters(words: Vocabulary) -> Vocabulary:
    counts: Counter[Token] = Counter()
    for word, count in zip(words.words, words.counts.tolist(), strict=True):
        for character in _spell(word):
            counts[character] += count
    return Vocabulary._of(counts)
