# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to the loops over text: cleaning, the scanner, ids, n-grams and decimals."""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr, memcpy

import numpy as np

cdef extern from "text/pieces.h" nogil:
    enum:
        FV_TEXT_PADDING

    ctypedef struct fv_piece_table:
        uint32_t n_pieces
        char *spellings
        size_t *starts

    ctypedef struct fv_scan:
        uint32_t *pieces
        uint32_t *misses
        uint32_t *line_ends
        uint32_t n_pieces
        uint32_t n_lines

    void fv_scan_text(const fv_piece_table *table, const char *text, uint32_t length, fv_scan *scan)
    int fv_add_misses(fv_piece_table *table, const char *text, fv_scan *scan)
    void fv_clear_pieces(fv_piece_table *table)

cdef extern from "text/ids.h" nogil:
    ctypedef struct fv_expansions:
        const uint32_t *starts
        const uint32_t *ids
        uint32_t n_pieces
        uint32_t n_ids

    int64_t fv_expand_pieces(const fv_expansions *expansions, const uint32_t *pieces,
                             int64_t n_pieces, const uint32_t *line_ends, int64_t n_lines,
                             uint32_t *ids, int64_t capacity, int64_t *id_ends)
    int64_t fv_count_ids(const uint32_t *ids, int64_t n_ids, int64_t *counts, int64_t n_words,
                         uint32_t *first_seen, int64_t n_seen)
    int fv_renumber_ids(uint32_t *ids, int64_t n_ids, const uint32_t *new_ids, int64_t n_words)

cdef extern from "text/markup.h" nogil:
    ctypedef struct fv_entity:
        pass

    ctypedef struct fv_cleaning:
        const fv_entity *entities
        size_t n_entities
        const char *spared
        size_t spared_length
        int has_lines

    size_t fv_strip_html(const fv_cleaning *how, const char *text, size_t length, char *out)
    size_t fv_strip_urls(const fv_cleaning *how, const char *text, size_t length, char *out)

cdef extern from "text/decimal.h" nogil:
    enum:
        FV_DECIMAL_BYTES

    int64_t fv_parse_rows(const char **text, const char *end, int64_t width, int64_t max_rows,
                          float *rows, char **keys)
    char *fv_format_row(const float *row, int64_t width, char *text)

cdef extern from "text/ngrams.h" nogil:
    ctypedef struct fv_ngram_scheme:
        int32_t min_n
        int32_t max_n
        uint32_t first_row
        uint32_t n_buckets

    int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                          uint32_t *rows, int64_t capacity)
    void fv_mean_of_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                         int64_t n_rows, float *mean)

TEXT_PADDING = bytes(FV_TEXT_PADDING)


def strip_markup(
    bytes text not None, bytes entities, bint urls, bytes spared not None, bint has_lines
):
    """Take out HTML, unless the table of `entities` is None, and then perhaps URLs."""
    cdef bint html = entities is not None
    cdef fv_cleaning how = fv_cleaning(NULL, 0, spared, len(spared), has_lines)
    if html:
        how.entities = <const fv_entity *><const char *>entities
        how.n_entities = len(entities) // sizeof(fv_entity)
    cdef const char *start = text
    cdef size_t length = len(text), room = length + length // 4 + 1
    cdef char *out = <char *>malloc(2 * room)
    if out == NULL:
        raise MemoryError
    try:
        with nogil:
            if html:
                length = fv_strip_html(&how, start, length, out)
                out[length] = 0
                start = out
            if urls:
                length = fv_strip_urls(&how, start, length, out + room)
                start = out + room
        return start[:length]
    finally:
        free(out)


cdef int allocate_scan(fv_scan *scan, size_t length) except -1:
    """Make room to scan a text of this length. The caller frees `scan.pieces`, which holds all."""
    cdef size_t most_pieces = length // 2 + 1
    scan.pieces = <uint32_t *>malloc((2 * most_pieces + length) * sizeof(uint32_t))
    if scan.pieces == NULL:
        raise MemoryError
    scan.misses = scan.pieces + most_pieces
    scan.line_ends = scan.misses + most_pieces
    return 0


cdef class Scan:
    """A text cut into pieces, waiting for `PieceTable.complete`."""

    cdef bytes text
    cdef fv_scan scan

    def __dealloc__(self):
        free(self.scan.pieces)


