"""Exact cosine search, a block of rows at a time.

Lengths are measured afresh while each block is in the cache, so edited vectors are never stale.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.threads import for_each, share_out, slices
from fastvec._base.types import Floats, Longs
from fastvec._core import code_cosines, row_cosines, scaled_products
from fastvec._ranking import offer_scores, scale_to_unit, top_scores
from fastvec.vectors.index import Candidates, Excluded, Index, Ranking
from fastvec.vectors.storage.codes import Codes

Combine = Callable[[Floats], Floats]

_FLOAT32 = np.dtype(np.float32)
_ROW_BLOCK = 2048  # of rows that are copied or transposed
_FLOATS_A_BLOCK = 1 << 21  # of rows that are read where they lie; also what repays a thread
_QUERY_BLOCK = 512
_SCORES_A_BLOCK = 1 << 18
_FEWEST_FOR_PANELS = 32  # queries; that kernel transposes the rows, which fewer do not repay


def inverse_lengths(rows: Floats) -> Floats:
    """Zero for a row of zeros, so that its cosine with anything is zero. NaN for a broken row."""
    lengths: Floats = np.asarray(np.sqrt(np.einsum("...i,...i->...", rows, rows)))
    lengths[np.isinf(lengths)] = np.nan
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths != 0)


def unit(rows: Floats) -> Floats:
    if rows.ndim == 1 and rows.dtype == _FLOAT32:
        scale_to_unit(vector := rows.copy())
        return vector
    return rows * inverse_lengths(rows)[..., np.newaxis]


def cosmul(n_positive: int) -> Combine:
    """3CosMul (Levy and Goldberg 2014), for queries whose positive terms come first."""

    def combine(cosines: Floats) -> Floats:
        shifted = (1 + cosines) / 2
        wanted = shifted[:, :n_positive].prod(axis=1)
        unwanted = shifted[:, n_positive:].prod(axis=1)
        return np.asarray(wanted / (unwanted + 1e-6), np.float32)

    return combine


class ExactIndex(Index):
    def search(self, among: Candidates, queries: Floats, topn: int, excluded: Excluded) -> Ranking:
        if isinstance(among.rows, range):
            return best_rows(among, queries[:, np.newaxis], topn, excluded)
        barred = [_places(among.rows, each) for each in excluded]
        found, scores = best_rows(among, queries[:, np.newaxis], topn, barred)
        return np.where(found < 0, -1, among.rows[found]), scores


def _places(rising: Longs, rows: Iterable[int]) -> list[int]:
    places = ((bisect_left(rising.data, row), row) for row in rows)
    return [place for place, row in places if place < len(rising) and rising[place] == row]


class _Scorer:
    """The scores of some queries against any block of the rows.

    `queries` has shape (queries, terms, size). `combine` turns the dot products of the terms with
    unit rows into one score; without it there is one term.
    """

    def __init__(
        self, vectors: Floats | Candidates, queries: Floats, combine: Combine | None
    ) -> None:
        self._vectors, self._combine, self._isa = vectors, combine, instruction_set()
        self._n_queries, n_terms, size = queries.shape
        n_terms *= self._n_queries
        self._terms = np.ascontiguousarray(queries.reshape(n_terms, size), _FLOAT32)
        self._matrix: Floats | Codes | None = None
        self._picks: Longs | None = None
        if n_terms < _FEWEST_FOR_PANELS:
            self._matrix, self._picks = (
                vectors.in_place() if isinstance(vectors, Candidates) else (vectors, None)
            )
        most = _ROW_BLOCK if self._matrix is None else _FLOATS_A_BLOCK // size + 1
        self.block_size = min(most, _SCORES_A_BLOCK // n_terms + 1)
        self.n_rows = len(vectors)

    def blocks(self) -> list[slice]:
        return slices(self.n_rows, self.block_size)

    def n_threads(self) -> int:
        repaid = self.n_rows * self._terms.shape[1] // _FLOATS_A_BLOCK
        return min(repaid, thread_count(None)) if repaid > 1 else 1

    def __call__(self, some: slice) -> Floats:
        terms, matrix = self._terms, self._matrix
        if isinstance(matrix, Codes):
            picks = None if self._picks is None else self._picks[some]
            codes = matrix.codes[some] if picks is None else matrix.codes
            cosines = code_cosines(terms, codes, matrix.offsets, picks, self._isa)
        elif matrix is not None and self._picks is not None:
            cosines = row_cosines(terms, matrix, self._picks[some], self._isa)
        elif len(terms) < _FEWEST_FOR_PANELS:
            rows = (self._vectors if matrix is None else matrix)[some]
            cosines = row_cosines(terms, np.ascontiguousarray(rows), None, self._isa)
        else:
            rows = self._vectors[some]
            cosines = scaled_products(terms, rows, inverse_lengths(rows), self._isa)
        if self._combine is None:
            return cosines
        return self._combine(cosines.reshape(self._n_queries, -1, cosines.shape[1]))


def all_scores(
    vectors: Floats | Candidates, query: Floats, combine: Combine | None = None
) -> Floats:
    """Of one query."""
    scorer = _Scorer(vectors, query, combine)
    if 0 < scorer.n_rows <= scorer.block_size:
        only: Floats = scorer(slice(scorer.n_rows))[0]
        return only
    scores = np.empty(scorer.n_rows, np.float32)

    def fill(blocks: Iterator[slice]) -> None:
        for some in blocks:
            scores[some] = scorer(some)

    share_out(fill, scorer.blocks(), scorer.n_threads())
    return scores


def best_rows(
    vectors: Floats | Candidates,
    queries: Floats,
    topn: int,
    excluded: Excluded = (),
    combine: Combine | None = None,
    penalties: Floats | None = None,
) -> Ranking:
    """Each query's best rows and their scores, best first. Row -1 pads where there are too few.

    `penalties` lowers each row's scores.
    """
    topn = min(topn, n_rows := len(vectors))
    if len(queries) != 1 or n_rows > _SCORES_A_BLOCK or penalties is not None:
        return _best_by_blocks(vectors, queries, topn, excluded, combine, penalties)
    scores = all_scores(vectors, queries, combine)
    for row in excluded[0] if excluded else ():
        if 0 <= row < n_rows:
            scores[row] = -np.inf
    return top_scores(scores, topn)


def _best_by_blocks(
    vectors: Floats | Candidates,
    queries: Floats,
    topn: int,
    excluded: Excluded,
    combine: Combine | None,
    penalties: Floats | None,
) -> Ranking:
    """In bounded memory. Threads share groups of queries, or one group's rows."""

    def rank_group(some: slice, may_share: bool) -> Ranking:
        scorer = _Scorer(vectors, queries[some], combine)
        barred = sorted([(row, at) for at, each in enumerate(excluded[some]) for row in each])

        def rank(blocks: Iterator[slice]) -> Ranking:
            rows, scores = empty_ranking(some.stop - some.start, topn)
            for block in blocks:
                offered, first = scorer(block), block.start
                if penalties is not None:
                    offered -= penalties[block]
                here = slice(bisect_left(barred, (first,)), bisect_left(barred, (block.stop,)))
                for row, query in barred[here]:
                    offered[query, row - first] = -np.inf
                offer_scores(offered, first, scores, rows)
            return rows, scores

        n_threads = scorer.n_threads() if may_share else 1
        return _merged(share_out(rank, scorer.blocks(), n_threads), topn)

    if len(groups := slices(len(queries), _QUERY_BLOCK)) == 1:
        return rank_group(groups[0], True)
    all_rows, scores = empty_ranking(len(queries), topn)

    def fill(some: slice) -> None:
        all_rows[some], scores[some] = rank_group(some, False)

    for_each(fill, groups, thread_count(None))
    return all_rows, scores


def empty_ranking(n_queries: int, topn: int) -> Ranking:
    rows, scores = np.empty((n_queries, topn), np.int64), np.empty((n_queries, topn), np.float32)
    rows.fill(-1)
    scores.fill(-np.inf)
    return rows, scores


def _merged(heaps: list[Ranking], topn: int) -> Ranking:
    """Ties go to the earlier row, so it does not matter which thread met which block."""
    rows, scores = heaps[0] if len(heaps) == 1 else map(np.hstack, zip(*heaps, strict=True))
    best = np.arange(len(rows))[:, np.newaxis], np.lexsort((rows, -scores))[:, :topn]
    return rows[best], scores[best]
