"""Vectors made of character n-grams, which any word has, seen or not."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from fastvec._text import mean_rows, subword_rows
from fastvec.corpus.tokenizer import Splitter, Token, Tokenizer
from fastvec.errors import warn
from fastvec.formats.fasttext import FastTextFile
from fastvec.formats.native import NativeFile, blaming
from fastvec.formats.output import VECTOR_FORMATS, output_format
from fastvec.formats.streams import PathName, check_codec, path_name
from fastvec.settings import Whole
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex, encode_key, is_several
from fastvec.vectors.search import Doubles, Floats

_WORDS_A_CALL = 1 << 16


@dataclass(frozen=True)
class RowLists:
    """Item k has rows[starts[k] : starts[k + 1]] of a matrix of `n_rows`."""

    starts: NDArray[np.int64]
    rows: NDArray[np.uint32]
    n_rows: int

    def spread(self, values: Doubles) -> Doubles:
        """For each row, the sum of the values of the items that have it."""
        return np.asarray(
            np.bincount(self.rows, values.repeat(np.diff(self.starts)), self.n_rows), float
        )


def set_means(parts: Floats, lists: RowLists, words: NDArray[np.int64], means: Floats) -> None:
    """Move some words' own rows, which no other word has, until their lists have these means.

    The rows of `parts` may be padded.
    """
    width, n_parts = means.shape[1], np.diff(lists.starts).astype(np.float32)[words, np.newaxis]
    now = mean_rows(parts.view(np.uint8), lists.starts, lists.rows)[words, :width]
    moved = parts[words, :width] + n_parts * (means - now)
    parts[words, :width] = np.where(n_parts == 1, means, moved)  # with no rounding, if it can be


@dataclass(frozen=True)
class Ngrams:
    """How words are cut. The matrix has a row for each known word, and then the buckets."""

    min_n: int
    max_n: int
    bucket: int
    encoding: str = "utf-8"  # of the bytes that are hashed
    uncut: str | None = "</s>"  # fastText gives this word no n-grams, except in its oldest files

    def rows(self, words: Sequence[Token], own_rows: Iterable[int], n_known: int) -> RowLists:
        """Each word's own row, unless that is -1, and then its n-grams' rows."""
        spellings = [
            b"<%b>" % encode_key(word, self.encoding)
            if isinstance(word, str) and word != self.uncut
            else b""
            for word in words
        ]
        own = np.fromiter(own_rows, np.int64)
        lists = subword_rows(spellings, own, self.min_n, self.max_n, n_known, self.bucket)
        return RowLists(*lists, n_known + self.bucket)


class SubwordVectors(KeyedVectors):
    """A word's vector is the mean of its own row, if it has one, and its n-grams' rows."""

    _is_size_fixed = True
    _ngrams: Ngrams
    _parts: Floats

    @classmethod
    def _of_parts(
        cls,
        index: KeyIndex,
        parts: Floats,
        ngrams: Ngrams,
        counts: NDArray[np.int64] | None,
        tokenizer: Tokenizer,
    ) -> Self:
        self = cls.__new__(cls)
        self._index, self._tokenizer, self._counts = index, tokenizer, counts
        self._parts, self._ngrams = parts, ngrams
        return self

    @classmethod
    def _from_fasttext(cls, file: FastTextFile, encoding: str, splitter: Splitter | None) -> Self:
        index = KeyIndex([word.decode(encoding, "surrogateescape") for word in file.words])
        ngrams = Ngrams(file.arguments.minn, file.arguments.maxn, file.arguments.bucket, encoding)
        if file.version == 0:
            ngrams = replace(ngrams, uncut=None)
        tokenizer = Tokenizer(splitter or "whitespace")
        return cls._of_parts(index, file.input_rows, ngrams, file.counts, tokenizer)

    @cached_property
    def _vectors(self) -> Floats:  # type: ignore[override]
        """Composed when first needed, so that a few look-ups in a large file read little of it."""
        return self._compose_known()

    def _compose_known(self) -> Floats:
        vectors = np.empty((len(self), self.vector_size), np.float32)
        for start in range(0, len(self), _WORDS_A_CALL):
            some = slice(start, start + _WORDS_A_CALL)
            vectors[some] = self._compose(self.index_to_key[some], range(len(self))[some])
        return vectors

    def _compose(self, words: Sequence[Token], own_rows: Iterable[int]) -> Floats:
        lists = self._ngrams.rows(words, own_rows, len(self))
        return mean_rows(self._parts.view(np.uint8), lists.starts, lists.rows)

    def _fold_in_edits(self) -> None:
        """Make the parts agree with `vectors`, for a format that holds only the parts."""
        if self._is_composed:
            lists = self._ngrams.rows(self.index_to_key, range(len(self)), len(self))
            set_means(self._parts, lists, np.arange(len(self)), self._vectors)

    @property
    def _is_composed(self) -> bool:
        return "_vectors" in vars(self)

    def save(self, path: PathName, *, header: bool = True, dtype: str = "float32") -> None:
        # In fastText's own usage, a .vec holds words alone but a .bin holds the n-grams too.
        if output_format(path_name(path), VECTOR_FORMATS, default="native") == "binary":
            warn(f"{path} will be in word2vec's format, without the n-grams; a .fv file keeps them")
        super().save(path, header=header, dtype=dtype)

    @property
    def vector_size(self) -> int:
        return int(self._parts.shape[1])

    def __contains__(self, key: object) -> bool:
        """Whether there is a vector for it. `key_to_index` tells whether it was in the corpus."""
        if super().__contains__(key):
            return True
        return isinstance(key, str) and len(self._ngrams.rows([key], [-1], len(self)).rows) > 0

    def __getitem__(self, keys: Token | Iterable[Token]) -> Floats:
        if is_several(keys):
            return np.array([self[key] for key in keys], np.float32).reshape(-1, self.vector_size)
        row = self._find(keys)
        if keys not in self or (row is not None and self._is_composed):
            return super().__getitem__(keys)
        vector: Floats = self._compose([cast(Token, keys)], [-1 if row is None else row])[0]
        vector.flags.writeable = False
        return vector

    def _description(self) -> dict[str, Any]:
        return super()._description() | {"ngrams": asdict(self._ngrams)}

    def _tensors(self) -> dict[str, NDArray[Any]]:
        return super()._tensors() | {"subword_rows": self._parts}

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        plain = KeyedVectors._from_native(file, splitter)
        with blaming(file.name):
            ngrams = Ngrams(**file.description["ngrams"])
            for name in ("min_n", "max_n", "bucket"):
                Whole(0, 2**31 - 1)(name, getattr(ngrams, name))
            check_codec(ngrams.encoding)
        shape = len(plain) + ngrams.bucket, plain.vector_size
        parts = file.tensor("subword_rows", np.float32, *shape)
        self = cls._of_parts(plain._index, parts, ngrams, plain.counts, plain._tokenizer)
        self.vectors = plain.vectors
        return self
