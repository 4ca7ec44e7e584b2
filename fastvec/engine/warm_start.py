"""What a run starts from: its settings, and perhaps some vectors or a trained model."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from fastvec._base.settings import Real, yes_or_no
from fastvec._base.types import Floats, Longs, Mask, PathName, Settings, Token
from fastvec.engine.learned import Embedding
from fastvec.engine.mirror import require_finite
from fastvec.engine.rare_words import RareWords
from fastvec.errors import SettingError, warn
from fastvec.text.agreement import check_no_extra_phrases, check_nothing_lost, warn_of_other_types
from fastvec.text.corpus import stream_of
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream, checksum
from fastvec.text.vocabulary import Vocabulary, grown_words, kept_words
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index.exact import inverse_lengths
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors, keyed
from fastvec.vectors.keys import plain_key
from fastvec.vectors.loading import load_vectors

Vectors: TypeAlias = KeyedVectors | PathName | None
Freeze: TypeAlias = bool | Iterable[Token]


@dataclass(eq=False, repr=False)
class StartingWords:
    """A run's words, and what is known of them before it."""

    vocabulary: Vocabulary
    uses: Longs  # their counts in this run's text
    text_settings: TextSettings
    old: Embedding | None  # whose words come first
    given_rows: Longs
    given_vectors: Floats
    is_frozen: Mask | None
    rare_words: RareWords  # which are left out

    def __len__(self) -> int:
        return len(self.vocabulary)

    def least_sizes(self) -> dict[str, int]:
        """Of the settings that what the run starts from has fixed."""
        if self.old is None:
            return {"vector_size": self.given_vectors.shape[1]}
        return self.old.settings | {"max_vocab": len(self.old.wv), "workers": 1}

    def keyed(self, vectors: Floats) -> KeyedVectors:
        return keyed(self.vocabulary, vectors, self.text_settings)


