# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to the kernels, which are compiled for each instruction set.

This file chooses the instruction set and lays out rows. The files that it includes have a job each:
they check arrays, release the GIL and call `_native`.
"""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

import numpy as np

cdef extern from "dispatch.h" nogil:
    enum:
        FV_LINE_BYTES
        FV_LINE_FLOATS
        FV_MAX_ISAS

    ctypedef struct fv_row_lists:
        const int64_t *starts
        const uint32_t *rows
        int64_t longest

    ctypedef struct fv_totals:
        double loss
        int64_t predictions
        int64_t decisions

    ctypedef struct fv_trainers:
        void (*settle_words)(const fv_worker *, const uint32_t *, int64_t) noexcept nogil
        void (*merge_copies)(const fv_worker *, uint32_t, float *) noexcept nogil

    ctypedef struct fv_kernels:
        fv_trainers float32
        void (*multiply_sparse)(const fv_sparse *, const float *, int64_t, float *) noexcept nogil
        double (*sample_topics)(const fv_topic_model *, const fv_topic_block *) noexcept nogil
        void (*fold_in_topics)(const fv_sparse *, const float *, const float *, int64_t, float *,
                               float *) noexcept nogil
        double (*bound_transport)(const fv_transport *, int, double) noexcept nogil
        float (*softmax_loss)(float *, int64_t, int64_t) noexcept nogil
        void (*adam_step)(const fv_adam *) noexcept nogil
        void (*damp_changes)(const fv_stiffness *, float *, const float *, const float *,
                             int64_t) noexcept nogil
        void (*scaled_products)(const float *, int64_t, const float *, const float *, int64_t,
                                int64_t, float *, float *) noexcept nogil
        void (*row_cosines)(const float *, int64_t, const void *, const float *, const int64_t *,
                            int64_t, int64_t, float *) noexcept nogil
        int (*find_neighbours)(const fv_hnsw *, const float *, const fv_beam *,
                               int64_t *) noexcept nogil
        void (*widen_halves)(const uint16_t *, int64_t, float *) noexcept nogil
        int (*train_examples)(void *, int64_t, int64_t, int64_t) noexcept nogil
        void (*nearest_centroids)(const float *, int64_t, int64_t, const float *, int,
                                  uint8_t *) noexcept nogil

    ctypedef struct fv_isa:
        const char *name
        const fv_kernels *kernels
        const fv_trainers *int16

    int fv_usable_isas(fv_isa *isas)

LINE_FLOATS = FV_LINE_FLOATS

cdef fv_isa isas[FV_MAX_ISAS]
ISAS = tuple(isas[k].name.decode() for k in range(fv_usable_isas(isas)))

include "_bridges/checks.pxi"


def padded_width(width, fraction_bits=0):
    """The cells that a row takes: whole cache lines, but never a multiple of sixteen lines.

    Rows that far apart fall in the same few sets of the L1 cache, and a tile's evict each other.
    """
    a_line = FV_LINE_BYTES // cell_type(fraction_bits).itemsize
    n_lines = -(-width // a_line)
    return (n_lines + (n_lines % 16 == 0)) * a_line


def cell_type(fraction_bits):
    return np.dtype(np.int16 if fraction_bits else np.float32)


cdef const fv_kernels *kernels_of(str isa) except NULL:
    return isas[ISAS.index(isa)].kernels


cdef const fv_trainers *trainers_of(str isa, int fraction_bits) except NULL:
    require(0 <= fraction_bits < 16, "bad fraction bits")
    return isas[ISAS.index(isa)].int16 if fraction_bits else &kernels_of(isa).float32


cdef void *cells_of(rows, shape, int fraction_bits) except NULL:
    require(rows is not None, "a matrix is missing")
    require(rows.shape == shape and rows.dtype == cell_type(fraction_bits), "bad matrix shape")
    cdef uint8_t[:, ::1] memory = rows.view(np.uint8)
    return &memory[0, 0]


cdef aligned_floats(int64_t size):
    """Room for so many floats, which starts at a cache line."""
    cdef float[::1] memory = np.empty(size + FV_LINE_FLOATS, np.float32)
    cdef size_t start = -(<size_t>&memory[0] // sizeof(float)) % FV_LINE_FLOATS
    return memory[start:start + size]


cdef int64_t longest_part(const int64_t[::1] starts, int64_t total, int64_t shortest) noexcept:
    """Zero unless `starts` cuts [0, total) into parts, none of them shorter than `shortest`."""
    cdef Py_ssize_t k, last = starts.shape[0] - 1
    cdef int64_t longest = 0
    if last < 1 or starts[0] != 0 or starts[last] != total:
        return 0
    for k in range(last):
        if not starts[k] + shortest <= starts[k + 1] <= total:
            return 0
        longest = max(longest, starts[k + 1] - starts[k])
    return longest


include "_bridges/tables.pxi"
include "_bridges/window.pxi"
include "_bridges/glove.pxi"
include "_bridges/changes.pxi"
include "_bridges/algebra.pxi"
include "_bridges/topics.pxi"
include "_bridges/dictionary.pxi"
include "_bridges/classifier.pxi"
include "_bridges/predictor.pxi"
include "_bridges/search.pxi"
include "_bridges/transport.pxi"
