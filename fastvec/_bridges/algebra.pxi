# Part of _core.pyx: sparse products for the SVD, and softmax and Adam for the neural model.

cdef extern from "count/sparse.h" nogil:
    ctypedef struct fv_sparse:
        const int64_t *starts
        const int32_t *columns
        const float *values
        int64_t n_rows

cdef extern from "train/adam.h" nogil:
    ctypedef struct fv_adam:
        float *weights
        float *means
        float *squares
        const float *gradient
        int64_t size
        float rate
        float shrink
        float mean_share
        float square_share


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
