# Part of _core.pyx: training GloVe.

cdef extern from "train/glove.h" nogil:
    enum:
        FV_SEGMENT_RECORDS

    ctypedef struct fv_glove_target:
        pass

    ctypedef struct fv_glove_scalars:
        pass

    ctypedef struct fv_glove_side:
        void *rows
        fv_glove_scalars *scalars

    ctypedef struct fv_glove_job:
        const int64_t *row_starts
        const uint32_t *segment_rows
        const int32_t *columns
        const fv_glove_target *targets
        int64_t n_records
        int64_t n_segments
        int64_t chunk_segments
        fv_glove_side words
        fv_glove_side contexts
        int fraction_bits
        int64_t vector_size
        int64_t stride
        float alpha
        uint64_t seed

    void fv_prepare_glove_rows(const int64_t *row_starts, int64_t n_rows, int32_t *columns,
                               void *values, double x_max, double exponent, uint64_t seed)
    void fv_train_glove_chunks(const fv_glove_job *job, const fv_trainers *trainers, int64_t epoch,
                               int64_t begin, int64_t end, double *loss, int64_t *n_trained)

SEGMENT_RECORDS = FV_SEGMENT_RECORDS


def prepare_glove_rows(
    const int64_t[::1] row_starts not None, int32_t[::1] columns not None,
    float[::1] values not None, double x_max, double exponent, uint64_t seed,
):
    """Shuffle the rows between these starts, and overwrite their counts with targets."""
    require(columns.shape[0] == values.shape[0], "the columns do not match the values")
    require(np.all(np.diff(row_starts, prepend=0, append=columns.shape[0]) >= 0), "bad starts")
    with nogil:
        fv_prepare_glove_rows(&row_starts[0], row_starts.shape[0] - 1, &columns[0], &values[0],
                              x_max, exponent, seed)


cdef class GloveJob:
    """Prepared rows, and a pair of (rows, scalars) for each side, as train/glove.h describes."""

    cdef fv_glove_job job
    cdef const fv_trainers *trainers
    cdef list borrowed

    def __cinit__(
        self, *,
        const int64_t[::1] row_starts not None,
        const int32_t[::1] columns not None,
        const float[::1] targets not None,
        words, contexts, int64_t vector_size, int64_t chunk_segments, float alpha, uint64_t seed,
        str isa, int fraction_bits=0,
    ):
        cdef fv_glove_job *job = &self.job
        cdef int64_t n_words = row_starts.shape[0] - 1, n_records = columns.shape[0]
        require(longest_part(row_starts, n_records, 0) > 0 and n_words < 2**31, "bad starts")
        require(targets.shape[0] == n_records, "the columns do not match the targets")
        require(0 <= np.min(columns) and np.max(columns) < n_words, "a column is out of range")
        require(0 < vector_size < 2**30 and 0 < chunk_segments < 2**30, "bad size")
        firsts = np.arange(0, n_records, FV_SEGMENT_RECORDS)
        cdef const uint32_t[::1] segment_rows = (
            np.searchsorted(row_starts, firsts, "right").astype(np.uint32) - 1
        )
        self.borrowed = [row_starts, columns, targets, segment_rows]
        self.trainers = trainers_of(isa, fraction_bits)

        job.row_starts, job.columns = &row_starts[0], &columns[0]
        job.targets = <const fv_glove_target *>&targets[0]
        job.n_records, job.chunk_segments = n_records, chunk_segments
        job.segment_rows, job.n_segments = &segment_rows[0], segment_rows.shape[0]
        job.vector_size, job.stride = vector_size, padded_width(vector_size, fraction_bits)
        job.alpha, job.seed, job.fraction_bits = alpha, seed, fraction_bits
        job.words = self.borrow_side(words[0], words[1], n_words)
        job.contexts = self.borrow_side(contexts[0], contexts[1], n_words)

    cdef fv_glove_side borrow_side(self, rows, float[:, ::1] scalars, int64_t n_words) except *:
        require(scalars is not None, "a matrix is missing")
        require(scalars.shape[0] == n_words and scalars.shape[1] == 4, "bad scalars")
        self.borrowed += [rows, scalars]
        cdef void *cells = cells_of(rows, (n_words, self.job.stride), self.job.fraction_bits)
        return fv_glove_side(cells, <fv_glove_scalars *>&scalars[0, 0])

    @property
    def n_chunks(self):
        return (self.job.n_segments - 1) // self.job.chunk_segments + 1

    def new_worker(self):
        return GloveWorker(self)


cdef class GloveWorker:
    cdef GloveJob job
    cdef double loss
    cdef int64_t n_trained

    def __cinit__(self, GloveJob job not None):
        self.job = job

    def train(self, int64_t epoch, int64_t begin, int64_t end):
        require(0 <= begin <= end <= self.job.n_chunks, "no such chunks")
        with nogil:
            fv_train_glove_chunks(&self.job.job, self.job.trainers, epoch, begin, end, &self.loss,
                                  &self.n_trained)
        return self.loss, self.n_trained, self.n_trained

    def reset(self):
        self.loss, self.n_trained = 0.0, 0
