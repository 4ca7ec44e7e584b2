# From one text to its vector, for calls in a loop. Rows travel as the bytes of uint32s, since an
# array takes longer to make than a sentence takes to scan.

from libc.math cimport isfinite, sqrt

cdef extern from "Python.h":
    char *PyByteArray_AsString(object)


cdef class PieceRows:
    """The rows of a text's tokens. `cut` gives those of a piece, and is asked once for each.

    Threads may share one: the GIL is held throughout, but for the calls of `cut`.
    """

    cdef fv_piece_table table
    cdef object cut
    cdef bytearray starts, known  # as in fv_expansions
    cdef uint32_t n_cut
    cdef readonly size_t n_bytes  # about what it takes in memory

    def __cinit__(self, cut):
        self.cut, self.starts, self.known = cut, bytearray(sizeof(uint32_t)), bytearray()

    def __dealloc__(self):
        fv_clear_pieces(&self.table)

    def rows(self, text):
        """None for a text with a NUL, form feed or vertical tab, at which `cut` may not split."""
        cdef bytes padded = (<str?>str(text)).encode("utf-8", "surrogatepass") + TEXT_PADDING
        cdef const char *start = padded
        cdef size_t length = len(padded) - FV_TEXT_PADDING, most_pieces = length // 2 + 1
        if memchr(start, 0, length) or memchr(start, 11, length) or memchr(start, 12, length):
            return None
        if length >= 1 << 28:
            return None
        cdef fv_scan scan
        scan.pieces = <uint32_t *>malloc((2 * most_pieces + length) * sizeof(uint32_t))
        if scan.pieces == NULL:
            raise MemoryError
        scan.misses = scan.pieces + most_pieces
        scan.line_ends = scan.misses + most_pieces
        try:
            fv_scan_text(&self.table, start, <uint32_t>length, &scan)
            if fv_add_misses(&self.table, start, &scan) < 0:
                raise MemoryError
            while self.n_cut < self.table.n_pieces:
                self.cut_next()
            return self.expanded(scan.pieces, scan.n_pieces)
        finally:
            free(scan.pieces)

    cdef cut_next(self):
        cdef uint32_t number = self.n_cut, end
        cdef size_t first = self.table.starts[number], last = self.table.starts[number + 1] - 1
        cdef bytes found = self.cut(
            self.table.spellings[first:last].decode("utf-8", "surrogatepass")
        )
        if number == self.n_cut:  # or another thread did it meanwhile
            self.known += found
            end = <uint32_t>(len(self.known) // sizeof(uint32_t))
            self.starts += (<const char *>&end)[:sizeof(end)]
            self.n_cut += 1
            self.n_bytes += last - first + len(found) + 64

    cdef bytes expanded(self, const uint32_t *pieces, uint32_t n_pieces):
        cdef const uint32_t *starts = <const uint32_t *>PyByteArray_AsString(self.starts)
        cdef fv_expansions table = fv_expansions(
            starts, <const uint32_t *>PyByteArray_AsString(self.known), self.n_cut,
            starts[self.n_cut]
        )
        cdef int64_t n_rows = 0
        cdef uint32_t k
        for k in range(n_pieces):
            n_rows += starts[pieces[k] + 1] - starts[pieces[k]]
        cdef uint32_t *rows = <uint32_t *>malloc((n_rows + 1) * sizeof(uint32_t))
        if rows == NULL:
            raise MemoryError
        try:
            fv_expand_pieces(&table, pieces, n_pieces, NULL, 0, rows, n_rows, NULL)
            return (<const char *>rows)[:n_rows * sizeof(uint32_t)]
        finally:
            free(rows)


cdef class RowMeans:
    """`mean_rows` for one list at a time. It sees later edits of the matrix."""

    cdef const unsigned char[:, ::1] matrix
    cdef Py_ssize_t width
    cdef bint normalize
    cdef object empty, shape, dtype

    def __cinit__(self, const unsigned char[:, ::1] matrix not None, bint normalize):
        self.matrix, self.width = matrix, matrix.shape[1] // sizeof(float)
        if self.width * sizeof(float) != <size_t>matrix.shape[1]:
            raise ValueError("the rows are not float32s")
        self.normalize = normalize
        self.empty, self.shape, self.dtype = np.empty, (1, self.width), np.dtype(np.float32)

    def mean(self, bytes packed not None):
        """As a matrix of one row; or None if it is zero or not finite."""
        cdef const uint32_t *rows = <const uint32_t *><const char *>packed
        cdef Py_ssize_t k, n_rows = len(packed) // sizeof(uint32_t)
        for k in range(n_rows):
            if rows[k] >= self.matrix.shape[0]:
                raise ValueError("a row is out of range")
        result = self.empty(self.shape, self.dtype)
        cdef float[:, ::1] view = result
        cdef float *mean = &view[0, 0]
        fv_mean_of_rows(&self.matrix[0, 0], self.width, rows, n_rows, mean)
        cdef float square = 0, scale
        for k in range(self.width):
            square += mean[k] * mean[k]
        if square == 0 or not isfinite(square):
            return None
        if self.normalize:
            scale = <float>(1 / sqrt(square))
            for k in range(self.width):
                mean[k] *= scale
        return result
