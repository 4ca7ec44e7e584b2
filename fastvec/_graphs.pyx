# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to graphs: lists of neighbours, and walks on them."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t

import numpy as np

cdef extern from "graph/walks.h" nogil:
    enum:
        FV_MARK_SPACING

    ctypedef struct fv_adjacency:
        int64_t n_nodes
        int64_t *starts
        void *targets
        float *weights
        int target_bytes

    ctypedef struct fv_walker:
        fv_adjacency lists
        double *totals
        double *marks
        double back_bias
        double far_bias
        int64_t length

    void fv_group_pairs(const fv_adjacency *lists, int64_t n_pairs, int directed, int64_t *next)
    int fv_sort_lists(const fv_adjacency *lists, int64_t begin, int64_t end)
    void fv_merge_repeats(const fv_adjacency *lists)
    void fv_mirror_lists(const fv_adjacency *lists, int64_t *next)
    int64_t fv_find_edge(const fv_adjacency *lists, uint32_t source, uint32_t target)
    void fv_sum_weights(const fv_walker *walker)
    void fv_walk(const fv_walker *walker, uint64_t key, int64_t first, int64_t count,
                 const uint32_t *names, uint32_t *walks)

include "_bridges/checks.pxi"

cdef int64_t NODES_A_CALL = 4096  # between which Ctrl-C is heard


def target_type(n_nodes):
    return np.dtype(np.uint16 if n_nodes <= 2**16 else np.uint32)


cdef fv_adjacency lists_in(const int64_t[::1] starts, targets, const float[::1] weights) except *:
    cdef int64_t n_nodes = starts.shape[0] - 1
    cdef const unsigned char[::1] data = targets.reshape(-1).view(np.uint8)
    cdef float *values = NULL if weights is None else <float *>&weights[0]
    cdef int width = target_type(n_nodes).itemsize
    return fv_adjacency(n_nodes, <int64_t *>&starts[0], <void *>&data[0], values, width)


cdef fv_adjacency checked_lists(
    const int64_t[::1] starts, targets, const float[::1] weights
) except *:
    require(starts is not None and targets is not None, "a list is missing")
    require(1 < starts.shape[0] < 2**31, "too few or too many nodes")
    require(targets.ndim == 1 and targets.dtype == target_type(len(starts) - 1), "bad targets")
    require(weights is None or weights.shape[0] == len(targets), "the arrays do not match")
    check_bounds(starts, len(targets))
    check_below(targets, starts.shape[0] - 1)
    return lists_in(starts, targets, weights)


cdef resized_targets(pairs, weights, int64_t n_nodes, int64_t size):
    """Resize both arrays where they lie, and give the first as targets."""
    dtype = target_type(n_nodes)
    pairs.resize((size * dtype.itemsize + 3) // 4, refcheck=False)
    if weights is not None:
        weights.resize(size, refcheck=False)
    return pairs.view(dtype)[:size]


def list_neighbours(pairs, weights, int64_t n_nodes, bint directed):
    """Starts, sorted targets and their weights. Repeats are merged, and weights of zero dropped.

    An array that owns its memory is resized and becomes the result, so no view of it may be left.
    """
    cdef int64_t n_pairs = len(pairs), begin = 0
    require(0 < n_nodes < 2**31 - 1, "too few or too many nodes")
    require(pairs.shape[1:] == (2,), "bad edges")
    require(weights is None or weights.shape == (n_pairs,), "the arrays do not match")
    check_below(pairs, n_nodes)
    starts, pairs = np.zeros(n_nodes + 1, np.int64), np.require(pairs, np.uint32, "COW")
    weights = None if weights is None else np.require(weights, np.float32, "COW")
    cdef int64_t[::1] scratch = np.empty(n_nodes, np.int64)
    cdef fv_adjacency lists = lists_in(starts, pairs, weights)
    with nogil:
        fv_group_pairs(&lists, n_pairs, directed, &scratch[0])
    while begin < n_nodes:
        with nogil:
            check_memory(fv_sort_lists(&lists, begin, min(begin + NODES_A_CALL, n_nodes)))
        PyErr_CheckSignals()
        begin += NODES_A_CALL
    with nogil:
        fv_merge_repeats(&lists)
    if not directed:
        room = 2 * starts[n_nodes]
        lists = lists_in(starts, resized_targets(pairs, weights, n_nodes, room), weights)
        with nogil:
            fv_mirror_lists(&lists, &scratch[0])
    return starts, resized_targets(pairs, weights, n_nodes, starts[n_nodes]), weights


def are_edges(starts, targets, const uint32_t[:, ::1] pairs not None):
    cdef fv_adjacency lists = checked_lists(starts, targets, None)
    require(pairs.shape[1] == 2, "bad edges")
    check_below(pairs, lists.n_nodes)
    cdef unsigned char[::1] found = np.empty(pairs.shape[0], np.uint8)
    cdef Py_ssize_t k
    with nogil:
        for k in range(pairs.shape[0]):
            found[k] = fv_find_edge(&lists, pairs[k, 0], pairs[k, 1]) >= 0
    return np.asarray(found).view(bool)


cdef class Walker:
    """Walks as walks.h describes them. Any number of threads may use one at once."""

    cdef fv_walker walker
    cdef list borrowed  # the arrays behind `walker`

    def __cinit__(self, starts, targets, weights, double p, double q, int64_t length):
        require(p > 0 and q > 0 and length > 0, "bad walk")
        lists = checked_lists(starts, targets, weights)
        self.walker = fv_walker(lists, NULL, NULL, 1 / p, 1 / q, length)
        self.borrowed = [starts, targets, weights]
        if weights is None:
            return
        cdef double[::1] totals = np.empty(lists.n_nodes)
        cdef double[::1] marks = np.empty(len(targets) // FV_MARK_SPACING + 1)
        self.borrowed += [totals, marks]
        self.walker.totals, self.walker.marks = &totals[0], &marks[0]
        with nogil:
            fv_sum_weights(&self.walker)

    def fill(
        self, uint32_t[:, ::1] walks not None, uint64_t key, int64_t first,
        const uint32_t[::1] names not None,
    ):
        require(walks.shape[1] == self.walker.length and first >= 0, "bad walks")
        require(names.shape[0] == self.walker.lists.n_nodes, "the names do not match the graph")
        with nogil:
            fv_walk(&self.walker, key, first, walks.shape[0], &names[0], &walks[0, 0])
