# Checks that the bridges make before native code relies on an array.


cdef require(bint condition, str message):
    if not condition:
        raise ValueError(message)


cdef check_bounds(const int64_t[::1] bounds, int64_t limit):
    """They must cut some part of [0, limit] into runs."""
    is_rising = np.all(np.diff(bounds, prepend=0, append=limit) >= 0)
    require(bounds.shape[0] > 0 and is_rising, "the bounds are out of order or out of range")


cdef check_below(indices, int64_t limit):
    array = np.asarray(indices)
    require(array.size == 0 or 0 <= array.min() <= array.max() < limit, "an index is out of range")