cdef class PieceTable:
    """Numbers distinct pieces. Calls of `scan` may overlap each other, but not `complete`."""

    cdef fv_piece_table table

    def __dealloc__(self):
        fv_clear_pieces(&self.table)

    def __len__(self):
        return self.table.n_pieces

    def scan(self, bytes text not None):
        if not text.endswith(TEXT_PADDING) or len(text) >= 2**32:
            raise ValueError("the text is not padded, or too long")
        cdef const char *start = text
        cdef size_t length = len(text) - FV_TEXT_PADDING
        cdef Scan result = Scan()
        result.text = text
        allocate_scan(&result.scan, length)
        with nogil:
            fv_scan_text(&self.table, start, <uint32_t>length, &result.scan)
        return result

    def complete(self, Scan scan not None):
        """Return the pieces' numbers, the lines' ends, and the new pieces, each with a space."""
        cdef uint32_t known = self.table.n_pieces
        if fv_add_misses(&self.table, scan.text, &scan.scan) < 0:
            raise MemoryError
        cdef size_t *starts = self.table.starts
        spellings = b""
        if self.table.n_pieces > known:
            spellings = self.table.spellings[starts[known]:starts[self.table.n_pieces]]
        pieces = copy_out(scan.scan.pieces, scan.scan.n_pieces)
        return pieces, copy_out(scan.scan.line_ends, scan.scan.n_lines), spellings


cdef copy_out(const uint32_t *values, size_t count):
    return np.frombuffer((<const char *>values)[:count * sizeof(uint32_t)], np.uint32)


def expand_pieces(
    const uint32_t[::1] starts not None,
    const uint32_t[::1] expansions not None,
    const uint32_t[::1] pieces not None,
    const uint32_t[::1] line_ends not None,
):
    """Replace piece p by expansions[starts[p]:starts[p + 1]]; return ids and lines' ends."""
    if starts.shape[0] == 0:
        raise ValueError("no starts")
    cdef fv_expansions table = fv_expansions(
        &starts[0], &expansions[0], <uint32_t>(starts.shape[0] - 1), <uint32_t>expansions.shape[0]
    )
    id_ends = np.empty(line_ends.shape[0], np.int64)
    cdef int64_t[::1] end_view = id_ends
    cdef uint32_t[::1] id_view
    cdef int64_t n_ids = pieces.shape[0] * 5 // 4
    while True:  # twice at most: the first pass tells the size
        ids = np.empty(n_ids, np.uint32)
        id_view = ids
        with nogil:
            n_ids = fv_expand_pieces(&table, &pieces[0], pieces.shape[0], &line_ends[0],
                                     line_ends.shape[0], &id_view[0], n_ids, &end_view[0])
        if n_ids < 0:
            raise ValueError("a piece or a line's end is out of range")
        if n_ids <= id_view.shape[0]:
            return ids[:n_ids], id_ends


def count_ids(
    const uint32_t[::1] ids not None,
    int64_t[::1] counts not None,
    uint32_t[::1] first_seen not None,
    int64_t n_seen,
):
    """Add to `counts`, append new ids to first_seen[:n_seen], and return its new length."""
    if not 0 <= n_seen <= first_seen.shape[0] == counts.shape[0]:
        raise ValueError("the arrays do not match")
    with nogil:
        n_seen = fv_count_ids(&ids[0], ids.shape[0], &counts[0], counts.shape[0],
                              &first_seen[0], n_seen)
    if n_seen < 0:
        raise ValueError("an id is out of range")
    return n_seen


def renumber_ids(uint32_t[::1] ids not None, const uint32_t[::1] new_ids not None):
    cdef int status
    with nogil:
        status = fv_renumber_ids(&ids[0], ids.shape[0], &new_ids[0], new_ids.shape[0])
    if status < 0:
        raise ValueError("an id is out of range")


