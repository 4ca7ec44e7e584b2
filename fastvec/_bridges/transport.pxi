# Part of _core.pyx: lower bounds on Word Mover's Distances.

cdef extern from "search/transport.h" nogil:
    ctypedef struct fv_transport:
        const float *costs
        const double *query_masses
        int64_t stride
        const int32_t *words
        const double *masses
        int64_t n_words
        float *scratch

    int64_t fv_transport_room(int64_t n_words, int64_t stride)


def bound_transports(
    const float[:, ::1] costs not None, const double[::1] query_masses not None,
    const int64_t[::1] starts not None, const int32_t[::1] words not None,
    const double[::1] masses not None, const int64_t[::1] documents not None, int n_rounds,
    double limit, str isa,
):
    """A lower bound for each of `documents`, whose entries lie between `starts`; see transport.h.

    Only those documents are checked, since a call may be for a few of very many.
    """
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t k, at, first, end, longest = 0, stride = costs.shape[1]
    require(0 < stride == query_masses.shape[0], "a mass is needed for each column")
    require(stride % FV_LINE_FLOATS == 0, "the rows are not padded")
    require(words.shape[0] == masses.shape[0], "a mass is needed for each word")
    cdef bint are_known = True
    for k in range(documents.shape[0]):
        require(0 <= documents[k] < starts.shape[0] - 1, "no such document")
        first, end = starts[documents[k]], starts[documents[k] + 1]
        require(0 <= first < end <= words.shape[0], "a document is empty or out of range")
        longest = max(longest, end - first)
        for at in range(first, end):
            are_known &= 0 <= words[at] < costs.shape[0]
    require(are_known, "a word is out of range")

    cdef float[::1] scratch = aligned_floats(fv_transport_room(longest, stride))
    cdef double[::1] bounds = np.empty(documents.shape[0])
    cdef fv_transport pair
    with nogil:
        for k in range(documents.shape[0]):
            first, end = starts[documents[k]], starts[documents[k] + 1]
            pair = fv_transport(&costs[0, 0], &query_masses[0], stride, &words[first],
                                &masses[first], end - first, &scratch[0])
            bounds[k] = kernels.bound_transport(&pair, n_rounds, limit)
    return np.asarray(bounds)
