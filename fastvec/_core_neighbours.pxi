# The part of _core.pyx that searches a graph of near neighbours.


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
