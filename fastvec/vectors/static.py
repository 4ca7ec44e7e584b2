"""The vectors of texts by a static sentence model, as its own library makes them."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import Any, cast

import numpy as np

from fastvec._base.threads import in_order, run_bounds
from fastvec._base.types import Floats, Ids, Longs, Text, Texts, Token
from fastvec._text import NO_ROW, PieceRows, RowMeans, WordPieces
from fastvec.formats.static_models import Pooling
from fastvec.text.corpus import Corpus
from fastvec.text.settings import TextSettings
from fastvec.text.subwords import SubwordRule
from fastvec.text.word_pieces import BertRule, wordwise_definition
from fastvec.vectors.encoding import listed_texts, read_texts
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.dense import Dense

_ROW_BYTES = 4
_LEFT_OUT = np.uint32(NO_ROW).tobytes()
_MOST_REMEMBERED_BYTES = 1 << 26
_TOKENS_A_CALL = 1 << 16


class _PackedRows(dict[Token, bytes]):
    """Each token's row as the bytes of a uint32. One that is left out still takes a place."""

    def __init__(self, keys: KeyIndex, unknown: str | None) -> None:
        super().__init__({} if unknown is None else {unknown: _LEFT_OUT})
        self._keys = keys

    def __missing__(self, token: Token) -> bytes:
        if (row := self._keys.rows.get(token)) is None:
            return _LEFT_OUT
        self[token] = packed = row.to_bytes(_ROW_BYTES, sys.byteorder)
        return packed

    def of(self, tokens: Iterable[Token]) -> bytes:
        return b"".join(map(self.__getitem__, tokens))


class StaticEncoder:
    """The subword library takes longer than all the rest. So where it would cut each word by
    itself anyway, it is asked only for words that were not seen before."""

    def __init__(
        self, keys: KeyIndex, storage: Storage, settings: TextSettings, pooling: Pooling
    ) -> None:
        self._keys, self._storage, self._settings, self._pooling = keys, storage, settings, pooling
        self.normalizes = pooling.normalize
        self._packed = _PackedRows(keys, pooling.unknown)
        limit = pooling.max_tokens and pooling.max_tokens * _ROW_BYTES
        self._kept = slice(-limit, None) if limit and pooling.keeps_last else slice(limit)
        rule, matrix = settings.tokenizer, storage.in_place()
        self._is_plain = isinstance(rule, SubwordRule) and settings.cuts_like(TextSettings(rule))
        self._cut_word = self._word_cutter() if self._is_plain else None
        self._pieces = self._cut_word and PieceRows(self._cut_word)
        self._means = None
        if isinstance(matrix, np.ndarray):
            self._means = RowMeans(matrix.view(np.uint8), pooling.normalize)

    def __reduce__(self) -> tuple[Any, ...]:
        """For copies, which start with no memory of words."""
        return type(self), (self._keys, self._storage, self._settings, self._pooling)

    def _word_cutter(self) -> Callable[[str], bytes] | None:
        packed, rule = self._packed, cast(SubwordRule, self._settings.tokenizer)
        if (parts := wordwise_definition(rule)) is None:
            return None

        def by_library(word: str) -> bytes:
            return packed.of(rule.split(word, lowercase=False))

        if (bert := BertRule.of(parts)) is None:
            return by_library
        return WordPieces(bert, packed.__getitem__, by_library).cut

    def quick_mean(self, texts: Any) -> Floats | None:
        """Of just one text. None leaves anything else, and warnings and errors, to the long way."""
        text = texts[0] if type(texts) is list and len(texts) == 1 else texts
        if type(text) is str and self._means is not None:
            return self._means.mean(self._rows_of(text))
        return None

    def _shortened(self, text: str) -> str:
        return f"{self._pooling.prompt}{text}"[: self._pooling.max_characters]

    def _rows_of(self, text: Text) -> bytes:
        if isinstance(text, str):
            text = self._shortened(text)
            if (pieces := self._pieces) is not None and (rows := pieces.rows(text)) is not None:
                if pieces.n_bytes > _MOST_REMEMBERED_BYTES and self._cut_word:
                    self._pieces = PieceRows(self._cut_word)
                return rows[self._kept]
        return self._packed.of(self._settings.tokenize(text))[self._kept]

    def _rows_of_each(self, texts: Iterable[Text], n_threads: int) -> Iterator[bytes]:
        if self._pieces is not None or not self._is_plain:
            return map(self._rows_of, texts)
        return chain.from_iterable(
            self._rows_by_library(run, n_threads) if is_raw else map(self._rows_of, run)
            for is_raw, run in groupby(texts, lambda text: isinstance(text, str))
        )

    def _rows_by_library(self, texts: Iterable[Any], n_threads: int) -> Iterator[bytes]:
        cut = self._settings.tokenizer.split_all(map(self._shortened, texts), False, n_threads)
        return (self._packed.of(tokens)[self._kept] for tokens in cut)

    def _rows_of_corpus(self, corpus: Corpus, n_threads: int) -> Iterator[bytes]:
        """Its texts are already cut, so they are truncated only by tokens."""
        stream = read_texts(self._settings, corpus, n_threads, self._keys, takes_cleaned=True)
        rows = np.frombuffer(self._packed.of(stream.vocabulary.words), np.uint32)
        for number in range(stream.n_documents):
            yield rows[stream.document(number)].tobytes()[self._kept]

    def rows(self, texts: Texts, n_threads: int) -> tuple[Ids, Longs]:
        """The rows that the means are of, end to end, and where each text's start and end."""
        if isinstance(texts, Corpus):
            each = list(self._rows_of_corpus(texts, n_threads))
        else:
            each = list(self._rows_of_each(listed_texts(texts), n_threads))
        starts = np.cumsum([0, *map(len, each)]) // _ROW_BYTES
        rows = np.frombuffer(b"".join(each), np.uint32)
        is_left_out = rows == NO_ROW
        return rows[~is_left_out], starts - np.flatnonzero(is_left_out).searchsorted(starts)

    def means(self, rows: Ids, starts: Longs, n_threads: int) -> Floats:
        storage = self._storage
        assert isinstance(storage, Dense)

        def of_run(bounds: Longs) -> Floats:
            return storage.means(bounds - bounds[0], rows[bounds[0] : bounds[-1]])

        means, done = np.empty((len(starts) - 1, storage.vector_size), np.float32), 0
        for part in in_order(of_run, run_bounds(starts, _TOKENS_A_CALL), n_threads):
            means[done : (done := done + len(part))] = part
        return means
