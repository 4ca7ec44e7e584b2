"""Exact cosine search, a block of rows at a time.

Lengths are measured afresh while each block is in the cache, so edited vectors are never stale.
"""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

import numpy as np

from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.threads import blas_threads, for_each, slices
from fastvec._base.types import Floats
from fastvec._core import scaled_products
from fastvec._ranking import offer_scores
from fastvec.vectors.index import Candidates, Excluded, Index, Ranking

Combine = Callable[[Floats], Floats]

_ROW_BLOCK = 2048
_QUERY_BLOCK = 512
_SCORES_A_BLOCK = 1 << 18
_FEWEST_FOR_THE_KERNEL = 32  # queries; it transposes the rows, which fewer do not repay


def inverse_lengths(rows: Floats) -> Floats:
    """Zero for a row of zeros, so that its cosine with anything is zero. NaN for a broken row."""
    lengths: Floats = np.asarray(np.sqrt(np.einsum("...i,...i->...", rows, rows)))
    lengths[np.isinf(lengths)] = np.nan
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths != 0)


def unit(rows: Floats) -> Floats:
    return rows * inverse_lengths(rows)[..., np.newaxis]


def _only_term(cosines: Floats) -> Floats:
    return cosines[:, 0]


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
        places = {row: place for place, row in enumerate(among.rows.tolist())}
        barred = [{places[row] for row in each if row in places} for each in excluded]
        found, scores = best_rows(among, queries[:, np.newaxis], topn, barred)
        return np.append(among.rows, -1)[found], scores


def score_blocks(
    vectors: Floats | Candidates, queries: Floats, combine: Combine | None = None
) -> Iterator[tuple[int, Floats]]:
    """Yield a first row, and the queries' scores against the rows from there.

    `queries` has shape (queries, terms, size). `combine` turns the dot products of the terms with
    unit rows into one score; without it there is one term.
    """
    terms = np.ascontiguousarray(queries.reshape(-1, queries.shape[2]), np.float32)
    for some in slices(len(vectors), min(_ROW_BLOCK, _SCORES_A_BLOCK // len(terms) + 1)):
        rows = vectors[some]
        if len(terms) >= _FEWEST_FOR_THE_KERNEL:
            cosines = scaled_products(terms, rows, inverse_lengths(rows), instruction_set())
        else:
            cosines = terms @ rows.T
            cosines *= inverse_lengths(rows)
        yield some.start, (combine or _only_term)(cosines.reshape(len(queries), -1, len(rows)))


def all_scores(
    vectors: Floats | Candidates, query: Floats, combine: Combine | None = None
) -> Floats:
    """Of one query."""
    blocks = [block[0] for _, block in score_blocks(vectors, query, combine)]
    return np.concatenate([np.zeros(0, np.float32), *blocks])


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
    shape = len(queries), min(topn, len(vectors))
    rows, scores = np.full(shape, -1, np.int64), np.full(shape, -np.inf, np.float32)

    def rank(some: slice) -> None:
        pairs = [(row, query) for query, each in enumerate(excluded[some]) for row in each]
        barred_rows, barred_queries = np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()
        for first, block in score_blocks(vectors, queries[some], combine):
            if penalties is not None:
                block -= penalties[first : first + block.shape[1]]
            here = slice(*barred_rows.searchsorted([first, first + block.shape[1]]))
            block[barred_queries[here], barred_rows[here] - first] = -np.inf
            offer_scores(block, first, scores[some], rows[some])

    # Threads that take whole groups of queries share the ranking too, which BLAS's would not.
    groups = slices(len(queries), _QUERY_BLOCK)
    with blas_threads(1) if len(groups) > 1 else nullcontext():
        for_each(rank, groups, thread_count(None))
    order = np.lexsort((rows, -scores), axis=1)
    return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)
