"""The units that a language model predicts, and text as sentences of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.threads import in_order, run_bounds
from fastvec._base.types import Ids, Longs, Settings, Text, Texts, Token
from fastvec._ngrams import END, START, UNKNOWN, ProbingWords, Words, WordTable, frame_sentences
from fastvec.errors import FormatError
from fastvec.models.language.probing import HashedKeys
from fastvec.text.blocks import warn_of_file_names
from fastvec.text.corpus import Corpus, Source
from fastvec.text.settings import TextSettings
from fastvec.text.sources import native_name
from fastvec.text.spool import NO_BUDGET, Budget, Spool
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary, chosen_words, kept_words, ranked_words
from fastvec.vectors.encoding import listed_texts, read_source
from fastvec.vectors.keys import KeyIndex

MARKERS = {"<s>": START, "<unk>": UNKNOWN, "</s>": END}  # the first keys of every lexicon
UNITS = ("word", "character")
SPACE = "<space>"

_TOKENS_A_CALL = 1 << 22
_TEXTS_A_CALL = 1 << 10


class Sentences(NamedTuple):
    text: Ids  # each sentence is START, its units and END, which the last of a document may lack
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
        frequent = kept_words(chosen_words(units, is_own), *limits, stream.text_settings)
        keys = [*MARKERS, *frequent.words]
        if unit == "character" and SPACE not in keys:
            keys.append(SPACE)
        return cls(KeyIndex(keys), stream.text_settings, unit)

    def __getstate__(self) -> dict[str, Any]:
        """For a deep copy, which leaves out what was made on demand."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def separator(self) -> Ids:
        """The units between two tokens."""
        return self.ids([SPACE] * (self.unit == "character"))

    def ids(self, units: Sequence[Token]) -> Ids:
        return self.index.find_all(units, UNKNOWN).astype(np.uint32)

    def check_markers(self, name: str) -> None:
        if self.index.facts()["first_keys"][: len(MARKERS)] != [*MARKERS]:
            raise FormatError(f"{name} is damaged: its keys do not start with the sentence markers")

    def frame(
        self, stream: Stream, *, keeps_empty: bool, eos: bool = True, budget: Budget = NO_BUDGET
    ) -> Sentences:
        return _joined(self._frame_runs(stream, keeps_empty, eos), budget)

    def read(self, source: Source, n_threads: int, eos: bool = True) -> Sentences:
        """An empty document has no sentence."""
        if not isinstance(source, list | tuple) or native_name(source):
            return self.frame(self._stream(source, n_threads), keeps_empty=False, eos=eos)
        warn_of_file_names(source)
        return self._frame_documents(iter(source), n_threads, keeps_empty=False, eos=eos)

    def read_texts(self, texts: Texts, n_threads: int, eos: bool) -> Sentences:
        """An empty text is an empty sentence."""
        if isinstance(texts, Corpus):
            return self.frame(self._stream(texts, n_threads), keeps_empty=True, eos=eos)
        return self._frame_documents(
            iter(listed_texts(texts)), n_threads, keeps_empty=True, eos=eos
        )

    def frame_one(self, text: Text, eos: bool = True) -> Ids:
        """The same for one text, which costs less without a stream."""
        tokens = self.text_settings.tokenize(text)
        ids = np.arange(len(tokens), dtype=np.uint32)
        offsets = np.array([0, len(tokens)])
        return frame_sentences(ids, offsets, *self._spelling(tokens), True, eos)[0]

    def _frame_documents(
        self, documents: Iterator[Any], n_threads: int, *, keeps_empty: bool, eos: bool
    ) -> Sentences:
        """By `table` up to the first that it cannot cut, and from there on as a stream."""
        if (table := self.table) is None:
            return self.frame(self._stream(documents, n_threads), keeps_empty=keeps_empty, eos=eos)
        refused: list[Any] = []

        def take() -> list[bytes]:
            return [] if refused else table.take_plain(islice(documents, _TEXTS_A_CALL), refused)

        batches = iter(take, [])
        parts = list(in_order(lambda some: table.frame(some, keeps_empty, eos), batches, n_threads))
        if refused:
            rest = self._stream(chain(refused, documents), n_threads)
            return _joined(chain(parts, self._frame_runs(rest, keeps_empty, eos)))
        return Sentences(*parts[0]) if len(parts) == 1 else _joined(parts)

    def _stream(self, source: Source, n_threads: int) -> Stream:
        return read_source(self.text_settings, source, n_threads, self.index, is_strict=True)

    def _frame_runs(
        self, stream: Stream, keeps_empty: bool, eos: bool
    ) -> Iterator[tuple[Ids, Longs]]:
        spelling = self._spelling(stream.vocabulary.words)
        for bounds in run_bounds(stream.offsets, _TOKENS_A_CALL):
            ids = stream.ids[bounds[0] : bounds[-1]]
            yield frame_sentences(ids, bounds - bounds[0], *spelling, keeps_empty, eos)

    @cached_property
    def table(self) -> Words | None:
        """If the units are just the pieces between white space. It is made at the first score, so
        that a file still opens at once."""
        own = self.text_settings
        is_plain = not own.phrases and own.splits_like(TextSettings(lowercase=own.lowercase))
        if not is_plain or self.unit != "word":
            return None
        if isinstance(self.index, HashedKeys):
            return ProbingWords(self.index.ngrams.native, own.lowercase)
        keys = self.index.tensors()
        parts = keys["keys.bytes"], keys["keys.offsets"], keys["keys.is_integer"]
        try:
            return WordTable(*parts, own.lowercase)
        except ValueError:
            raise FormatError("the model's file is damaged: its index of keys is wrong") from None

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


def _joined(parts: Iterable[tuple[Ids, Longs]], budget: Budget = NO_BUDGET) -> Sentences:
    with Spool(budget, np.uint32, np.int64) as spool:
        spool.append(np.zeros(0), np.zeros(1))
        length = 0
        for text, offsets in parts:
            spool.append(text, offsets[1:] + length)
            length += len(text)
        return Sentences(*spool.arrays())


def _spell(word: Token) -> Sequence[str]:
    return [str(word)] if word in MARKERS else str(word)


def _characters(words: Vocabulary) -> Vocabulary:
    counts: Counter[Token] = Counter()
    for word, count in zip(words.words, words.counts.tolist(), strict=True):
        for character in _spell(word):
            counts[character] += count
    return ranked_words(counts)
