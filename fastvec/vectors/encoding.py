"""New texts, cut as a model's corpus was, and their words as the model's rows."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any, Protocol

import numpy as np

from fastvec._base.types import Floats, Ids, Longs, Text, Texts, Token
from fastvec.counts.counting import SparseRows, count_terms
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.text.agreement import but_for_corrections, check_no_extra_phrases, check_nothing_lost
from fastvec.text.blocks import BlockReader, as_document
from fastvec.text.corpus import Corpus, Source, stream_of
from fastvec.text.reader import read_stream
from fastvec.text.settings import TextSettings
from fastvec.text.sources import native_name
from fastvec.text.spool import NO_BUDGET
from fastvec.text.stream import Stream
from fastvec.vectors.index.exact import inverse_lengths
from fastvec.vectors.keys import KeyIndex

_LONGEST_ALONE = 2000  # characters or tokens


class WordVectors(Protocol):
    """What `KeyedVectors` shows to the modules that its own methods call."""

    def tokenize(self, text: Text) -> list[Token]: ...
    def __contains__(self, key: object) -> bool: ...
    def __getitem__(self, keys: Iterable[Token]) -> Floats: ...


def read_source(
    settings: TextSettings,
    source: Source,
    n_threads: int,
    keys: KeyIndex | None = None,
    is_strict: bool = False,
    takes_cleaned: bool = False,
) -> Stream:
    """As `stream_of` does, but raw text stays in memory and is not logged.

    A `Corpus` must not have lost the model's `keys`. But a set of vectors often comes with no
    settings, so it `takes_cleaned` text. A language model `is_strict`, since it scores every token.
    """
    if not isinstance(source, Corpus) and not native_name(source):
        return read_stream(BlockReader(settings, "utf-8", "strict"), source, NO_BUDGET, n_threads)
    stream = stream_of(source, n_threads, settings, not is_strict, keys)
    if keys is not None:
        words, given = stream.vocabulary.words, stream.text_settings
        given = but_for_corrections(settings, given) if takes_cleaned else given
        check_no_extra_phrases(words, given, settings, keys)
        check_nothing_lost(words, given, settings, keys, is_strict)
    return stream


def listed_texts(texts: Texts) -> Iterable[Text]:
    """A string is one text, never a file's name."""
    if hasattr(texts, "columns") or isinstance(texts, dict) or not isinstance(texts, Iterable):
        raise CorpusError(f"expected a list of texts, not {type(texts).__name__}")
    listed = [texts] if isinstance(texts, str) else texts
    return (text if isinstance(text, str) else as_document(text) for text in listed)


def only_text(texts: Texts) -> Text | None:
    """The text, if there is plainly just one, and it is too short to repay a stream."""
    text: Any = texts[0] if isinstance(texts, list) and len(texts) == 1 else texts
    is_plain = isinstance(text, str) or (text is not texts and isinstance(text, list))
    return text if is_plain and len(text) < _LONGEST_ALONE else None


def read_texts(
    settings: TextSettings,
    texts: Texts,
    n_threads: int,
    keys: KeyIndex | None = None,
    is_strict: bool = False,
    takes_cleaned: bool = False,
) -> Stream:
    source = texts if isinstance(texts, Corpus) else listed_texts(texts)
    return read_source(settings, source, n_threads, keys, is_strict, takes_cleaned)


def known_rows(index: KeyIndex, stream: Stream) -> tuple[Ids, Longs]:
    """The rows of the known words, end to end, and where each document starts and ends."""
    return _renumbered(stream, index.find_all(stream.vocabulary.words))


def count_known(wv: WordVectors, stream: Stream, n_threads: int) -> tuple[list[Token], SparseRows]:
    """The stream's words that have vectors, and a row of their counts for each document."""
    is_known = np.array([word in wv for word in stream.vocabulary.words], bool)
    words = list(compress(stream.vocabulary.words, is_known))
    ids, offsets = _renumbered(stream, np.where(is_known, np.cumsum(is_known) - 1, -1))
    counts = count_terms(ids, offsets, max(len(words), 1), n_threads)
    return words, replace(counts, n_columns=len(words))


def count_rows(rows: Ids, starts: Longs, n_threads: int) -> tuple[list[int], SparseRows]:
    """The distinct rows of some texts, and their counts in each."""
    used, ids = np.unique(rows, return_inverse=True)
    counts = count_terms(ids.astype(np.uint32), starts, max(len(used), 1), n_threads)
    return used.tolist(), replace(counts, n_columns=len(used))


def _renumbered(stream: Stream, new_ids: Longs) -> tuple[Ids, Longs]:
    ids = new_ids[stream.ids]
    known = np.flatnonzero(ids >= 0)
    return ids[known].astype(np.uint32), np.searchsorted(known, stream.offsets)


def warn_of_empty_texts(offsets: Longs, result: str = "zero vectors") -> None:
    if n_empty := np.count_nonzero(np.diff(offsets) == 0):
        warn(f"{n_empty:,} text(s) have no known word, and get {result}")


def finite_vectors(wv: WordVectors, words: list[Token]) -> Floats:
    vectors = wv[words]
    if math.isfinite(np.vdot(vectors, vectors)):  # and so are all their lengths
        return vectors
    if len(broken := np.flatnonzero(np.isnan(inverse_lengths(vectors)))):
        raise SettingError(f"the vector of {words[broken[0]]!r} holds NaN or huge numbers")
    return vectors
