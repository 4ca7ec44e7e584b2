# Part of _core.pyx: training word2vec, fastText and doc2vec.

cdef extern from "train/worker.h" nogil:
    enum:
        FV_TILE_INPUTS

    ctypedef enum fv_combination:
        FV_SEPARATE
        FV_AVERAGE
        FV_SUM
        FV_CONCATENATE

    ctypedef enum fv_side:
        FV_BOTH
        FV_LEFT
        FV_RIGHT

    ctypedef struct fv_matrix:
        void *rows
        uint32_t n_copied

    ctypedef struct fv_job:
        const uint32_t *ids
        const int64_t *offsets
        int64_t n_documents
        uint32_t n_words
        const uint32_t *keep
        uint32_t last_keep
        fv_combination combination
        uint32_t window
        int32_t reach
        fv_side side
        bint shrink_windows
        int32_t negative
        int32_t noise_uses
        const fv_alias *noise
        fv_row_lists paths
        int fraction_bits
        int64_t vector_size
        int64_t stride
        int64_t output_stride
        fv_row_lists subwords
        fv_matrix composed
        void *composed_origins
        uint32_t n_composed
        uint32_t uses_a_settling
        fv_matrix documents
        fv_row_lists tags
        bint frozen
        const uint8_t *fixed_words
        fv_matrix inputs
        fv_matrix outputs
        fv_matrix nodes
        uint32_t n_parts
        int32_t tile_inputs
        bint spares_negatives
        int32_t chunk_size
        int64_t n_chunks
        int64_t epochs
        double alpha
        double min_alpha
        uint64_t seed

    ctypedef struct fv_worker:
        fv_totals totals
        float *scratch

    fv_worker *fv_new_worker(const fv_job *job)
    void fv_free_worker(fv_worker *worker)
    int fv_train_apart(fv_worker *worker, const fv_trainers *trainers, int64_t epoch, int64_t turn)
    int fv_train_chunks(fv_worker *worker, const fv_trainers *trainers, int64_t epoch,
                        int64_t begin, int64_t end)
    void fv_infer_documents(fv_worker *worker, const fv_trainers *trainers, int64_t begin,
                            int64_t end)

TILE_INPUTS = FV_TILE_INPUTS
COMBINATIONS = {
    "separate": FV_SEPARATE, "average": FV_AVERAGE, "sum": FV_SUM, "concatenate": FV_CONCATENATE,
}
SIDES = {"both": FV_BOTH, "left": FV_LEFT, "right": FV_RIGHT}


cdef class Job:
    """One run's arrays and settings, as job.h describes them.

    A matrix is a pair: its padded rows, and how many of the first are copied. `subwords` and
    `tags` are pairs of starts and rows. The chunks of a frozen job are its documents.
    """

    cdef fv_job job
    cdef const fv_trainers *trainers
    cdef list borrowed  # views that keep the arrays behind `job` alive

    def __cinit__(
        self, *,
        const uint32_t[::1] ids not None,
        const int64_t[::1] offsets not None,
        const uint32_t[::1] keep not None,
        int32_t n_words, str combination, uint32_t window, int32_t reach, int32_t negative,
        AliasTable noise, int32_t noise_uses, HuffmanTree tree,
        int64_t vector_size, inputs, outputs, nodes, int32_t tile_inputs,
        int32_t chunk_size, int64_t epochs, double alpha, double min_alpha, uint64_t seed, str isa,
        subwords=None, documents=None, tags=None, bint frozen=False,
        const uint8_t[::1] fixed_words=None, str side="both", bint shrink_windows=True,
        uint32_t n_parts=1, int fraction_bits=0, composed=None, composed_origins=None,
        uint32_t uses_a_settling=1, bint spares_negatives=False,
    ):
        cdef fv_job *job = &self.job
        require(ids.shape[0] > 0 and longest_part(offsets, ids.shape[0], 0) > 0, "bad offsets")
        require(0 < keep.shape[0] <= n_words, "bad subsampling thresholds")
        require(0 <= reach <= <int64_t>window <= 10**9 and 0 < chunk_size < 2**24, "bad window")
        require(0 < vector_size < 2**30 and epochs > 0 and 0 <= negative < 2**30, "bad size")
        require(0 < tile_inputs <= FV_TILE_INPUTS and 0 < n_parts < 2**20, "bad tile or parts")
        require(noise_uses in (1, 2, 4, 8, 16), "bad sharing of noise")
        require(not (frozen and fraction_bits), "inference takes floats")
        require(not (combination == "sum" and fraction_bits), "sums take floats")
        require(negative > 0 or tree is not None, "no loss to train")
        self.borrowed = [ids, offsets, keep]
        self.trainers = trainers_of(isa, fraction_bits)

        job.ids, job.offsets, job.n_documents = &ids[0], &offsets[0], offsets.shape[0] - 1
        job.n_words, job.keep, job.last_keep = n_words, &keep[0], keep.shape[0] - 1
        job.combination, job.frozen = COMBINATIONS[combination], frozen
        job.window, job.reach, job.negative = window, reach, negative
        job.side, job.shrink_windows = SIDES[side], shrink_windows
        job.vector_size, job.stride = vector_size, padded_width(vector_size, fraction_bits)
        job.fraction_bits = fraction_bits
        job.output_stride = job.stride
        if job.combination == FV_CONCATENATE:
            job.output_stride *= 2 * <int64_t>window + 1
        job.n_parts, job.tile_inputs, job.noise_uses = n_parts, tile_inputs, noise_uses
        job.spares_negatives = spares_negatives
        job.chunk_size, job.n_chunks = chunk_size, (ids.shape[0] - 1) // chunk_size + 1
        job.epochs, job.alpha, job.min_alpha, job.seed = epochs, alpha, min_alpha, seed

        if subwords is not None:
            require(documents is None, "subwords take no tags")
            job.inputs = self.borrow_matrix(inputs, len(inputs[0]), job.stride)
            job.subwords = self.borrow_lists(subwords[0], subwords[1], n_words, len(inputs[0]))
            if composed is not None:
                job.n_composed, job.uses_a_settling = len(composed[0]), uses_a_settling
                require(job.n_composed <= job.n_words and fixed_words is None, "bad composed rows")
                job.composed = self.borrow_matrix(composed, job.n_composed, job.stride)
                origins = self.borrow_matrix(composed_origins, job.n_composed, job.stride)
                job.composed_origins = origins.rows
        elif window > 0:
            job.inputs = self.borrow_matrix(inputs, n_words, job.stride)
        if documents is not None:
            job.documents = self.borrow_matrix(documents, len(documents[0]), job.stride)
            job.tags = self.borrow_lists(tags[0], tags[1], job.n_documents, len(documents[0]))
        else:
            require(not frozen and job.combination != FV_CONCATENATE, "this needs documents")
        if fixed_words is not None:
            require(fixed_words.shape[0] == n_words, "a table does not match the vocabulary")
            self.borrowed.append(fixed_words)
            job.fixed_words = &fixed_words[0]
        if negative:
            job.noise = <const fv_alias *>self.borrow_table(noise.entries.ravel(), 2 * job.n_words)
            job.outputs = self.borrow_matrix(outputs, n_words, job.output_stride)
        if tree is not None:
            require(len(tree.starts) == job.n_words + 1, "a table does not match the vocabulary")
            self.borrowed.append(tree)
            job.paths = tree.paths
            job.nodes = self.borrow_matrix(nodes, n_words - 1, job.output_stride)

    cdef const uint32_t *borrow_table(self, const uint32_t[::1] table, Py_ssize_t n) except NULL:
        require(table.shape[0] == n, "a table does not match the vocabulary")
        self.borrowed.append(table)
        return &table[0]

    cdef fv_matrix borrow_matrix(self, matrix, Py_ssize_t n_rows, int64_t stride) except *:
        rows, n_copied = matrix
        require(n_copied <= (0 if self.job.frozen else n_rows), "too many copies")
        self.borrowed.append(rows)
        return fv_matrix(cells_of(rows, (n_rows, stride), self.job.fraction_bits), n_copied)

    cdef fv_row_lists borrow_lists(
        self, const int64_t[::1] starts, const uint32_t[::1] rows, int64_t n_lists, int64_t n_rows
    ) except *:
        require(starts is not None and rows is not None, "a list of rows is missing")
        cdef int64_t longest = longest_part(starts, rows.shape[0], 1)
        require(starts.shape[0] == n_lists + 1 and longest > 0, "bad lists of rows")
        require(np.max(rows) < n_rows, "a listed row is out of range")
        self.borrowed += [starts, rows]
        return fv_row_lists(&starts[0], &rows[0], longest)

    @property
    def n_chunks(self):
        return self.job.n_documents if self.job.frozen else self.job.n_chunks

    def new_worker(self):
        return Worker(self)


