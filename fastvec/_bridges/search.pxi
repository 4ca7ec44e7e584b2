# Part of _core.pyx: scoring rows against queries, exactly or through a graph of neighbours.

cdef extern from "search/hnsw.h" nogil:
    enum:
        FV_FRONTIER_WIDTHS
        FV_MOST_LINKS

    ctypedef struct fv_hnsw:
        const int8_t *codes
        const float *zeros
        const uint8_t *bytes
        const int64_t *starts
        int64_t n_bytes, n_nodes, size, n_rows, connectivity, entry, top_level

    ctypedef struct fv_beam:
        int64_t width
        uint64_t *best
        uint64_t *frontier
        uint64_t *seen


def scaled_products(const float[:, ::1] queries not None, const float[:, ::1] rows not None,
                    const float[::1] scales not None, str isa):
    """queries @ rows.T * scales."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t n_queries = queries.shape[0], n_rows = rows.shape[0], size = rows.shape[1]
    require(queries.shape[1] == size and scales.shape[0] == n_rows, "bad shapes")
    cdef float[::1] panel = aligned_floats(64 * size)
    panel[:] = 0  # a short last panel leaves some of it unset
    cdef float[::1] products = aligned_floats(n_queries * n_rows)
    with nogil:
        kernels.scaled_products(&queries[0, 0], n_queries, &rows[0, 0], &scales[0], n_rows, size,
                                &panel[0], &products[0])
    return np.asarray(products).reshape(n_queries, n_rows)


def row_cosines(const float[:, ::1] queries not None, const float[:, ::1] matrix not None,
                const int64_t[::1] picks, str isa):
    """Each query's products with the rows `picks`, or with all, over those rows' lengths."""
    require(queries.shape[1] == matrix.shape[1], "the queries and the rows differ in size")
    return cosines_with(queries, &matrix[0, 0], NULL, matrix.shape[0], picks, kernels_of(isa))


def code_cosines(const float[:, ::1] queries not None, const int8_t[:, ::1] codes not None,
                 const float[::1] offsets not None, const int64_t[::1] picks, str isa):
    """The same, for the rows `codes + offsets`."""
    require(queries.shape[1] == codes.shape[1] == offsets.shape[0], "the sizes differ")
    return cosines_with(queries, &codes[0, 0], &offsets[0], codes.shape[0], picks, kernels_of(isa))


cdef cosines_with(const float[:, ::1] queries, const void *matrix, const float *offsets,
                  int64_t n_held, const int64_t[::1] picks, const fv_kernels *kernels):
    cdef const int64_t *picked = NULL
    cdef int64_t at, n_rows = n_held, size = queries.shape[1]
    if picks is not None:
        picked, n_rows = &picks[0], picks.shape[0]
        for at in range(n_rows):
            if not 0 <= picked[at] < n_held:
                raise ValueError("an index is out of range")
    result = np.empty((queries.shape[0], n_rows), np.float32)
    cdef float[:, ::1] cosines = result
    if queries.shape[0]:
        with nogil:
            kernels.row_cosines(&queries[0, 0], queries.shape[0], matrix, offsets, picked, n_rows,
                                size, &cosines[0, 0])
    return result


def widen_halves(const uint16_t[::1] halves not None, str isa):
    """The float32 of each float16, given by its bits. NumPy's own cast is many times slower."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    result = np.empty(halves.shape[0], np.float32)
    cdef float[::1] floats = result
    with nogil:
        kernels.widen_halves(&halves[0], halves.shape[0], &floats[0])
    return result


def find_neighbours(
    const float[:, ::1] queries not None, const int8_t[:, ::1] codes not None,
    const uint8_t[::1] data not None, const int64_t[::1] starts not None, int64_t n_rows,
    int64_t connectivity, int64_t entry, int64_t top_level, int64_t width, str isa,
):
    """Each query's `width` nearest rows, padded with -1; or None if the graph is damaged."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t at, n_nodes = codes.shape[0], size = codes.shape[1]
    require(queries.shape[1] == size > 0 and starts.shape[0] == n_nodes + 1, "bad shapes")
    require(0 <= entry < n_nodes < 2**32 and 0 <= top_level < 2**15, "bad entry")
    require(0 < connectivity <= FV_MOST_LINKS // 2 and 0 < width < 2**32, "bad width")
    cdef const float[::1] zeros = np.zeros(size, np.float32)
    cdef fv_hnsw graph = fv_hnsw(&codes[0, 0], &zeros[0], &data[0], &starts[0], data.shape[0],
                                 n_nodes, size, n_rows, connectivity, entry, top_level)
    cdef int64_t heaps = (FV_FRONTIER_WIDTHS + 1) * width + 1
    cdef uint64_t[::1] memory = np.empty(heaps + n_nodes // 64 + 1, np.uint64)
    cdef fv_beam beam = fv_beam(width, &memory[0], &memory[width + 1], &memory[heaps])
    result = np.empty((queries.shape[0], width), np.int64)
    cdef int64_t[:, ::1] rows = result
    cdef bint is_sound = True
    rows[:, :] = -1
    with nogil:
        for at in range(queries.shape[0]):
            is_sound &= kernels.find_neighbours(&graph, &queries[at, 0], &beam, &rows[at, 0])
    return result if is_sound else None
