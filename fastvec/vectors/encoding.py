"""New texts, cut as a model's corpus was, and their words as the model's rows."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import compress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.blocks import BlockReader, as_document
from fastvec.corpus.corpus import Corpus, corpus_like, read_stream
from fastvec.corpus.counting import SparseRows, count_terms
from fastvec.corpus.saved import native_name
from fastvec.corpus.sources import Source
from fastvec.corpus.spool import NO_BUDGET
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Text, Texts, Token, Tokenizer
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.search import Floats, inverse_lengths


class WordVectors(Protocol):
    """What `KeyedVectors` shows to the modules that its own methods call."""

    def tokenize(self, text: Text) -> list[Token]: ...
    def __contains__(self, key: object) -> bool: ...
    def __getitem__(self, keys: Iterable[Token]) -> Floats: ...


def read_source(tokenizer: Tokenizer, source: Corpus | Source, n_threads: int) -> Stream:
    """A `Corpus` is already cut. It only gets the phrases, if it has none of its own."""
    if isinstance(source, Corpus) or native_name(source):
        return corpus_like(tokenizer, source, n_threads)._stream
    return read_stream(BlockReader(tokenizer, "utf-8", "strict"), source, NO_BUDGET, n_threads)


def listed_texts(texts: Texts) -> Iterable[Text]:
    """A string is one text, never a file's name."""
    if hasattr(texts, "columns") or isinstance(texts, dict) or not isinstance(texts, Iterable):
        raise CorpusError(f"expected a list of texts, not {type(texts).__name__}")
    listed = [texts] if isinstance(texts, str) else texts
    return (text if isinstance(text, str) else as_document(text) for text in listed)


def read_texts(tokenizer: Tokenizer, texts: Texts, n_threads: int) -> Stream:
    source = texts if isinstance(texts, Corpus) else listed_texts(texts)
    return read_source(tokenizer, source, n_threads)


def find_rows(index: KeyIndex, words: Collection[Token], missing: int = -1) -> NDArray[np.int64]:
    rows = map(index.finder(len(words)), words)
    return np.array([missing if row is None else row for row in rows], np.int64)


def known_rows(index: KeyIndex, stream: Stream) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows of the known words, end to end, and where each document starts and ends."""
    return _renumbered(stream, find_rows(index, stream.vocabulary.words))


def count_known(wv: WordVectors, stream: Stream, n_threads: int) -> tuple[list[Token], SparseRows]:
    """The stream's words that have vectors, and a row of their counts for each document."""
    is_known = np.array([word in wv for word in stream.vocabulary.words], bool)
    words = list(compress(stream.vocabulary.words, is_known))
    ids, offsets = _renumbered(stream, np.where(is_known, np.cumsum(is_known) - 1, -1))
    counts = count_terms(ids, offsets, max(len(words), 1), n_threads)
    return words, replace(counts, n_columns=len(words))


def _renumbered(
    stream: Stream, new_ids: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    ids = new_ids[stream.ids]
    known = np.flatnonzero(ids >= 0)
    return ids[known].astype(np.uint32), np.searchsorted(known, stream.offsets)


def warn_of_empty_texts(offsets: NDArray[np.int64], result: str = "zero vectors") -> None:
    if n_empty := np.count_nonzero(np.diff(offsets) == 0):
        warn(f"{n_empty:,} text(s) have no known word, and get {result}")


def finite_vectors(wv: WordVectors, words: list[Token]) -> Floats:
    vectors = wv[words]
    if len(broken := np.flatnonzero(np.isnan(inverse_lengths(vectors)))):
        raise SettingError(f"the vector of {words[broken[0]]!r} holds NaN or huge numbers")
    return vectors
