"""What a run starts from: nothing, some vectors, or a model that is trained already."""

import copy
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus, as_corpus, corpus_like
from fastvec.corpus.sources import Source
from fastvec.corpus.stream import checksum
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary, frequent_words, grown_words
from fastvec.errors import SettingError, warn
from fastvec.formats.streams import PathName
from fastvec.models.base import CorpusModel
from fastvec.models.vector_model import Fitted
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.keys import plain_key
from fastvec.vectors.loading import load_vectors
from fastvec.vectors.search import Floats, inverse_lengths

Vectors: TypeAlias = KeyedVectors | PathName | None
Freeze: TypeAlias = bool | Iterable[Token]


@dataclass(frozen=True)
class Words:
    """A run's words, and what is known of them before it."""

    vocabulary: Vocabulary
    uses: NDArray[np.int64]  # their counts in this run's text
    tokenizer: Tokenizer
    old: Fitted | None  # whose words come first
    given_rows: NDArray[np.int64]
    given_vectors: Floats
    is_frozen: NDArray[np.bool_] | None

    def __len__(self) -> int:
        return len(self.vocabulary)

    def least_sizes(self) -> dict[str, int]:
        """Of the settings that what the run starts from has fixed."""
        sizes = {"vector_size": self.given_vectors.shape[1]}
        if self.old:
            sizes |= {"max_vocab": len(self.old.wv), "bucket": self.old.settings.get("bucket", 0)}
        return sizes

    def keyed(self, vectors: Floats) -> KeyedVectors:
        return KeyedVectors._of_words(self.vocabulary, vectors, self.tokenizer)


@dataclass(frozen=True)
class Start:
    vectors: KeyedVectors | None = None
    freeze: bool | frozenset[Token] = False
    old: Fitted | None = None
    add_words: bool = True
    recounts: bool = True  # whether subsampling and noise follow the new text, or the model

    @classmethod
    def checked(cls, vectors: Vectors, freeze: Freeze, vector_size: int, **rest: Any) -> Self:
        if isinstance(freeze, str | bytes) or not isinstance(freeze, bool | Iterable):
            raise SettingError(f"freeze must be True, False or a list of words, not {freeze!r:.50}")
        keys = freeze if isinstance(freeze, bool) else frozenset(map(plain_key, freeze))
        if vectors is None:
            if keys:
                raise SettingError("freeze needs vectors to start from")
            return cls()
        is_path = isinstance(vectors, str | os.PathLike)
        wv = checked_vectors("vectors", load_vectors(vectors) if is_path else vectors)  # type: ignore[arg-type]
        if wv.vector_size != vector_size:
            raise SettingError(
                f"the vectors to start from have {wv.vector_size} numbers, "
                f"so vector_size must be {wv.vector_size}, not {vector_size}"
            )
        return cls(wv, keys, **rest)

    @property
    def tokenizer(self) -> Tokenizer | None:
        return self.old.wv._tokenizer if self.old else None

    def fingerprint(self, of_task: int) -> int:
        """A resumed run takes all its weights from the checkpoint, and would ignore others."""
        if self.vectors is None:
            return of_task
        keys = repr(self.vectors.index_to_key).encode()
        return checksum(zlib.crc32(keys, of_task), self.vectors.vectors)

    def read(self, source: Corpus | Source, model: CorpusModel[Any]) -> tuple[Corpus, Words]:
        """The corpus's ids are the words' rows."""
        if self.tokenizer is None:
            corpus = as_corpus(source, model.workers)
        else:
            corpus = copy.copy(corpus_like(self.tokenizer, source, model.workers))
        words = self.words(corpus.vocabulary, corpus._tokenizer, model.min_count, model.max_vocab)
        if self.old:
            corpus._stream = corpus._stream.renumbered(words.vocabulary.words, corpus._budget)
        return corpus, words

    def words(
        self, seen: Vocabulary, tokenizer: Tokenizer, min_count: int, max_vocab: int | None
    ) -> Words:
        if self.old is None:
            vocabulary = frequent_words(seen, min_count, max_vocab)
            uses, given = vocabulary.counts, self._shared(vocabulary.words)
        else:
            wv = self.old.wv
            if tokenizer.describe() != wv._tokenizer.describe():
                warn("the corpus was not cut as the model's was, so their words may not match")
            suspects = np.flatnonzero(np.isnan(inverse_lengths(wv.vectors)))
            finite_vectors(wv, [wv.index_to_key[row] for row in suspects[:1]])
            old = Vocabulary(wv.index_to_key, wv._require_counts())
            vocabulary, uses = grown_words(old, seen, self.add_words, min_count, max_vocab)
            uses = uses if self.recounts else vocabulary.counts
            given, tokenizer = (np.arange(len(wv)), wv.vectors), wv._tokenizer
        is_frozen = self._frozen(vocabulary.words, given[0], tokenizer)
        return Words(vocabulary, uses, tokenizer, self.old, *given, is_frozen)

    def _shared(self, words: list[Token]) -> tuple[NDArray[np.int64], Floats]:
        if self.vectors is None:
            return np.zeros(0, np.int64), np.zeros((0, 1), np.float32)
        rows = [row for row, word in enumerate(words) if word in self.vectors]
        if not rows:
            raise SettingError(
                f"the vectors to start from have none of the corpus's words, such as {words[:3]}"
            )
        return np.array(rows), finite_vectors(self.vectors, [words[row] for row in rows])

    def _frozen(
        self, words: list[Token], rows: NDArray[np.int64], tokenizer: Tokenizer
    ) -> NDArray[np.bool_] | None:
        if not self.freeze:
            return None
        is_frozen = np.zeros(len(words), bool)
        if self.freeze is True:
            is_frozen[rows] = True
        else:
            listed = self.freeze.union(*map(tokenizer.keep_token, self.freeze))
            is_frozen[rows] = [words[row] in listed for row in rows]
        if not is_frozen.any():
            warn("no word of freeze has a vector to start from, so none is frozen")
        return is_frozen
