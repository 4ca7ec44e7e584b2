# Part of _core.pyx: from texts to a classifier's labels.

from cpython.unicode cimport PyUnicode_AsUTF8String

from fastvec.errors import FormatError

cdef extern from "classify/reader.h" nogil:
    enum:
        FV_CENTROIDS

    ctypedef struct fv_input_rows:
        const unsigned char *values
        const uint8_t *codes
        const float *centroids
        int64_t part_width
        const uint8_t *length_codes
        const float *lengths

    ctypedef struct fv_encoder:
        const fv_kernels *kernels
        const fv_dictionary *dictionary
        fv_input_rows inputs
        int64_t width
        int64_t stride
        bint counts_unlisted

    ctypedef struct fv_reader:
        pass

    int64_t fv_reader_bytes(const fv_encoder *encoder, int64_t cache_bytes)
    fv_reader *fv_open_reader(const fv_encoder *encoder, int64_t cache_bytes, void *memory)
    void fv_close_reader(fv_reader *reader)
    int64_t fv_read_text(fv_reader *reader, const char *text, int64_t length, float *hidden)

cdef extern from "classify/labels.h" nogil:
    ctypedef struct fv_outputs:
        const fv_kernels *kernels
        fv_loss loss
        void *const *rows
        int64_t stride
        uint32_t n_labels
        const uint32_t *children

    ctypedef struct fv_guess:
        float probability
        uint32_t label

    int fv_probabilities(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                         float *probabilities)
    int64_t fv_best_labels(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                           int64_t topn, float threshold, fv_guess *best)
    void fv_link_children(const int64_t *counts, uint32_t n_labels, int64_t *scratch,
                          uint32_t *children)

cdef object frombuffer = np.frombuffer

cdef enum:
    QUICK_BYTES = 512  # such a text is done sooner than another thread could take the GIL


cpdef bytes text_bytes(text):
    """Bytes that were not UTF-8 when they were read are as they were."""
    if type(text) is bytes:
        return text
    try:
        return PyUnicode_AsUTF8String(text)
    except UnicodeEncodeError:
        try:
            return text.encode("utf-8", "surrogateescape")
        except UnicodeEncodeError:
            return text.encode("utf-8", "surrogatepass")


cdef int64_t finite(int64_t status) except -1 nogil:
    if status < 0:
        raise FormatError("the classifier is damaged: its weights hold NaN or huge numbers")
    return status


cdef class Workspace:
    """What one thread needs to classify, with its cache of words."""

    cdef fv_reader *reader
    cdef uint8_t[::1] memory
    cdef fv_guess *guesses  # two for each label: room to work in, and then the best
    cdef float[::1] hidden

    def __dealloc__(self):
        fv_close_reader(self.reader)
        free(self.guesses)

    cdef int64_t read(self, const char *text, int64_t length) except -1 nogil:
        cdef int64_t n_rows = fv_read_text(self.reader, text, length, &self.hidden[0])
        check_memory(n_rows)
        return n_rows


cdef class Batch:
    """Texts that can be read without the GIL."""

    cdef list texts
    cdef Py_ssize_t count
    cdef size_t[:, ::1] spans

    def __cinit__(self, list texts not None):
        self.texts, self.count = [text_bytes(each) for each in texts], len(texts)
        self.spans = np.empty((self.count, 2), np.uintp)
        cdef Py_ssize_t k
        cdef bytes text
        for k, text in enumerate(self.texts):
            self.spans[k, 0], self.spans[k, 1] = <size_t><const char *>text, len(text)

    cdef int64_t read(self, Py_ssize_t k, Workspace space) except -1 nogil:
        return space.read(<const char *>self.spans[k, 0], self.spans[k, 1])


