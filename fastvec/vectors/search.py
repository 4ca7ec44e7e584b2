"""Exact cosine search, a block of rows at a time.

Lengths are measured afresh while each block is in the cache, so edited vectors are never stale.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fastvec._ranking import offer_scores

Floats = NDArray[np.float32]
Combine = Callable[[Floats], Floats]

_ROW_BLOCK = 2048
_QUERY_BLOCK = 512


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
        wanted, unwanted = (
            shifted[:, :n_positive].prod(axis=1),
            shifted[:, n_positive:].prod(axis=1),
        )
        return np.asarray(wanted / (unwanted + 1e-6), np.float32)

    return combine


def score_blocks(
    vectors: Floats, queries: Floats, combine: Combine | None = None
) -> Iterator[tuple[slice, int, Floats]]:
    """Yield (some queries, a first row, their scores against the rows from there).

    `queries` has shape (queries, terms, size). `combine` turns the dot products of the terms with
    unit rows into one score; without it there is one term.
    """
    n_terms, size = queries.shape[1:]
    for first_row in range(0, len(vectors), _ROW_BLOCK):
        rows = vectors[first_row : first_row + _ROW_BLOCK]
        scale_rows = len(queries) * n_terms > size  # scale whichever is smaller
        if scale_rows:
            rows = unit(rows)
        for start in range(0, len(queries), _QUERY_BLOCK):
            some = slice(start, start + _QUERY_BLOCK)
            cosines = queries[some].reshape(-1, size) @ rows.T
            if not scale_rows:
                cosines *= inverse_lengths(rows)
            yield some, first_row, (combine or _only_term)(cosines.reshape(-1, n_terms, len(rows)))


def best_rows(
    vectors: Floats,
    queries: Floats,
    topn: int,
    excluded: Sequence[Collection[int]],
    combine: Combine | None = None,
) -> tuple[NDArray[np.int64], Floats]:
    """Each query's best rows and their scores, best first. Row -1 pads where there are too few."""
    shape = len(queries), min(topn, len(vectors))
    rows, scores = np.full(shape, -1, np.int64), np.full(shape, -np.inf, np.float32)
    pairs = [(row, query) for query, each in enumerate(excluded) for row in each]
    barred_rows, barred_queries = np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()

    for some, first_row, block in score_blocks(vectors, queries, combine):
        here = slice(*np.searchsorted(barred_rows, [first_row, first_row + block.shape[1]]))
        barred = barred_queries[here] - some.start
        inside = (barred >= 0) & (barred < len(block))
        block[barred[inside], barred_rows[here][inside] - first_row] = -np.inf
        offer_scores(block, first_row, scores[some], rows[some])

    order = np.lexsort((rows, -scores), axis=1)
    return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)
