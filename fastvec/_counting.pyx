# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to co-occurrence counting. cooccurrence.h explains the method."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

cdef extern from "count/cooccurrence.h" nogil:
    ctypedef struct fv_counter:
        const uint32_t *text
        int64_t length
        uint32_t n_words
        const double *weights
        int64_t left
        int64_t right
        double *sums
        uint64_t *seen
        uint64_t *seen_groups

    int64_t fv_copy_known(const uint32_t *ids, const int64_t *offsets, int64_t n_documents,
                          uint32_t n_words, uint32_t *text)
    int fv_index_places(const uint32_t *text, int64_t length, uint32_t first, uint32_t n_words,
                        int64_t *next, int64_t *places, int64_t capacity)
    int64_t fv_count_row(const fv_counter *counter, const int64_t *places, int64_t n_places,
                         int32_t *columns, float *values)


cdef check_bounds(const int64_t[::1] bounds, int64_t limit):
    if bounds.shape[0] == 0 or np.any(np.diff(bounds, prepend=0, append=limit) < 0):
        raise ValueError("the bounds are out of order or out of range")


def copy_known(const uint32_t[::1] ids not None, const int64_t[::1] offsets not None,
               uint32_t n_words):
    """The documents between these offsets, without rare words and each followed by a break."""
    check_bounds(offsets, ids.shape[0])
    cdef int64_t n_documents = offsets.shape[0] - 1, length
    text = np.empty(offsets[n_documents] - offsets[0] + n_documents, np.uint32)
    cdef uint32_t[::1] view = text
    with nogil:
        length = fv_copy_known(&ids[0], &offsets[0], n_documents, n_words, &view[0])
    return text[:length]


def index_places(const uint32_t[::1] text not None, uint32_t first,
                 const int64_t[::1] bounds not None):
    """The places of words from `first` on; those of word first + k start at bounds[k]."""
    cdef int64_t n_words = bounds.shape[0] - 1
    cdef int64_t[::1] next = np.array(bounds)
    places = np.zeros(np.max(bounds), np.int64)
    cdef int64_t[::1] view = places
    cdef int status
    with nogil:
        status = fv_index_places(&text[0], text.shape[0], first, <uint32_t>n_words, &next[0],
                                 &view[0], view.shape[0])
    if status < 0:
        raise ValueError("the bounds do not match the text")
    return places


def count_rows(
    const uint32_t[::1] text not None, int32_t n_words,
    const int64_t[::1] places not None, const int64_t[::1] bounds not None,
    const double[::1] weights not None, int64_t left, int64_t right,
):
    """Count a row for each run of places. Return the rows' lengths, columns and values."""
    check_bounds(bounds, places.shape[0])
    cdef int64_t row, n_rows = bounds.shape[0] - 1, count = 0
    used = np.asarray(places[bounds[0]:bounds[n_rows]])
    if used.min(initial=0) < 0 or used.max(initial=0) >= text.shape[0]:
        raise ValueError("a place is out of range")
    if n_words <= 0 or min(left, right) < 0 or max(left, right) > weights.shape[0]:
        raise ValueError("the window does not match its weights")
    cdef double[::1] sums = np.zeros(n_words)
    cdef uint64_t[::1] seen = np.zeros(n_words // 64 + 1, np.uint64)
    cdef uint64_t[::1] seen_groups = np.zeros(n_words // 4096 + 1, np.uint64)
    cdef fv_counter counter = fv_counter(
        &text[0], text.shape[0], n_words, &weights[0], left, right, &sums[0], &seen[0],
        &seen_groups[0],
    )
    capacity = int(np.minimum(np.diff(bounds) * float(left + right), n_words).sum())
    cdef int32_t[::1] columns = np.empty(capacity, np.int32)
    cdef float[::1] values = np.empty(capacity, np.float32)
    cdef int64_t[::1] lengths = np.empty(n_rows, np.int64)
    with nogil:
        for row in range(n_rows):
            lengths[row] = fv_count_row(&counter, &places[bounds[row]],
                                        bounds[row + 1] - bounds[row], &columns[count],
                                        &values[count])
            count += lengths[row]
    return np.asarray(lengths), np.asarray(columns)[:count], np.asarray(values)[:count]