class RunStart(NamedTuple):
    settings: Settings
    vectors: KeyedVectors | None = None
    freeze: bool | frozenset[Token] = False
    old: Embedding | None = None
    add_words: bool = True
    recounts: bool = True  # whether subsampling and noise follow the new text, or the model
    files: tuple[str, ...] = ()  # that were read for it
    keep_neighbours: float | None = None  # see drift.py

    @classmethod
    def of_vectors(cls, settings: Settings, vectors: Vectors, freeze: Freeze) -> Self:
        """For `fit`."""
        if isinstance(freeze, str | bytes) or not isinstance(freeze, bool | Iterable):
            raise SettingError(f"freeze must be True, False or a list of words, not {freeze!r:.50}")
        keys = freeze if isinstance(freeze, bool) else frozenset(map(plain_key, freeze))
        if vectors is None:
            if keys:
                raise SettingError("freeze needs vectors to start from")
            return cls(settings)
        wv = load_vectors(vectors) if isinstance(vectors, str | os.PathLike) else vectors
        files = (os.fspath(vectors),) if isinstance(vectors, str | os.PathLike) else ()
        if (size := checked_vectors("vectors", wv).vector_size) != settings["vector_size"]:
            raise SettingError(
                f"the vectors to start from have {size} numbers, "
                f"so vector_size must be {size}, not {settings['vector_size']}"
            )
        return cls(settings, wv, keys, files=files)

    @classmethod
    def of_model(
        cls,
        settings: Settings,
        old: Embedding,
        add_words: bool,
        freeze: Freeze,
        keep_neighbours: float | None = None,
    ) -> Self:
        """For `update`."""
        if keep_neighbours is not None:
            keep_neighbours = Real(0, 1)("keep_neighbours", keep_neighbours)
            if "nodes" in old.matrices:  # the tree is built again, so a node cannot go back
                raise SettingError("keep_neighbours needs loss='negative'")
        for name in old.shaping_settings:
            if settings[name] != old.settings[name]:
                raise SettingError(f"update cannot change {name} from {old.settings[name]!r}")
        start = cls.of_vectors(settings, old.wv, freeze)
        for name, weights in old.matrices.items():
            require_finite(name, weights)
        if old.dv is not None:
            _require_usable(old.dv)
        add_words = yes_or_no("add_words", add_words)
        return start._replace(old=old, add_words=add_words, keep_neighbours=keep_neighbours)

    @classmethod
    def of_vocabulary(cls, old: Embedding, freeze: Iterable[Token] = ()) -> Self:
        """For text that comes after its words were chosen, as in word2vec.c and gensim."""
        return cls(old.settings, old.wv, frozenset(freeze), old, add_words=False, recounts=False)

    @property
    def text_settings(self) -> TextSettings | None:
        return self.old.text_settings if self.old else None

    def fingerprint(self, of_task: int) -> int:
        """A resumed run takes all its weights from the checkpoint, and would ignore others."""
        if self.vectors is None:
            return of_task
        keys = repr(self.vectors.index_to_key).encode()
        return checksum(zlib.crc32(keys, of_task), self.vectors.vectors)

    def read(self, source: Any) -> tuple[Stream, StartingWords]:
        """The stream's ids are the words' rows."""
        known, workers = self.old.words.keys if self.old else None, self.settings["workers"]
        stream = stream_of(source, workers, self.text_settings, drops=True, known=known)
        words = self.words(stream.vocabulary, stream.text_settings)
        return stream.renumbered(words.vocabulary.words) if self.old else stream, words

    def words(self, seen: Vocabulary, cutting: TextSettings) -> StartingWords:
        min_count, max_vocab = self.settings["min_count"], self.settings["max_vocab"]
        if self.old is None:
            vocabulary = kept_words(seen, min_count, max_vocab, cutting)
            uses, given = vocabulary.counts, self._shared(vocabulary.words)
            rare = RareWords.after(len(vocabulary), seen)
        else:
            wv, own, keys = self.old.wv, self.old.text_settings, self.old.words.keys
            check_no_extra_phrases(seen.words, cutting, own, keys)
            warn_of_other_types(seen.words, keys)
            if cutting.describe() == own.describe():  # but perhaps by another version of the rule
                check_nothing_lost(seen.words, cutting, own, keys, is_strict=False)
            else:
                warn("the corpus was not cut as the model's was, so their words may not match")
            _require_usable(wv)
            old = Vocabulary(wv.index_to_key, self.old.words.require_counts())
            rare = self.old.rare_words
            if self.add_words:
                vocabulary, uses, rare = rare.grow(old, seen, min_count, max_vocab)
            else:
                vocabulary, uses = grown_words(old, seen, False, min_count, max_vocab)
            uses = uses if self.recounts else vocabulary.counts
            given, cutting = (np.arange(len(wv)), wv.vectors), self.old.text_settings
        is_frozen = self._frozen(vocabulary.words, given[0], cutting)
        return StartingWords(vocabulary, uses, cutting, self.old, *given, is_frozen, rare)

    def all_words(self, vocabulary: Vocabulary, cutting: TextSettings) -> StartingWords:
        """For keys that come from no text, so that none is too rare."""
        given = self._shared(vocabulary.words)
        rest = self._frozen(vocabulary.words, given[0], cutting), RareWords()
        return StartingWords(vocabulary, vocabulary.counts, cutting, None, *given, *rest)

    def _shared(self, words: list[Token]) -> tuple[Longs, Floats]:
        if self.vectors is None:
            return np.zeros(0, np.int64), np.zeros((0, 1), np.float32)
        rows = [row for row, word in enumerate(words) if word in self.vectors]
        if not rows:
            raise SettingError(
                f"the vectors to start from have none of the corpus's words, such as {words[:3]}"
            )
        return np.array(rows), finite_vectors(self.vectors, [words[row] for row in rows])

    def _frozen(self, words: list[Token], rows: Longs, cutting: TextSettings) -> Mask | None:
        if not self.freeze:
            return None
        is_frozen = np.zeros(len(words), bool)
        if self.freeze is True:
            is_frozen[rows] = True
        else:
            listed = self.freeze.union(*map(cutting.keep_token, self.freeze))
            is_frozen[rows] = [words[row] in listed for row in rows]
        if not is_frozen.any():
            warn("no word of freeze has a vector to start from, so none is frozen")
        return is_frozen


def _require_usable(vectors: KeyedVectors) -> None:
    suspects = np.flatnonzero(np.isnan(inverse_lengths(vectors.vectors)))
    finite_vectors(vectors, [vectors.index_to_key[row] for row in suspects[:1]])
