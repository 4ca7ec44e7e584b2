"""Linear maps from one space of vectors to another: two languages, or several periods or runs."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.matches import Matches
from fastvec._base.settings import OneOf, Whole, is_several, yes_or_no
from fastvec._base.types import Array, Floats, PathName, Token
from fastvec.errors import SettingError, warn
from fastvec.formats.delimited import Columns
from fastvec.formats.dictionaries import WordPairs, read_dictionary
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index import Ranking
from fastvec.vectors.index.exact import best_rows, unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors, keyed_like, with_keys_of
from fastvec.vectors.keys import KeyIndex, checked_pairs
from fastvec.vectors.matching import match_rows

Pairs: TypeAlias = PathName | Iterable[tuple[Token, Token]] | dict[Any, Any]

METHODS = ("orthogonal", "least-squares")
LOOKUPS = ("csls", "nearest")

_CSLS_NEIGHBOURS = 10
_CSLS_SOURCES = 50_000  # the most frequent; all would cost the product of the two vocabularies
_MOST_SWEEPS, _LEAST_GAIN = 50, 1e-6


@pickled_stably
@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """A linear map from one set of vectors to another, such as from English to German.

    `align` makes one.

    Attributes:
        source: The vectors that are mapped from.
        target: The vectors that are mapped to.
        matrix: The map. A source vector times this matrix is a vector in the target's space.
        n_pairs: How many of the given pairs had vectors on both sides, and so were used.

    Example:
        >>> english = fastvec.KeyedVectors(["cat", "car", "dog"], [[1, 0], [0, 1], [0.8, 0.6]])
        >>> german = fastvec.KeyedVectors(["Katze", "Auto", "Hund"], [[0, 1], [1, 0], [0.6, 0.8]])
        >>> alignment = fastvec.align(english, german, {"cat": "Katze", "car": "Auto"})
        >>> alignment.translate("dog", topn=1)
        [('Hund', ...)]
    """

    source: KeyedVectors
    target: KeyedVectors
    matrix: Floats
    n_pairs: int

    def __repr__(self) -> str:
        sizes = f"{len(self.source):,} keys to {len(self.target):,}"
        return f"<Alignment of {sizes}, from {self.n_pairs:,} pairs>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_inner"}

    @cached_property
    def wv(self) -> KeyedVectors:
        """The source's vectors in the target's space."""
        return with_keys_of(self.source, self.source.vectors @ self.matrix)

    def translate(self, word: Token, topn: int = 10, *, lookup: str = "csls") -> Matches:
        """Find the target's words that best match a word of the source.

        Args:
            word: A key of the source.
            topn: The most words to return.
            lookup: "nearest" ranks by cosine. "csls" (Conneau et al. 2017) doubles the cosine, and
                subtracts each word's mean cosine with its ten nearest on the other side. A word
                that is near to everything then does not win.

        Returns:
            Pairs of a key of the target and its score, best first.

        Raises:
            UnknownKeyError: If the word has no vector.
        """
        topn, query = Whole(0)("topn", topn), inner(self.source).query(word)[np.newaxis]
        return inner(self.target).named(*self._inner.best_rows(query, topn, lookup))[0]

    @cached_property
    def _inner(self) -> "Translator":
        return Translator(self.source, self.target, self.matrix)


@dataclass(frozen=True)
class Translator:
    source: KeyedVectors
    target: KeyedVectors
    matrix: Floats

    def best_rows(self, vectors: Floats, topn: int, lookup: str) -> Ranking:
        queries, targets = vectors @ self.matrix, self.target.vectors
        terms = unit(queries)[:, np.newaxis]
        if OneOf(LOOKUPS)("lookup", lookup) == "nearest":
            return best_rows(targets, terms, topn)
        rows, scores = best_rows(targets, 2 * terms, topn, penalties=self._crowding)
        return rows, scores - _mean_of_nearest(queries, targets)[:, np.newaxis]

    @cached_property
    def _crowding(self) -> Floats:
        sources = self.source.vectors[:_CSLS_SOURCES] @ self.matrix
        return _mean_of_nearest(self.target.vectors, sources)


def _mean_of_nearest(queries: Floats, vectors: Floats) -> Floats:
    rows, cosines = best_rows(vectors, unit(queries)[:, np.newaxis], _CSLS_NEIGHBOURS)
    return np.asarray(np.where(rows >= 0, cosines, 0).mean(axis=1), np.float32)


def align(
    source_wv: KeyedVectors,
    target_wv: KeyedVectors,
    pairs: Pairs | None = None,
    *,
    method: str = "orthogonal",
    norm: bool = True,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> Alignment:
    """Fit a map between two sets of vectors, from pairs of words that mean the same.

    Args:
        source_wv: The vectors to map from.
        target_wv: The vectors to map to.
        pairs: A list or dict of pairs, or a file with one on each line. The source's word comes
            first. By default each word that both sets have is paired with itself, which suits two
            periods of one language.
        method: "orthogonal" only turns the space, so it keeps all cosines. "least-squares"
            (Mikolov, Le and Sutskever 2013) may be any linear map.
        norm: Whether the pairs' vectors are scaled to length one before the map is fitted.
        encoding: The file's encoding.
        delimiter: The character between the file's cells. By default it is found from the file.
        columns: The file's two columns of words, by name or by number from 0.

    Returns:
        An `Alignment`, which can translate words and has the mapped vectors.

    Raises:
        SettingError: If no pair has vectors on both sides, or one of those vectors holds NaN.
        FormatError: If the file's layout is not clear.
    """
    sides = checked_vectors("source_wv", source_wv), checked_vectors("target_wv", target_wv)
    method, norm = OneOf(METHODS)("method", method), yes_or_no("norm", norm)
    if pairs is None:
        pairs = [(word, word) for word in source_wv if word in target_wv.key_to_index]
    listed = as_word_pairs(pairs, encoding, delimiter, columns).words
    rows = np.array([each for each in pair_rows(*sides, listed) if min(each) >= 0], np.int64)
    if len(rows) == 0:
        raise SettingError(
            f"none of the {len(listed):,} pairs of words has vectors on both sides; "
            "a pair's first word is the source's"
        )
    x, y = (wv.vectors[column] for wv, column in zip(sides, rows.T, strict=True))
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise SettingError("some of the pairs' vectors hold NaN")
    _warn_if_too_few(*x.shape)
    x, y = ((unit(each) if norm else each).astype(np.float64) for each in (x, y))
    matrix = _rotation(x, y) if method == "orthogonal" else np.linalg.lstsq(x, y, rcond=None)[0]
    return Alignment(*sides, matrix.astype(np.float32), len(rows))


def _rotation(x: Array, y: Array) -> Array:
    """That which takes x nearest to y. Procrustes: U V', from the SVD of X'Y."""
    left, _, right = np.linalg.svd((x.T @ y).astype(np.float64), full_matrices=False)
    return np.asarray(left @ right, x.dtype)


def align_all(spaces: Iterable[KeyedVectors]) -> list[KeyedVectors]:
    """Turn several sets of vectors so that they agree as well as they can on their shared words.

    This is generalised Procrustes analysis (Gower 1975). Each set is fitted to the mean of the
    others, so none is favoured. All cosines within a set are kept.

    Args:
        spaces: Several `KeyedVectors` of one vector size, such as those of several runs or periods.

    Returns:
        A turned copy of each, with all its keys. They lie on the axes of the first, whose numbers
        do not change.

    Raises:
        SettingError: If the sizes differ, no word is in all the sets, or a shared word's vector
            holds NaN.
    """
    listed = checked_spaces("spaces", spaces)
    if len(sizes := {wv.vector_size for wv in listed}) > 1:
        raise SettingError(f"the spaces must have one vector size, not {sorted(sizes)}")
    if not (words := shared_keys(listed)):
        raise SettingError(f"no word has a vector in all the {len(listed)} spaces")
    if len(listed) > 1:
        _warn_if_too_few(len(words), listed[0].vector_size)
    shared = [unit(finite_vectors(wv, words)) for wv in listed]
    turns = [_rotation(each, shared[0]) for each in shared]
    total = np.sum([each @ turn for each, turn in zip(shared, turns, strict=True)], axis=0)
    for _ in range(_MOST_SWEEPS if len(listed) > 2 else 0):
        before = np.square(total).sum(dtype=np.float64)
        for at, each in enumerate(shared):
            total -= each @ turns[at]
            turns[at] = _rotation(each, total)
            total += each @ turns[at]
        if np.square(total).sum(dtype=np.float64) < before * (1 + _LEAST_GAIN):
            break
    first, *rest = listed
    turned = [wv.vectors @ (turn @ turns[0].T) for wv, turn in zip(rest, turns[1:], strict=True)]
    return list(map(with_keys_of, listed, [first.vectors.copy(), *turned]))


def average(spaces: Iterable[KeyedVectors]) -> KeyedVectors:
    """Average the vectors of several runs, to reduce the noise of any one run.

    The sets are first turned to agree, by `align_all`.

    Args:
        spaces: Several `KeyedVectors` of one vector size.

    Returns:
        Vectors for the words of any of the sets, those of the first set first. A word's vector and
        count are its means over the sets that have it.

    Raises:
        SettingError: If the sizes differ, no word is in all the sets, or a shared word's vector
            holds NaN.
    """
    return mean_of_aligned(align_all(spaces))


def mean_of_aligned(spaces: list[KeyedVectors]) -> KeyedVectors:
    keys = KeyIndex(list(dict.fromkeys(key for wv in spaces for key in wv)))
    sums = np.zeros((len(keys), spaces[0].vector_size), np.float32)
    n_spaces, counts = np.zeros(len(keys), np.float32), np.zeros(len(keys))
    for wv in spaces:
        rows = keys.find_all(wv.index_to_key)
        sums[rows] += wv.vectors
        n_spaces[rows] += 1
        counts[rows] += np.nan if wv.counts is None else wv.counts
    means = None if np.isnan(counts).any() else np.rint(counts / n_spaces).astype(np.int64)
    return keyed_like(spaces[0], keys, sums / n_spaces[:, np.newaxis], means)


def agreement(spaces: list[KeyedVectors], words: list[Token]) -> Floats:
    """For each of several aligned spaces, each word's mean cosine with itself in the others."""
    vectors = np.stack([unit(wv[words]) for wv in spaces])
    others = (vectors.sum(axis=0) - vectors) / (len(spaces) - 1)
    return np.asarray(np.einsum("swk,swk->sw", vectors, others))


