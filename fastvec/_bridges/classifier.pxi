# Part of _core.pyx: training and quantising a classifier.

cdef extern from "train/classifier.h" nogil:
    ctypedef enum fv_loss:
        FV_HIERARCHICAL
        FV_NEGATIVE
        FV_SOFTMAX
        FV_ONE_VS_ALL

    ctypedef struct fv_texts:
        const uint32_t *ids
        const int64_t *offsets
        int64_t count
        uint32_t end
        const uint32_t *hashes
        const uint8_t *is_label
        fv_row_lists rows
        const fv_dictionary *dictionary

    ctypedef struct fv_classifier_job:
        fv_texts texts
        fv_row_lists labels
        float *inputs
        float *outputs
        int64_t width
        int64_t stride
        uint32_t n_labels
        fv_loss loss
        fv_row_lists paths
        const fv_alias *noise
        int32_t negative
        float least_probability
        int64_t screen_life
        float least_gradient
        uint8_t *rests
        int32_t longest_rest
        int64_t epochs
        double alpha
        uint64_t seed

    ctypedef struct fv_buffer:
        void *memory
        int64_t n_bytes

    ctypedef struct fv_learner:
        fv_totals totals

    fv_learner *fv_new_learner(const fv_classifier_job *job)
    void fv_free_learner(fv_learner *learner)
    uint32_t *fv_text_buckets(const fv_texts *texts, int64_t text, fv_buffer *room, int64_t *count)

CLASSIFIER_LOSSES = {
    "softmax": FV_SOFTMAX, "hierarchical": FV_HIERARCHICAL, "one-vs-all": FV_ONE_VS_ALL,
    "negative": FV_NEGATIVE,
}


cdef class TextRows:
    """A stream of ids, and the input rows that its `words` stand for. The last word ends a text."""

    cdef fv_texts texts
    cdef Dictionary dictionary
    cdef list borrowed

    def __cinit__(
        self, Dictionary dictionary not None, list words not None,
        const uint32_t[::1] ids not None, const int64_t[::1] offsets not None,
    ):
        check_bounds(offsets, ids.shape[0])
        require(len(words) > 0 and offsets.shape[0] > 1, "there are no words or no texts")
        check_below(ids, len(words))
        found = dictionary.look_up(words)
        cdef const uint32_t[::1] hashes = found[0], rows = found[3]
        cdef const uint8_t[::1] is_label = found[1].view(np.uint8)
        cdef const int64_t[::1] starts = found[2]
        self.dictionary, self.borrowed = dictionary, [ids, offsets, found]
        self.texts = fv_texts(&ids[0], &offsets[0], offsets.shape[0] - 1, <uint32_t>len(words) - 1,
                              &hashes[0], &is_label[0], fv_row_lists(&starts[0], &rows[0], 0),
                              &dictionary.dictionary)

    def list_runs(self, int64_t begin, int64_t end):
        """Have a growing dictionary meet the runs of words in some of the texts."""
        require(0 <= begin <= end <= self.texts.count and self.dictionary.grows, "no such texts")
        cdef fv_buffer room = fv_buffer(NULL, 0)
        cdef uint32_t *buckets
        cdef int64_t text, count
        try:
            with nogil:
                for text in range(begin, end):
                    buckets = fv_text_buckets(&self.texts, text, &room, &count)
                    check_memory(fv_list_buckets(&self.dictionary.dictionary, buckets, count)
                                 if buckets else -1)
        finally:
            free(room.memory)


