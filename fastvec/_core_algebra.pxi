# The part of _core.pyx that works on whole arrays: products, softmax and Adam.


cdef fv_sparse sparse_rows(const int64_t[::1] starts, const int32_t[::1] columns,
                           const float[::1] values, int64_t n_columns) except *:
    check_bounds(starts, min(columns.shape[0], values.shape[0]))
    check_below(columns[starts[0]:starts[starts.shape[0] - 1]], n_columns)
    return fv_sparse(&starts[0], &columns[0], &values[0], starts.shape[0] - 1)


def multiply_sparse(
    const int64_t[::1] starts not None, const int32_t[::1] columns not None,
    const float[::1] values not None, const float[:, ::1] dense not None,
    float[:, ::1] product not None, str isa,
):
    """Set `product` to the rows between `starts` times `dense`. Both are padded."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef fv_sparse sparse = sparse_rows(starts, columns, values, dense.shape[0])
    cdef int64_t stride = dense.shape[1]
    require(stride % FV_LINE_FLOATS == 0, "the rows are not padded")
    require(product.shape[0] == sparse.n_rows and product.shape[1] == stride, "bad product shape")
    with nogil:
        kernels.multiply_sparse(&sparse, &dense[0, 0], stride, &product[0, 0])


def softmax_losses(float[:, ::1] scores not None, const int64_t[::1] targets not None, str isa):
    """Return -log softmax at each row's target, and replace the scores with the gradients."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    require(targets.shape[0] == scores.shape[0], "a target is needed for each row")
    check_below(targets, scores.shape[1])
    cdef float[::1] losses = np.empty(scores.shape[0], np.float32)
    cdef Py_ssize_t row
    with nogil:
        for row in range(scores.shape[0]):
            losses[row] = kernels.softmax_loss(&scores[row, 0], scores.shape[1], targets[row])
    return np.asarray(losses)


def adam_step(
    float[::1] weights not None, float[:, ::1] averages not None,
    const float[::1] gradient not None, float rate, float shrink, float mean_share,
    float square_share, str isa,
):
    """`averages` has two rows, of the gradient and of its square; see adam.h."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t size = weights.shape[0]
    require(averages.shape[0] == 2 and averages.shape[1] == gradient.shape[0] == size, "bad shapes")
    cdef fv_adam step = fv_adam(&weights[0], &averages[0, 0], &averages[1, 0], &gradient[0], size,
                                rate, shrink, mean_share, square_share)
    with nogil:
        kernels.adam_step(&step)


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