def checked_spaces(name: str, spaces: Any) -> list[KeyedVectors]:
    """One space, or several."""
    if isinstance(spaces, Mapping):
        spaces = spaces.values()
    is_one = isinstance(spaces, KeyedVectors) or not is_several(spaces)
    if not (listed := [spaces] if is_one else list(spaces)):
        raise SettingError(f"{name} must hold at least one KeyedVectors")
    return [checked_vectors(name, wv) for wv in listed]


def shared_keys(spaces: list[KeyedVectors]) -> list[Token]:
    """Those with a row in every space, in the order of the first."""
    tables = [wv.key_to_index for wv in spaces[1:]]
    return [key for key in spaces[0] if all(key in table for table in tables)]


def _warn_if_too_few(n_pairs: int, size: int) -> None:
    if n_pairs < size:
        warn(f"{n_pairs} pair(s) with vectors are too few to fix a map of {size} dimensions")


def as_word_pairs(pairs: Any, encoding: str, delimiter: str | None, columns: Columns) -> WordPairs:
    if isinstance(pairs, str | os.PathLike):
        return read_dictionary(pairs, encoding, delimiter, columns)
    return WordPairs([[str(a), str(b)] for a, b in checked_pairs(pairs)], 0)


def pair_rows(
    source: KeyedVectors, target: KeyedVectors, pairs: list[list[str]]
) -> list[tuple[int, int]]:
    """Each pair's row on each side, or -1."""
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    return list(zip(match_rows(source, firsts), match_rows(target, seconds), strict=True))
