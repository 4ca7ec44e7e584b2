# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to ranking: the best k scores, the inverted index, and loops over one vector."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np

cdef extern from "search/ranking.h" nogil:
    void fv_offer_scores(const float *scores, int64_t n_scores, int64_t first_row,
                         float *best_scores, int64_t *best_rows, int64_t k)
    void fv_sort_heap(float *scores, int64_t *rows, int64_t k)

cdef extern from "search/vector.h" nogil:
    void fv_scale_to_unit(float *vector, int64_t size)
    uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size)

cdef extern from "search/postings.h" nogil:
    ctypedef struct fv_postings:
        const int64_t *starts
        const int32_t *documents
        const float *weights
        const float *ceilings
        const float *dense
        int64_t n_dense
        int64_t n_documents

    ctypedef struct fv_cursor:
        pass

    void fv_search_postings(const fv_postings *index, const uint32_t *words, int64_t n_words,
                            fv_cursor *cursors, float *best_scores, int64_t *best_rows, int64_t k)

include "_bridges/checks.pxi"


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
    cdef const float[:, ::1] dense
    cdef fv_postings index

    def __cinit__(self, const int64_t[::1] starts not None, const int32_t[::1] documents not None,
                  const float[::1] weights not None, const float[::1] ceilings not None,
                  const float[:, ::1] dense not None):
        self.starts = np.array(starts)  # a mapped file could change after the check
        check_bounds(self.starts, min(documents.shape[0], weights.shape[0]))
        require(starts.shape[0] == ceilings.shape[0] + 1, "the arrays do not match")
        require(dense.shape[1] < 2**31, "there are too many documents")
        self.documents, self.weights = documents, weights
        self.ceilings, self.dense = ceilings, dense
        self.index = fv_postings(&self.starts[0], &documents[0], &weights[0], &ceilings[0],
                                 &dense[0, 0], dense.shape[0], dense.shape[1])

    def best(self, list queries not None, int64_t topn, key, kind):
        """For each query, which lists its words, a `kind` of list of (key(document), score).

        With no `key`, documents keep their numbers. A search takes a few microseconds, so NumPy's
        arrays and Python's loops would take most of the time.
        """
        cdef list query
        cdef int64_t at, place, n_queries = len(queries), n_words = 0
        cdef int64_t k = max(min(topn, self.index.n_documents), 0)
        for query in queries:
            n_words += len(query)
        # The widest come first, so that all are aligned.
        room = bytearray(n_words * (sizeof(fv_cursor) + 4) + (n_queries + 1) * (8 + 12 * k))
        cdef fv_cursor *cursors = <fv_cursor *><char *>room
        cdef int64_t *starts = <int64_t *>(cursors + n_words)
        cdef int64_t *rows = starts + n_queries + 1
        cdef float *scores = <float *>(rows + n_queries * k)
        cdef uint32_t *words = <uint32_t *>(scores + n_queries * k)
        for at in range(n_queries):
            query = queries[at]
            starts[at + 1] = starts[at] + len(query)
            for place in range(len(query)):
                words[starts[at] + place] = query[place]
                require(words[starts[at] + place] < self.ceilings.shape[0], "no such word")
        with nogil:
            for at in range(n_queries):
                fv_search_postings(&self.index, words + starts[at], starts[at + 1] - starts[at],
                                   cursors, scores + at * k, rows + at * k, k)
        return [
            kind([(rows[place] if key is None else key(rows[place]), scores[place])
                  for place in range(at * k, at * k + k) if rows[place] >= 0])
            for at in range(n_queries)
        ]
