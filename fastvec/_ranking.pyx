# cython: language_level=3, boundscheck=False, wraparound=False
"""What a search needs beside its products: unit queries, top-k selection and fingerprints."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t

cdef extern from "ranking.h" nogil:
    void fv_offer_scores(const float *scores, int64_t n_scores, int64_t first_row,
                         float *best_scores, int64_t *best_rows, int64_t k)
    void fv_sort_heap(float *scores, int64_t *rows, int64_t k)
    void fv_scale_to_unit(float *vector, int64_t size)
    uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size)


def scale_to_unit(float[::1] vector not None):
    """In place. For one vector, NumPy's calls would cost more than their arithmetic."""
    fv_scale_to_unit(&vector[0], vector.shape[0])


def fingerprints(const float[:, ::1] rows not None, const uint32_t[::1] factors not None):
    if rows.shape[1] != factors.shape[0]:
        raise ValueError("the arrays do not match")
    result = np.empty(rows.shape[0], np.uint32)
    cdef uint32_t[::1] hashes = result
    cdef Py_ssize_t row
    for row in range(rows.shape[0]):
        hashes[row] = fv_fingerprint(&rows[row, 0], &factors[0], rows.shape[1])
    return result


def offer_scores(
    const float[:, ::1] scores not None,
    int64_t first_row,
    float[:, ::1] best_scores not None,
    int64_t[:, ::1] best_rows not None,
):
    """Offer each query's scores, for rows from `first_row` on, to that query's heap."""
    cdef Py_ssize_t query, n_queries = scores.shape[0], k = best_scores.shape[1]
    if not n_queries == best_scores.shape[0] == best_rows.shape[0] or best_rows.shape[1] != k:
        raise ValueError("the arrays do not match")
    with nogil:
        for query in range(n_queries):
            fv_offer_scores(&scores[query, 0], scores.shape[1], first_row,
                            &best_scores[query, 0], &best_rows[query, 0], k)


def top_scores(const float[::1] scores not None, Py_ssize_t topn):
    """The places of the highest scores, best first, and those scores, each as a matrix of one row.
    Place -1 pads where there are too few."""
    cdef Py_ssize_t at, k = min(topn, scores.shape[0])
    ranking = np.empty((1, k), np.int64), np.empty((1, k), np.float32)
    cdef int64_t[:, ::1] rows = ranking[0]
    cdef float[:, ::1] best = ranking[1]
    for at in range(k):
        rows[0, at], best[0, at] = -1, -INFINITY
    fv_offer_scores(&scores[0], scores.shape[0], 0, &best[0, 0], &rows[0, 0], k)
    fv_sort_heap(&best[0, 0], &rows[0, 0], k)
    return ranking
