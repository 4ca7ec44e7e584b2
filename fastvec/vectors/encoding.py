"""New texts, cut as a model's corpus was, and their words as the model's rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus, read_stream
from fastvec.corpus.sources import BlockReader, Source, as_document
from fastvec.corpus.spool import NO_BUDGET
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.errors import CorpusError
from fastvec.vectors.keys import KeyIndex


def read_source(tokenizer: Tokenizer, source: Corpus | Source, n_threads: int) -> Stream:
    """A `Corpus` is already cut, and is taken as it is."""
    if isinstance(source, Corpus):
        return source._stream
    return read_stream(BlockReader(tokenizer, "utf-8", "strict"), source, NO_BUDGET, n_threads)


def read_texts(tokenizer: Tokenizer, texts: Iterable[Any] | str, n_threads: int) -> Stream:
    """The same, but a string is always a text, never a file's name."""
    if hasattr(texts, "columns") or isinstance(texts, dict) or not isinstance(texts, Iterable):
        raise CorpusError(f"expected a list of texts, not {type(texts).__name__}")
    if not isinstance(texts, Corpus):
        listed = [texts] if isinstance(texts, str) else texts
        texts = (text if isinstance(text, str) else as_document(text) for text in listed)
    return read_source(tokenizer, texts, n_threads)


def find_rows(index: KeyIndex, words: Iterable[Token], missing: int = -1) -> NDArray[np.int64]:
    return np.array([missing if row is None else row for row in map(index.find, words)], np.int64)


def known_rows(index: KeyIndex, stream: Stream) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows of the known words, end to end, and where each document starts and ends."""
    rows = find_rows(index, stream.vocabulary.words)[stream.ids]
    known = np.flatnonzero(rows >= 0)
    return rows[known].astype(np.uint32), np.searchsorted(known, stream.offsets)
