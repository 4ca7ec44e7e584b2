# Part of _core.pyx: the changes that a cluster's replicas exchange.

cdef extern from "train/changes.h" nogil:
    enum:
        FV_DIRECTIONS

    ctypedef struct fv_stiffness:
        const float *directions
        const float *values
        int64_t stride

    int64_t fv_pack_changes(const float *matrix, const float *base, int64_t stride,
                            const int64_t *rows, int64_t n_rows, int64_t *places, uint16_t *packed)
    void fv_add_changes(float **matrices, int64_t n_matrices, int64_t stride, const int64_t *rows,
                        int64_t n_rows, const uint16_t *packed)

DIRECTIONS = FV_DIRECTIONS


def pack_changes(const float[:, ::1] matrix not None, const float[:, ::1] base,
                 const int64_t[::1] rows not None):
    """Return the places in `rows` of those that differ from `base`, and their changes."""
    cdef int64_t count, stride = matrix.shape[1]
    cdef const float *origin = NULL
    if base is not None:
        require(base.shape[0] == matrix.shape[0] and base.shape[1] == stride, "bad shapes")
        origin = &base[0, 0]
    check_below(rows, matrix.shape[0])
    cdef int64_t[::1] places = np.empty(rows.shape[0], np.int64)
    cdef uint16_t[:, ::1] packed = np.empty((rows.shape[0], stride), np.uint16)
    with nogil:
        count = fv_pack_changes(&matrix[0, 0], origin, stride, &rows[0], rows.shape[0],
                                &places[0], &packed[0, 0])
    return np.asarray(places)[:count], np.asarray(packed)[:count]


def add_changes(list matrices not None, const int64_t[::1] rows not None,
                const uint16_t[:, ::1] packed not None):
    cdef float *starts[1025]
    cdef float[:, ::1] matrix
    cdef int64_t k, n_matrices = len(matrices), stride = packed.shape[1]
    require(0 < n_matrices <= 1025 and packed.shape[0] == rows.shape[0], "bad shapes")
    check_below(rows, min(map(len, matrices)))
    for k in range(n_matrices):
        matrix = matrices[k]
        require(matrix.shape[1] == stride, "bad shapes")
        starts[k] = &matrix[0, 0]
    with nogil:
        fv_add_changes(starts, n_matrices, stride, &rows[0], rows.shape[0], &packed[0, 0])


def damp_changes(
    float[:, ::1] sums not None, const float[::1] steps not None,
    const float[::1] n_copies not None, const float[:, ::1] directions not None,
    const float[::1] values not None, str isa,
):
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t stride = sums.shape[1]
    require(stride % FV_LINE_FLOATS == 0 and directions.shape[1] == stride, "bad padding")
    require(steps.shape[0] == n_copies.shape[0] == sums.shape[0], "bad shapes")
    require(directions.shape[0] == values.shape[0] - 1 == FV_DIRECTIONS, "bad directions")
    cdef fv_stiffness stiffness = fv_stiffness(&directions[0, 0], &values[0], stride)
    with nogil:
        kernels.damp_changes(&stiffness, &sums[0, 0], &steps[0], &n_copies[0], sums.shape[0])
