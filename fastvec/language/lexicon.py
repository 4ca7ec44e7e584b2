"""The units that a language model predicts, and text as sentences of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastvec._ngrams import END, START, UNKNOWN, frame_sentences
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary, frequent_words
from fastvec.errors import FormatError
from fastvec.vectors.encoding import find_rows
from fastvec.vectors.keys import KeyIndex

Ids = NDArray[np.uint32]

MARKERS = {"<s>": START, "<unk>": UNKNOWN, "</s>": END}  # the first keys of every lexicon
UNITS = ("word", "character")
SPACE = "<space>"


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
        own = Vocabulary(
            [each for each in units.words if each not in MARKERS], units.counts[is_own]
        )
        keys = [*MARKERS, *frequent_words(own, min_count, max_vocab).words]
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

    def frame(self, stream: Stream, *, keeps_empty: bool) -> Sentences:
        return self._frame(stream.vocabulary.words, stream.ids, stream.offsets, keeps_empty)

    def frame_one(self, text: str | Iterable[Token]) -> Ids:
        """The same for one text, which costs less without the scanner."""
        tokens = self.tokenizer(text)
        ids = np.arange(len(tokens), dtype=np.uint32)
        return self._frame(tokens, ids, np.array([0, len(tokens)]), keeps_empty=True).text

    def _frame(
        self, words: Sequence[Token], ids: Ids, offsets: NDArray[np.int64], keeps_empty: bool
    ) -> Sentences:
        starts = np.arange(len(words) + 1)
        if self.unit == "character":
            spellings = [_spell(word) for word in words]
            starts = np.cumsum([0, *map(len, spellings)])
            words = [character for spelling in spellings for character in spelling]
        units = find_rows(self.index, words, UNKNOWN).astype(np.uint32)
        separator = int(self.separator[0]) if len(self.separator) else -1
        return Sentences(*frame_sentences(ids, offsets, starts, units, separator, keeps_empty))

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
    ranked = counts.most_common()
    return Vocabulary([each for each, _ in ranked], np.array([n for _, n in ranked], np.int64))