def subword_rows(
    list words not None, const int64_t[::1] own_rows not None,
    int32_t min_n, int32_t max_n, uint32_t first_row, uint32_t n_buckets,
):
    """List each word's own row, unless that is -1, and its n-grams'. Return starts and rows."""
    if len(words) != own_rows.shape[0]:
        raise ValueError("the words do not match the rows")
    cdef fv_ngram_scheme scheme = fv_ngram_scheme(min_n, max_n, first_row, n_buckets)
    start_array = np.zeros(len(words) + 1, np.int64)
    cdef int64_t[::1] starts = start_array
    cdef Py_ssize_t k
    cdef bytes word
    for k, word in enumerate(words):
        starts[k + 1] = starts[k] + (own_rows[k] >= 0)
        starts[k + 1] += fv_ngram_rows(&scheme, word, len(word), NULL, 0)
    row_array = np.empty(starts[own_rows.shape[0]], np.uint32)
    cdef uint32_t[::1] rows = row_array
    cdef int64_t at
    for k, word in enumerate(words):
        at = starts[k]
        if own_rows[k] >= 0:
            rows[at] = <uint32_t>own_rows[k]
            at += 1
        fv_ngram_rows(&scheme, word, len(word), &rows[at], starts[k + 1] - at)
    return start_array, row_array


def mean_rows(
    const unsigned char[:, ::1] matrix not None,
    const int64_t[::1] starts not None,
    const uint32_t[::1] rows not None,
):
    """The mean of each list of rows. `matrix` is the bytes of float32s, which may be unaligned."""
    cdef Py_ssize_t k, width = matrix.shape[1] // sizeof(float)
    cdef bint in_range = True  # NumPy's checks would take far longer than one word's mean
    for k in range(starts.shape[0]):
        in_range &= (starts[k - 1] if k else 0) <= starts[k] <= rows.shape[0]
    for k in range(rows.shape[0]):
        in_range &= rows[k] < matrix.shape[0]
    if not in_range:
        raise ValueError("a row is out of range")
    if width * sizeof(float) != <size_t>matrix.shape[1]:
        raise ValueError("the rows are not float32s")
    means = np.empty((starts.shape[0] - 1, width), np.float32)
    cdef float[:, ::1] view = means
    with nogil:
        for k in range(view.shape[0]):
            fv_mean_of_rows(&matrix[0, 0], width, &rows[starts[k]], starts[k + 1] - starts[k],
                            &view[k, 0])
    return means


def entry_starts(const unsigned char[::1] memory not None, int64_t count, int64_t tail):
    """Where each of so many records starts, and the last ends; or None if they run past the end. A
    record is some bytes, a NUL, and `tail` more."""
    cdef int64_t k, size = memory.shape[0]
    if tail < 0 or not 0 <= count <= size // (tail + 1):
        return None
    start_array = np.zeros(count + 1, np.int64)
    cdef int64_t[::1] starts = start_array
    cdef const unsigned char *nul
    for k in range(count):
        nul = <const unsigned char *>memchr(&memory[starts[k]], 0, size - starts[k])
        if nul == NULL or nul - &memory[0] + 1 + tail > size:
            return None
        starts[k + 1] = nul - &memory[0] + 1 + tail
    return start_array


def parse_rows(bytes text not None, Py_ssize_t start, float[:, ::1] rows not None):
    """Fill `rows` from the plain lines at `start`; return their keys and where they end."""
    if not text.endswith(b"\n") or not 0 <= start <= len(text):
        raise ValueError("the text must end in a newline")
    cdef const char *base = text
    cdef const char *at = base + start
    cdef const char *end = base + len(text)
    cdef char *keys = <char *>malloc(end - at + 1)
    cdef char *keys_end = keys
    cdef int64_t n_rows
    if keys == NULL:
        raise MemoryError
    try:
        with nogil:
            n_rows = fv_parse_rows(&at, end, rows.shape[1], rows.shape[0], &rows[0, 0], &keys_end)
        return keys[:keys_end - keys].split(b"\n")[:n_rows], at - base
    finally:
        free(keys)


def format_rows(list keys not None, const float[:, ::1] rows not None):
    """Return a line of text for each key and row."""
    if len(keys) != rows.shape[0]:
        raise ValueError("the keys do not match the rows")
    cdef Py_ssize_t row, width = rows.shape[1]
    cdef Py_ssize_t row_bytes = width * FV_DECIMAL_BYTES + 1
    cdef bytearray text = bytearray(sum(map(len, keys)) + len(keys) * row_bytes)
    cdef char *base = text
    cdef char *at = base
    cdef bytes key
    for row, key in enumerate(keys):
        memcpy(at, <const char *>key, len(key))
        at = fv_format_row(&rows[row, 0], width, at + len(key))
        at[0] = b"\n"
        at += 1
    return base[:at - base]


include "_bridges/pooling.pxi"
