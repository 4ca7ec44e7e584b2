# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to counting co-occurrences, and to joining pairs of words."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np

cdef extern from "count/cooccurrence.h" nogil:
    ctypedef struct fv_counter:
        const uint32_t *text
        int64_t length
        uint32_t n_words
        const double *weights
        int64_t left
        int64_t right
        bint markers
        int64_t position_stride
        int64_t n_columns
        double *sums
        uint64_t *seen
        uint64_t *seen_groups

    int64_t fv_copy_known(const uint32_t *ids, const int64_t *offsets, int64_t n_documents,
                          uint32_t n_words, uint32_t *text)
    int fv_index_places(const uint32_t *text, int64_t length, uint32_t first, uint32_t n_words,
                        int64_t *next, int64_t *places, int64_t capacity)
    void fv_count_places(const fv_counter *counter, const int64_t *places, int64_t n_places)
    int64_t fv_take_row(const fv_counter *counter, int32_t *columns, float *values)
    int64_t fv_count_document(const fv_counter *counter, const uint32_t *ids, int64_t length,
                              int32_t *columns, float *values)

cdef extern from "count/pairs.h" nogil:
    ctypedef struct fv_pairs:
        const int64_t *starts
        const uint32_t *seconds
        const uint32_t *joined
        const uint8_t *is_second

    int64_t fv_join_pairs(const fv_pairs *pairs, const uint32_t *ids, const int64_t *offsets,
                          int64_t n_documents, uint32_t *result, int64_t *ends)

include "_bridges/checks.pxi"

cdef int64_t PAIRS_BETWEEN_PAUSES = 1 << 22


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


cdef class Rows:
    """Room to count some rows, given the most entries that each could have."""

    cdef fv_counter counter
    cdef double[::1] sums
    cdef uint64_t[::1] seen, seen_groups
    cdef int32_t[::1] columns
    cdef float[::1] values
    cdef int64_t[::1] lengths
    cdef int64_t count

    def __cinit__(self, int32_t n_columns, most_entries):
        if n_columns <= 0:
            raise ValueError("there are no columns")
        self.sums = np.zeros(n_columns)
        self.seen = np.zeros(n_columns // 64 + 1, np.uint64)
        self.seen_groups = np.zeros(n_columns // 4096 + 1, np.uint64)
        self.counter.n_columns, self.counter.sums = n_columns, &self.sums[0]
        self.counter.seen, self.counter.seen_groups = &self.seen[0], &self.seen_groups[0]
        capacity = int(np.minimum(most_entries, n_columns).sum())
        self.columns, self.values = np.empty(capacity, np.int32), np.empty(capacity, np.float32)
        self.lengths = np.empty(len(most_entries), np.int64)

    cdef tuple arrays(self):
        columns, values = np.asarray(self.columns), np.asarray(self.values)
        return np.asarray(self.lengths), columns[:self.count], values[:self.count]


def count_rows(
    const uint32_t[::1] text not None, int32_t n_words,
    const int64_t[::1] places not None, const int64_t[::1] bounds not None,
    const double[::1] weights not None, int64_t left, int64_t right, bint markers, bint positional,
    pause,
):
    """Count a row for each run of places. Return the rows' lengths, columns and values.

    One row can take minutes, so a long one calls `pause` now and then, which may raise.
    """
    check_bounds(bounds, places.shape[0])
    cdef int64_t row, n_rows = bounds.shape[0] - 1, n_contexts = <int64_t>n_words + 2 * markers
    check_below(places[bounds[0]:bounds[n_rows]], text.shape[0])
    if n_words <= 0 or min(left, right) < 0 or max(left, right) > weights.shape[0]:
        raise ValueError("the window does not match its weights")
    cdef int64_t n_positions = left + right if positional else 1
    cdef Rows rows = Rows(n_contexts * n_positions, np.diff(bounds) * float(left + right))
    cdef fv_counter *counter = &rows.counter
    counter.text, counter.length, counter.n_words = &text[0], text.shape[0], n_words
    counter.weights, counter.left, counter.right = &weights[0], left, right
    counter.markers, counter.position_stride = markers, n_contexts * positional
    cdef int64_t at, step = PAIRS_BETWEEN_PAUSES // max(left + right, 1) + 1
    with nogil:
        for row in range(n_rows):
            at = bounds[row]
            while bounds[row + 1] - at > step:
                fv_count_places(counter, &places[at], step)
                at += step
                with gil:
                    pause()
            fv_count_places(counter, &places[at], bounds[row + 1] - at)
            rows.lengths[row] = fv_take_row(
                counter, &rows.columns[rows.count], &rows.values[rows.count])
            rows.count += rows.lengths[row]
    return rows.arrays()


def count_documents(const uint32_t[::1] ids not None, const int64_t[::1] offsets not None,
                    int32_t n_words):
    """The same, with a row for each document between these offsets."""
    check_bounds(offsets, ids.shape[0])
    cdef Rows rows = Rows(n_words, np.diff(offsets))
    cdef int64_t row
    with nogil:
        for row in range(offsets.shape[0] - 1):
            rows.lengths[row] = fv_count_document(
                &rows.counter, &ids[offsets[row]], offsets[row + 1] - offsets[row],
                &rows.columns[rows.count], &rows.values[rows.count])
            rows.count += rows.lengths[row]
    return rows.arrays()


cdef class PairJoiner:
    """The arrays are as pairs.h describes them."""

    cdef const int64_t[::1] starts
    cdef const uint32_t[::1] seconds, joined
    cdef uint8_t[::1] is_second

    def __cinit__(self, const int64_t[::1] starts not None, const uint32_t[::1] seconds not None,
                  const uint32_t[::1] joined not None):
        check_bounds(starts, min(seconds.shape[0], joined.shape[0]))
        self.starts, self.seconds, self.joined = starts, seconds, joined
        self.is_second = np.zeros(starts.shape[0] - 1, np.uint8)
        np.asarray(self.is_second)[np.asarray(seconds)] = 1

    def join(self, const uint32_t[::1] ids not None, const int64_t[::1] offsets not None):
        """The documents between these offsets with their pairs joined, and where each ends."""
        check_bounds(offsets, ids.shape[0])
        cdef int64_t n_documents = offsets.shape[0] - 1, length
        check_below(ids[offsets[0]:offsets[n_documents]], self.is_second.shape[0])
        cdef uint32_t[::1] result = np.empty(offsets[n_documents] - offsets[0], np.uint32)
        cdef int64_t[::1] ends = np.empty(n_documents, np.int64)
        cdef fv_pairs pairs = fv_pairs(
            &self.starts[0], &self.seconds[0], &self.joined[0], &self.is_second[0])
        with nogil:
            length = fv_join_pairs(&pairs, &ids[0], &offsets[0], n_documents, &result[0], &ends[0])
        return np.asarray(result)[:length], np.asarray(ends)
