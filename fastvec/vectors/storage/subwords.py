"""Vectors made of character n-grams, which any word has, seen or not."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from fastvec._base.settings import Whole
from fastvec._base.threads import slices
from fastvec._base.types import Doubles, Floats, Ids, Longs, Tensors, Token
from fastvec._text import mean_rows, subword_rows
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.formats.streams import check_codec
from fastvec.vectors.keys import KeyIndex, encode_key, stored_key
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.codes import Codes
from fastvec.vectors.storage.dense import Dense

_WORDS_A_CALL = 1 << 16


@dataclass(frozen=True)
class RowLists:
    """Item k has rows[starts[k] : starts[k + 1]] of a matrix of `n_rows`."""

    starts: Longs
    rows: Ids
    n_rows: int

    def spread(self, values: Doubles) -> Doubles:
        """For each row, the sum of the values of the items that have it."""
        weights = values.repeat(np.diff(self.starts))
        return np.asarray(np.bincount(self.rows, weights, self.n_rows), float)


def set_means(parts: Floats, lists: RowLists, words: Longs, means: Floats) -> None:
    """Move some words' own rows, which no other word has, until their lists have these means.

    The rows of `parts` may be padded.
    """
    width, n_parts = means.shape[1], np.diff(lists.starts).astype(np.float32)[words, np.newaxis]
    now = mean_rows(parts.view(np.uint8), lists.starts, lists.rows)[words, :width]
    moved = parts[words, :width] + n_parts * (means - now)
    parts[words, :width] = np.where(n_parts == 1, means, moved)  # with no rounding, if it can be


@dataclass(frozen=True)
class NgramHashing:
    """How words are cut. The matrix has a row for each known word, and then the buckets."""

    min_n: int
    max_n: int
    bucket: int
    encoding: str = "utf-8"  # of the bytes that are hashed
    uncut: str | None = "</s>"  # fastText gives this word no n-grams, except in its oldest files

    def rows(self, words: Sequence[Token], own_rows: Iterable[int], n_known: int) -> RowLists:
        """Each word's own row, unless that is -1, and then its n-grams' rows."""
        spellings = list(map(self._spelling, words))
        own = np.fromiter(own_rows, np.int64)
        lists = subword_rows(spellings, own, self.min_n, self.max_n, n_known, self.bucket)
        return RowLists(*lists, n_known + self.bucket)

    def has_ngrams(self, word: str) -> bool:
        if not word.isascii() or self.encoding != "utf-8" or not word:  # only the bytes can tell
            return len(self.rows([word], [-1], 0).rows) > 0
        fits = 0 < self.max_n >= self.min_n <= len(word) + 2
        return fits and self.bucket > 0 and word != self.uncut

    def _spelling(self, word: Token) -> bytes:
        if not isinstance(word, str) or word == self.uncut:
            return b""
        try:
            return b"<%b>" % encode_key(word, self.encoding)
        except FormatError:  # half of a cut emoji, or a letter that the encoding lacks
            return b"<%b>" % stored_key(word)[0]


class Subwords(Storage):
    """A word's vector is the mean of its own row of `parts`, if it has one, and its n-grams' rows.

    The known words are composed only when all are needed, or once that would pay for itself, so a
    few look-ups read little of a file.
    """

    reads_spelling = True

    def __init__(
        self, keys: KeyIndex, parts: Dense, hashing: NgramHashing, composed: Dense | None = None
    ) -> None:
        self._keys, self.parts, self.hashing, self._composed = keys, parts, hashing, composed
        self.vector_size, self._look_ups_left = parts.vector_size, len(keys) // 4

    @classmethod
    def read(cls, file: NativeFile, keys: KeyIndex, composed: Dense) -> Self:
        with as_damage_to(file.name):
            hashing = NgramHashing(**file.description["ngrams"])
            for name in ("min_n", "max_n", "bucket"):
                Whole(0, 2**31 - 1)(name, getattr(hashing, name))
            check_codec(hashing.encoding)
        shape = len(keys) + hashing.bucket, composed.vector_size
        return cls(keys, Dense.read(file, "subword_rows", *shape), hashing, composed)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        if self._composed is not None:
            return self._composed[rows]
        if self._look_ups_left <= 0 or isinstance(rows, slice | np.ndarray):
            return self._all()[rows]
        self._look_ups_left -= 1
        listed = rows if isinstance(rows, list) else [rows]
        vectors = self._means(list(map(self._keys.key, listed)), listed)
        return vectors if listed is rows else vectors[0]

    def in_place(self) -> Floats | Codes | None:
        return self._all().in_place()

    def whole(self) -> Floats:
        return self._all().whole()

    def version(self) -> object:
        return self._all().version()

    def holding(self, vectors: Floats) -> Storage:
        return Subwords(self._keys, self.parts, self.hashing, Dense(vectors))

    def tensors(self) -> Tensors:
        return self._all().tensors() | self.parts.tensors("subword_rows")

    def describe(self) -> dict[str, Any]:
        return {"ngrams": asdict(self.hashing)}

    def can_compose(self, key: object) -> bool:
        return isinstance(key, str) and self.hashing.has_ngrams(key)

    def compose(self, key: Token) -> Floats:
        vector: Floats = self._means([key], [-1])[0]
        return vector

    def fold_in_edits(self) -> None:
        """Make the parts agree with the words' vectors, for a format that holds only the parts."""
        if self._composed is not None:
            lists = self.hashing.rows(self._keys.keys, range(len(self)), len(self))
            set_means(self.parts.whole(), lists, np.arange(len(self)), self.whole())

    def _all(self) -> Dense:
        if self._composed is None:
            vectors = np.empty((len(self), self.vector_size), np.float32)
            for some in slices(len(self), _WORDS_A_CALL):
                vectors[some] = self._means(self._keys.keys[some], range(len(self))[some])
            self._composed = Dense(vectors)
        return self._composed

    def _means(self, words: Sequence[Token], own_rows: Iterable[int]) -> Floats:
        lists = self.hashing.rows(words, own_rows, len(self))
        return self.parts.means(lists.starts, lists.rows)
