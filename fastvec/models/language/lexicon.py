"""The units that a language model predicts, and text as sentences of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._base.threads import run_bounds
from fastvec._base.types import Ids, Longs, Settings, Text, Token
from fastvec._ngrams import END, START, UNKNOWN, frame_sentences
from fastvec.errors import FormatError
from fastvec.text.corpus import Source
from fastvec.text.settings import TextSettings
from fastvec.text.spool import NO_BUDGET, Budget, Spool
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary, chosen_words, frequent_words, ranked_words
from fastvec.vectors.encoding import read_source
from fastvec.vectors.keys import KeyIndex

MARKERS = {"<s>": START, "<unk>": UNKNOWN, "</s>": END}  # the first keys of every lexicon
UNITS = ("word", "character")
SPACE = "<space>"

_TOKENS_A_CALL = 1 << 22


@dataclass(frozen=True)
class Sentences:
    text: Ids  # each sentence is START, its units and END
    offsets: Longs  # of the documents


@dataclass(frozen=True)
class Lexicon:
    index: KeyIndex
    text_settings: TextSettings
    unit: str = "word"

    @classmethod
    def of(cls, stream: Stream, settings: Settings) -> Self:
        """The markers, and then the frequent units by falling count."""
        unit, limits = settings.get("unit", "word"), (settings["min_count"], settings["max_vocab"])
        units = stream.vocabulary if unit == "word" else _characters(stream.vocabulary)
        is_own = np.array([each not in MARKERS for each in units.words], bool)
        frequent = frequent_words(chosen_words(units, is_own), *limits, stream.text_settings)
        keys = [*MARKERS, *frequent.words]
        if unit == "character" and SPACE not in keys:
            keys.append(SPACE)
        return cls(KeyIndex(keys), stream.text_settings, unit)

    @property
    def separator(self) -> Ids:
        """The units between two tokens."""
        return self.ids([SPACE] * (self.unit == "character"))

    def ids(self, units: Sequence[Token]) -> Ids:
        return self.index.find_all(units, UNKNOWN).astype(np.uint32)

    def check_markers(self, name: str) -> None:
        if self.index.facts()["first_keys"][: len(MARKERS)] != [*MARKERS]:
            raise FormatError(f"{name} is damaged: its keys do not start with the sentence markers")

    def frame(self, stream: Stream, *, keeps_empty: bool, budget: Budget = NO_BUDGET) -> Sentences:
        spelling, length = self._spelling(stream.vocabulary.words), 0
        with Spool(budget, np.uint32, np.int64) as spool:
            spool.append(np.zeros(0), np.zeros(1))
            for bounds in run_bounds(stream.offsets, _TOKENS_A_CALL):
                ids = stream.ids[bounds[0] : bounds[-1]]
                text, ends = frame_sentences(ids, bounds - bounds[0], *spelling, keeps_empty)
                spool.append(text, ends[1:] + length)
                length += len(text)
            return Sentences(*spool.arrays())

    def read(self, source: Source, n_threads: int) -> Sentences:
        stream = read_source(self.text_settings, source, n_threads, self.index, is_strict=True)
        return self.frame(stream, keeps_empty=False)

    def frame_one(self, text: Text) -> Ids:
        """The same for one text, which costs less without the scanner."""
        tokens = self.text_settings.tokenize(text)
        ids = np.arange(len(tokens), dtype=np.uint32)
        return frame_sentences(ids, np.array([0, len(tokens)]), *self._spelling(tokens), True)[0]

    def _spelling(self, words: Sequence[Token]) -> tuple[Longs, Ids, int]:
        """Where each word's units start, those units, and the unit between words or else -1."""
        starts = np.arange(len(words) + 1)
        if self.unit == "character":
            spellings = [_spell(word) for word in words]
            starts = np.cumsum([0, *map(len, spellings)])
            words = [character for spelling in spellings for character in spelling]
        return starts, self.ids(words), int(next(iter(self.separator), -1))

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
    return ranked_words(counts)