cdef class Predictor:
    """Any number of threads may use one at once. A text is a string or bytes.

    `inputs` is the bytes of rows of floats; or codes, centroids, the width of a part, and either
    the codes and centroids of the rows' lengths or two Nones. `outputs` is padded.
    """

    cdef fv_encoder encoder
    cdef fv_outputs outputs
    cdef int64_t cache_bytes
    cdef list labels, free_spaces, borrowed
    cdef readonly object children

    def __cinit__(
        self, *, Dictionary dictionary not None, inputs, outputs, int64_t vector_size, str loss,
        list labels not None, const int64_t[::1] label_counts not None, bint counts_unlisted,
        int64_t cache_bytes, str isa,
    ):
        cdef Py_ssize_t n_labels = len(labels)
        require(0 < vector_size < 2**30 and 0 < n_labels < 2**30, "bad size")
        require(not dictionary.grows and label_counts.shape[0] == n_labels, "bad dictionary")
        require(np.min(label_counts) >= 0 and np.sum(label_counts, dtype="d") < 1e15, "bad counts")
        self.labels, self.free_spaces, self.cache_bytes = list(labels), [], cache_bytes
        self.borrowed = [dictionary, outputs]
        self.encoder.kernels, self.encoder.dictionary = kernels_of(isa), &dictionary.dictionary
        self.encoder.width, self.encoder.stride = vector_size, padded_width(vector_size)
        self.encoder.counts_unlisted = counts_unlisted
        n_rows = dictionary.n_rows
        if isinstance(inputs, tuple):
            codes, centroids, part_width, length_codes, lengths = inputs
            self.borrow_codes(n_rows, codes, centroids, part_width, length_codes, lengths)
        else:
            self.borrow_values(n_rows, inputs)

        cdef int64_t stride = self.encoder.stride
        cdef size_t first = <size_t>cells_of(outputs, (n_labels, stride), 0)
        cdef size_t[::1] rows = np.arange(n_labels, dtype=np.uintp) * (4 * stride) + first
        self.children = np.zeros((n_labels - 1, 2), np.uint32)
        cdef uint32_t[:, ::1] children = self.children
        cdef int64_t[::1] scratch = np.empty(2 * n_labels, np.int64)
        if n_labels > 1:
            fv_link_children(&label_counts[0], <uint32_t>n_labels, &scratch[0], &children[0, 0])
        self.children.flags.writeable = False
        self.borrowed.append(rows)
        self.outputs = fv_outputs(self.encoder.kernels, CLASSIFIER_LOSSES[loss], <void **>&rows[0],
                                  stride, <uint32_t>n_labels, &children[0, 0])

    cdef borrow_values(self, int64_t n_rows, const uint8_t[:, ::1] values):
        require(values is not None and 0 < values.shape[0] == n_rows, "bad number of rows")
        require(values.shape[1] == 4 * self.encoder.width, "bad width of rows")
        self.borrowed.append(values)
        self.encoder.inputs.values = &values[0, 0]

    cdef borrow_codes(
        self, int64_t n_rows, const uint8_t[:, ::1] codes, const float[::1] centroids,
        int64_t part_width, const uint8_t[::1] length_codes, const float[::1] lengths,
    ):
        cdef int64_t width = self.encoder.width
        require(codes is not None and centroids is not None and part_width > 0, "no codes")
        require(codes.shape[0] == n_rows and codes.shape[1] == -(-width // part_width), "bad codes")
        require(centroids.shape[0] == FV_CENTROIDS * width, "bad centroids")
        self.borrowed += [codes, centroids]
        self.encoder.inputs.codes, self.encoder.inputs.centroids = &codes[0, 0], &centroids[0]
        self.encoder.inputs.part_width = part_width
        if length_codes is not None:
            require(length_codes.shape[0] == n_rows and lengths is not None, "bad lengths")
            require(lengths.shape[0] == FV_CENTROIDS, "bad lengths")
            self.borrowed += [length_codes, lengths]
            self.encoder.inputs.length_codes = &length_codes[0]
            self.encoder.inputs.lengths = &lengths[0]

    cdef Workspace take_space(self):
        """The caller puts it back in `free_spaces`."""
        if self.free_spaces:
            return self.free_spaces.pop()
        cdef Workspace space = Workspace()
        space.hidden = aligned_floats(self.encoder.stride)
        # NumPy asks Linux for huge pages, which spare the TLB.
        space.memory = np.zeros(fv_reader_bytes(&self.encoder, self.cache_bytes), np.uint8)
        space.reader = fv_open_reader(&self.encoder, self.cache_bytes, &space.memory[0])
        space.guesses = <fv_guess *>malloc(2 * sizeof(fv_guess) * self.outputs.n_labels)
        if space.guesses == NULL:
            raise MemoryError
        return space

    cdef int64_t rank(
        self, Workspace space, const char *text, int64_t length, int64_t topn, float threshold,
        fv_guess *best,
    ) except -1 nogil:
        if space.read(text, length) == 0:
            return 0
        return finite(fv_best_labels(&self.outputs, &space.hidden[0], space.guesses, topn,
                                     threshold, best))

    cdef list as_pairs(self, const fv_guess *best, int64_t count):
        return [(self.labels[best[k].label], best[k].probability) for k in range(count)]

    cdef tuple as_columns(self, const fv_guess *best, int64_t count):
        cdef bytearray numbers = bytearray(count * sizeof(double))
        cdef double probability
        cdef char *place = numbers
        cdef Py_ssize_t k
        for k in range(count):
            probability = best[k].probability
            memcpy(place + k * sizeof(double), &probability, sizeof(double))
        return tuple([self.labels[best[k].label] for k in range(count)]), frombuffer(numbers)

    def best_of_one(self, text, int64_t topn, float threshold, bint are_apart=False):
        """Up to `topn` pairs of a label and its probability; or those in a tuple and an array."""
        require(topn > 0, "bad topn")
        cdef bytes encoded = text_bytes(text)
        cdef const char *start = encoded
        cdef int64_t count, length = len(encoded), n_labels = self.outputs.n_labels
        cdef Workspace space = self.take_space()
        cdef fv_guess *best = space.guesses + n_labels
        if length < QUICK_BYTES:
            count = self.rank(space, start, length, min(topn, n_labels), threshold, best)
        else:
            with nogil:
                count = self.rank(space, start, length, min(topn, n_labels), threshold, best)
        answer = self.as_columns(best, count) if are_apart else self.as_pairs(best, count)
        self.free_spaces.append(space)
        return answer

    def best(self, list texts not None, int64_t topn, float threshold):
        """The same for each text."""
        require(topn > 0, "bad topn")
        topn = min(topn, self.outputs.n_labels)
        cdef Batch batch = Batch(texts)
        cdef Workspace space = self.take_space()
        cdef uint32_t[:, ::1] room = np.empty((batch.count, topn * sizeof(fv_guess) // 4), "u4")
        cdef int64_t[::1] counts = np.empty(batch.count, np.int64)
        cdef Py_ssize_t k
        with nogil:
            for k in range(batch.count):
                counts[k] = self.rank(space, <const char *>batch.spans[k, 0], batch.spans[k, 1],
                                      topn, threshold, <fv_guess *>&room[k, 0])
        self.free_spaces.append(space)
        return [self.as_pairs(<fv_guess *>&room[k, 0], counts[k]) for k in range(batch.count)]

    def probabilities(self, list texts not None):
        """A row for each text; of zeros, if nothing in it is known."""
        cdef Batch batch = Batch(texts)
        cdef Workspace space = self.take_space()
        result = np.zeros((batch.count, self.outputs.n_labels), np.float32)
        cdef float[:, ::1] rows = result
        cdef Py_ssize_t k
        with nogil:
            for k in range(batch.count):
                if batch.read(k, space):
                    finite(fv_probabilities(&self.outputs, &space.hidden[0], space.guesses,
                                            &rows[k, 0]))
        self.free_spaces.append(space)
        return result

    def hidden(self, list texts not None):
        """For each text, the mean of its input rows."""
        cdef Batch batch = Batch(texts)
        cdef Workspace space = self.take_space()
        result = np.empty((batch.count, self.encoder.width), np.float32)
        cdef float[:, ::1] rows = result
        cdef Py_ssize_t k, column
        with nogil:
            for k in range(batch.count):
                batch.read(k, space)
                for column in range(rows.shape[1]):
                    rows[k, column] = space.hidden[column]
        self.free_spaces.append(space)
        return result
