# Part of _text.pyx: from one text to its vector, for a static sentence model that is called in a
# loop. Row numbers travel as the bytes of uint32s, since an array takes longer to make than a
# sentence takes to scan.

from libc.math cimport isfinite, sqrt
from libc.string cimport memset

cdef extern from "Python.h":
    char *PyByteArray_AsString(object)

cdef extern from "text/pieces.h" nogil:
    int64_t fv_add_piece(fv_piece_table *table, const char *text)
    const char *fv_find_piece(const fv_piece_table *table, const char *text, uint32_t *number)

cdef enum:
    LONGEST_PIECE = 256

cdef uint32_t no_row = 0xFFFFFFFF
NO_ROW = no_row  # holds the place of a token that is left out


cdef inline bint is_alphanumeric(char letter) noexcept:
    return c"0" <= letter <= c"9" or c"a" <= (letter | 32) <= c"z"


cdef class WordPieces:
    """Cuts printable ASCII as BERT's tokeniser does, and leaves all else to `otherwise`.

    Each mark is a word. A word is its longest start that is a token, and so on with the rest.
    """

    cdef fv_piece_table tokens
    cdef bytes rows, prefix, openers  # a row for each of the tokens
    cdef uint32_t unknown
    cdef Py_ssize_t longest_word
    cdef bint lowercase
    cdef object otherwise

    def __cinit__(self, rule, row_of, otherwise):
        """`rule` is a `BertRule`, and `row_of` gives the bytes of a token's row."""
        self.prefix, self.longest_word = rule.prefix.encode(), rule.longest_word
        self.lowercase, self.openers = rule.lowercase, rule.openers.encode()
        self.unknown, self.otherwise = memoryview(row_of(rule.unknown)).cast("I")[0], otherwise
        usable = [each for each in rule.tokens if each and each.isprintable() and " " not in each]
        for token in usable:
            padded = token.encode() + TEXT_PADDING
            if fv_add_piece(&self.tokens, padded) < 0:
                raise MemoryError
        self.rows = b"".join(map(row_of, usable))
        if <size_t>len(self.rows) != self.tokens.n_pieces * sizeof(uint32_t):
            raise ValueError("a token comes twice, or has no row")

    def __dealloc__(self):
        fv_clear_pieces(&self.tokens)

    def cut(self, str piece not None):
        cdef bytes spelling = piece.encode("utf-8", "surrogatepass")
        cdef const char *given = spelling
        cdef char letters[LONGEST_PIECE + 1]
        cdef uint32_t found[LONGEST_PIECE]
        cdef Py_ssize_t start = 0, end, n_found = 0, length = len(spelling)
        if length + len(self.prefix) > LONGEST_PIECE:
            return self.otherwise(piece)
        for end in range(length):
            if not 32 < given[end] < 127 or given[end] in self.openers:
                return self.otherwise(piece)
            letters[end] = given[end] + 32 * (self.lowercase and c"A" <= given[end] <= c"Z")
        letters[length] = 0
        while start < length:
            end = start + 1
            while is_alphanumeric(letters[start]) and is_alphanumeric(letters[end]):
                end += 1
            n_found += self.cut_word(letters + start, end - start, found + n_found)
            start = end
        return (<const char *>found)[:n_found * sizeof(uint32_t)]

    cdef Py_ssize_t cut_word(self, const char *word, Py_ssize_t length, uint32_t *found):
        """Returns how many rows it wrote, which is at most one for each letter."""
        cdef const uint32_t *rows = <const uint32_t *><const char *>self.rows
        cdef char wanted[LONGEST_PIECE + FV_TEXT_PADDING]
        cdef Py_ssize_t start = 0, end, n_found = 0, n_before
        cdef uint32_t number
        while start < length <= self.longest_word:
            n_before, end = len(self.prefix) if start else 0, length
            memcpy(wanted, <const char *>self.prefix, n_before)
            memcpy(wanted + n_before, word + start, end - start)
            memset(wanted + n_before + end - start, 0, FV_TEXT_PADDING)
            while end > start and not fv_find_piece(&self.tokens, wanted, &number):
                end -= 1
                wanted[n_before + end - start] = 0
            if end == start:
                break
            found[n_found] = rows[number]
            start, n_found = end, n_found + 1
        if start < length:
            found[0], n_found = self.unknown, 1
        return n_found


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

    def rows(self, str text not None):
        """None for a text with a NUL, form feed or vertical tab, at which `cut` may not split."""
        cdef bytes padded = text.encode("utf-8", "surrogatepass") + TEXT_PADDING
        cdef const char *start = padded
        cdef size_t length = len(padded) - FV_TEXT_PADDING
        if memchr(start, 0, length) or memchr(start, 11, length) or memchr(start, 12, length):
            return None
        if length >= 1 << 28:
            return None
        cdef fv_scan scan
        allocate_scan(&scan, length)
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
        cdef bytearray copy = bytearray(packed)
        cdef uint32_t *rows = <uint32_t *>PyByteArray_AsString(copy)
        cdef Py_ssize_t k, n_rows = 0
        for k in range(len(packed) // <Py_ssize_t>sizeof(uint32_t)):
            if rows[k] < self.matrix.shape[0]:
                rows[n_rows] = rows[k]
                n_rows += 1
            elif rows[k] != no_row:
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
