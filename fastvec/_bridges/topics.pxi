# Part of _core.pyx: LDA.

cdef extern from "count/topics.h" nogil:
    ctypedef struct fv_topic_model:
        const uint32_t *words
        const int64_t *offsets
        uint16_t *topics
        int32_t n_topics
        int64_t stride
        int32_t *word_counts
        int32_t *document_counts
        float word_prior
        float word_prior_sum

    ctypedef struct fv_topic_block:
        int64_t first_document
        int64_t end_document
        uint32_t first_word
        uint32_t end_word
        uint64_t key
        const float *document_prior
        int64_t *totals
        float *scratch


cdef class TopicSampler:
    """The state that topics.h describes. The counts start as zeros, and are filled in here."""

    cdef fv_topic_model model
    cdef const fv_kernels *kernels
    cdef int64_t n_documents
    cdef list borrowed

    def __cinit__(
        self, *,
        const uint32_t[::1] words not None, const int64_t[::1] offsets not None,
        uint16_t[::1] topics not None, int32_t n_topics,
        int32_t[:, ::1] word_counts not None, int32_t[:, ::1] document_counts not None, str isa,
    ):
        cdef int64_t document, at, stride = word_counts.shape[1]
        self.n_documents = offsets.shape[0] - 1
        require(topics.shape[0] == words.shape[0], "a topic is needed for each token")
        require(0 < n_topics <= min(stride, 2**16) and stride % FV_LINE_FLOATS == 0, "bad padding")
        require(document_counts.shape[0] == self.n_documents, "bad number of documents")
        require(document_counts.shape[1] == stride, "bad padding")
        check_bounds(offsets, words.shape[0])
        check_below(words, word_counts.shape[0])
        check_below(topics, n_topics)
        self.borrowed = [words, offsets, topics, word_counts, document_counts]
        self.kernels = kernels_of(isa)
        self.model = fv_topic_model(&words[0], &offsets[0], &topics[0], n_topics, stride,
                                    &word_counts[0, 0], &document_counts[0, 0], 0.0, 0.0)
        with nogil:
            for document in range(self.n_documents):
                for at in range(offsets[document], offsets[document + 1]):
                    word_counts[words[at], topics[at]] += 1
                    document_counts[document, topics[at]] += 1

    def sample(
        self, documents, words, const float[::1] document_prior not None, float word_prior,
        float word_prior_sum, int64_t[::1] totals not None, uint64_t key,
    ):
        """Sample a block, given as two ranges, and keep `totals` up to date. Return its loss."""
        cdef fv_topic_model model = self.model
        model.word_prior, model.word_prior_sum = word_prior, word_prior_sum
        require(document_prior.shape[0] == totals.shape[0] == model.stride, "bad padding")
        require(0 <= documents[0] <= documents[1] <= self.n_documents, "no such documents")
        # The totals are copied here too, so that they share no cache line with another thread's.
        cdef float[::1] scratch = aligned_floats(5 * model.stride)
        cdef int64_t[::1] own_totals = np.asarray(scratch[3 * model.stride:]).view(np.int64)
        own_totals[:] = totals
        cdef fv_topic_block block = fv_topic_block(
            documents[0], documents[1], words[0], words[1], key, &document_prior[0],
            &own_totals[0], &scratch[0])
        cdef double loss
        with nogil:
            loss = self.kernels.sample_topics(&model, &block)
        totals[:] = own_totals
        return loss


def fold_in_topics(
    const int64_t[::1] starts not None, const int32_t[::1] columns not None,
    const float[::1] values not None, const float[:, ::1] word_rows not None,
    const float[::1] prior not None, str isa,
):
    """For each document between `starts`, its expected tokens by topic plus the prior. Padded."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef fv_sparse documents = sparse_rows(starts, columns, values, word_rows.shape[0])
    cdef int64_t stride = prior.shape[0]
    require(word_rows.shape[1] == stride and stride % FV_LINE_FLOATS == 0, "bad padding")
    cdef float[::1] sums = aligned_floats(stride)
    cdef float[:, ::1] mixtures = np.empty((documents.n_rows, stride), np.float32)
    with nogil:
        kernels.fold_in_topics(&documents, &word_rows[0, 0], &prior[0], stride, &sums[0],
                               &mixtures[0, 0])
    return np.asarray(mixtures)