cdef class ClassifierJob:
    """As classifier.h describes it. The matrices are padded, and no text has a label twice. The
    dictionary grows no more."""

    cdef fv_classifier_job job
    cdef const fv_kernels *kernels
    cdef int64_t chunk_size
    cdef readonly int64_t n_chunks
    cdef list borrowed

    def __cinit__(
        self, *, TextRows texts not None, const int64_t[::1] label_starts not None,
        const uint32_t[::1] labels not None, inputs, outputs, int64_t vector_size, str loss,
        HuffmanTree tree, AliasTable noise, int32_t negative, float least_probability,
        int64_t screen_life, float least_gradient, uint8_t longest_rest, int64_t chunk_size,
        int64_t epochs, double alpha, uint64_t seed, str isa,
    ):
        cdef fv_classifier_job *job = &self.job
        cdef const uint32_t[:, ::1] entries
        require(0 < vector_size < 2**30 and min(epochs, chunk_size, longest_rest) > 0, "bad size")
        require(2 <= len(outputs) < 2**31 and 0 <= negative < 2**20, "bad number of labels")
        require(label_starts.shape[0] == texts.texts.count + 1, "the labels do not match the texts")
        check_bounds(label_starts, labels.shape[0])
        check_below(labels, len(outputs))
        cdef int64_t text, at
        cdef int64_t[::1] last_text = np.full(len(outputs), -1, np.int64)
        for text in range(texts.texts.count):
            for at in range(label_starts[text], label_starts[text + 1]):
                require(last_text[labels[at]] != text, "a text has a label twice")
                last_text[labels[at]] = text
        texts.dictionary.grows = False
        cdef uint8_t[::1] rests = np.ones(texts.texts.count, np.uint8)
        self.borrowed = [texts, label_starts, labels, inputs, outputs, tree, noise, rests]
        self.kernels, self.chunk_size = kernels_of(isa), chunk_size
        self.n_chunks = (texts.texts.count - 1) // chunk_size + 1
        job.texts, job.labels = texts.texts, fv_row_lists(&label_starts[0], &labels[0], 0)
        job.width, job.stride, job.n_labels = vector_size, padded_width(vector_size), len(outputs)
        job.inputs = <float *>cells_of(inputs, (texts.dictionary.n_rows, job.stride), 0)
        job.outputs = <float *>cells_of(outputs, (job.n_labels, job.stride), 0)
        job.loss, job.epochs, job.alpha, job.seed = CLASSIFIER_LOSSES[loss], epochs, alpha, seed
        job.screen_life, job.least_gradient = screen_life, least_gradient
        job.rests, job.longest_rest = &rests[0], longest_rest
        if job.loss == FV_HIERARCHICAL:
            require(tree is not None and len(tree.starts) == job.n_labels + 1, "bad tree")
            job.paths = tree.paths
        elif job.loss == FV_NEGATIVE:
            require(noise is not None and len(noise.entries) == job.n_labels, "bad noise")
            entries = noise.entries
            job.noise, job.negative = <const fv_alias *>&entries[0, 0], negative
        else:
            job.least_probability = least_probability

    def new_worker(self):
        return ClassifierWorker(self)


cdef class ClassifierWorker:
    """One thread's state, with the same methods as `Worker`."""

    cdef ClassifierJob job
    cdef fv_learner *learner

    def __cinit__(self, ClassifierJob job not None):
        self.job, self.learner = job, fv_new_learner(&job.job)
        if self.learner == NULL:
            raise MemoryError

    def __dealloc__(self):
        fv_free_learner(self.learner)

    def train(self, int64_t epoch, int64_t begin, int64_t end):
        require(0 <= begin <= end <= self.job.n_chunks, "no such chunks")
        cdef int64_t chunk, size = self.job.chunk_size, n_texts = self.job.job.texts.count
        with nogil:
            for chunk in range(begin, end):  # so that batches do not depend on the calls
                check_memory(self.job.kernels.train_examples(
                    self.learner, epoch, chunk * size, min((chunk + 1) * size, n_texts)))
        cdef fv_totals totals = self.learner.totals
        return totals.loss, totals.predictions, totals.decisions

    def reset(self):
        self.learner.totals = fv_totals(0.0, 0, 0)


def nearest_centroids(
    const float[:, :] points not None, const float[:, ::1] centroids not None, str isa
):
    """For each point, the number of the nearest of up to 256 centroids."""
    cdef const fv_kernels *kernels = kernels_of(isa)
    cdef int64_t n_points = points.shape[0], width = points.shape[1]
    require(0 < centroids.shape[0] <= 256 and 0 < width == centroids.shape[1], "bad centroids")
    padded = np.zeros((width, n_points + 64 - n_points % 64), np.float32)
    padded[:, :n_points] = np.transpose(points)
    cdef const float[:, ::1] columns = padded
    cdef uint8_t[::1] nearest = np.empty(columns.shape[1], np.uint8)
    with nogil:
        kernels.nearest_centroids(&columns[0, 0], columns.shape[1], width, &centroids[0, 0],
                                  <int>centroids.shape[0], &nearest[0])
    return np.asarray(nearest)[:n_points]
