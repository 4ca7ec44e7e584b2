# cython: language_level=3, boundscheck=False, wraparound=False
"""What a search needs beside its products: unit queries, top-k, fingerprints and postings."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free, malloc

cdef extern from "ranking.h" nogil:
    void fv_offer_scores(const float *scores, int64_t n_scores, int64_t first_row,
                         float *best_scores, int64_t *best_rows, int64_t k)
    void fv_sort_heap(float *scores, int64_t *rows, int64_t k)
    void fv_scale_to_unit(float *vector, int64_t size)
    uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size)

cdef extern from "postings.h" nogil:
    ctypedef struct fv_postings:
        const int64_t *starts
        const int32_t *documents
        const float *weights
        const float *ceilings
        int64_t n_documents

    ctypedef struct fv_cursor:
        pass

    void fv_search_postings(const fv_postings *index, const uint32_t *words, int64_t n_words,
                            fv_cursor *cursors, float *best_scores, int64_t *best_rows, int64_t k)

include "_checks.pxi"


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


cdef class PostingSearch:
    """The arrays are as postings.h describes them. Any number of threads may search at once."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] documents
    cdef const float[::1] weights, ceilings
    cdef fv_postings index

    def __cinit__(self, const int64_t[::1] starts not None, const int32_t[::1] documents not None,
                  const float[::1] weights not None, const float[::1] ceilings not None,
                  int32_t n_documents):
        self.starts = np.array(starts)  # a mapped file could change after the check
        check_bounds(self.starts, min(documents.shape[0], weights.shape[0]))
        require(starts.shape[0] == ceilings.shape[0] + 1, "the arrays do not match")
        self.documents, self.weights, self.ceilings = documents, weights, ceilings
        self.index = fv_postings(
            &self.starts[0], &documents[0], &weights[0], &ceilings[0], n_documents)

    def best(self, const uint32_t[::1] words not None, const int64_t[::1] offsets not None,
             int64_t topn):
        """For each query between these offsets, a row of documents and a row of their scores."""
        check_bounds(offsets, words.shape[0])
        cdef int64_t at, n_queries = offsets.shape[0] - 1, k = min(topn, self.index.n_documents)
        for at in range(offsets[0], offsets[n_queries]):
            require(words[at] < self.ceilings.shape[0], "a word is out of range")
        ranking = np.empty((n_queries, k), np.int64), np.empty((n_queries, k), np.float32)
        cdef int64_t[:, ::1] rows = ranking[0]
        cdef float[:, ::1] scores = ranking[1]
        cdef size_t room = offsets[n_queries] - offsets[0] + 1
        cdef fv_cursor *cursors = <fv_cursor *>malloc(room * sizeof(fv_cursor))
        if not cursors:
            raise MemoryError
        with nogil:
            for at in range(n_queries):
                fv_search_postings(&self.index, &words[offsets[at]], offsets[at + 1] - offsets[at],
                                   cursors, &scores[at, 0], &rows[at, 0], k)
        free(cursors)
        return ranking
