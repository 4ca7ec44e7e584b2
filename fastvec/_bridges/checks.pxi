# Checks that the bridges make before native code relies on an array.


cdef require(bint condition, str message):
    if not condition:
        raise ValueError(message)


cdef inline int check_memory(int64_t status) except -1 nogil:
    """A native function that ran out of memory returns a negative number."""
    if status < 0:
        raise MemoryError
    return 0


cdef check_bounds(const int64_t[::1] bounds, int64_t limit):
    """They must cut some part of [0, limit] into runs."""
    cdef Py_ssize_t k, last = bounds.shape[0] - 1
    cdef bint is_rising = last >= 0 and bounds[0] >= 0 and bounds[last] <= limit
    for k in range(last):
        is_rising &= bounds[k] <= bounds[k + 1]
    require(is_rising, "the bounds are out of order or out of range")


cdef check_below(indices, int64_t limit):
    array = np.asarray(indices)
    require(array.size == 0 or 0 <= array.min() <= array.max() < limit, "an index is out of range")