cdef class Worker:
    """One thread's state. No two threads may use the same one at once."""

    cdef Job job
    cdef fv_worker *worker

    def __cinit__(self, Job job not None):
        self.job = job
        self.worker = fv_new_worker(&job.job)
        if self.worker == NULL:
            raise MemoryError

    def __dealloc__(self):
        fv_free_worker(self.worker)

    def train(self, int64_t epoch, int64_t begin, int64_t end):
        """Train turns [begin, end) of an epoch; return the totals since the last `reset`."""
        require(0 <= begin <= end <= self.job.n_chunks, "no such chunks")
        require(self.job.job.n_parts == 1, "this job's copies are merged in parts")
        cdef int status = 0
        with nogil:
            if self.job.job.frozen:
                fv_infer_documents(self.worker, self.job.trainers, begin, end)
            else:
                status = fv_train_chunks(self.worker, self.job.trainers, epoch, begin, end)
        return self.totals_unless_failed(status)

    def train_apart(self, int64_t epoch, int64_t turn):
        """The same for one turn, whose copies wait for `merge`."""
        require(0 <= turn < self.job.job.n_chunks and not self.job.job.frozen, "no such chunk")
        cdef int status
        with nogil:
            status = fv_train_apart(self.worker, self.job.trainers, epoch, turn)
        return self.totals_unless_failed(status)

    cdef totals_unless_failed(self, int status):
        check_memory(status)
        cdef fv_totals totals = self.worker.totals
        return totals.loss, totals.predictions, totals.decisions

    def merge(self, list workers not None, uint32_t part):
        """Merge one part of each worker's copies, in their order, using this one's scratch row."""
        require(part < self.job.job.n_parts, "no such part")
        cdef size_t[::1] sources = np.empty(len(workers), np.uintp)
        cdef Py_ssize_t k
        cdef Worker other
        for k, other in enumerate(workers):
            require(other is not None and other.job is self.job, "a worker has another job")
            sources[k] = <size_t>other.worker
        with nogil:
            for k in range(sources.shape[0]):
                self.job.trainers.merge_copies(<fv_worker *>sources[k], part, self.worker.scratch)

    def settle(self):
        """Hand all the composed words' changes to their parts, and compose them again."""
        cdef uint32_t[::1] words = np.arange(self.job.job.n_composed + 1, dtype=np.uint32)
        with nogil:
            self.job.trainers.settle_words(self.worker, &words[0], self.job.job.n_composed)

    def reset(self):
        self.worker.totals = fv_totals(0.0, 0, 0)
