# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to n-gram models: sentences, the trie, and the lines of ARPA files."""

from libc.stdint cimport int64_t, uint32_t

import numpy as np

cdef extern from "ngram/sentences.h" nogil:
    enum:
        FV_START
        FV_UNKNOWN
        FV_END

    ctypedef struct fv_spelling:
        const int64_t *starts
        const uint32_t *units
        int64_t separator
        bint keeps_empty

    void fv_frame_sentences(const fv_spelling *spelling, const uint32_t *tokens,
                            const int64_t *offsets, int64_t n_documents, uint32_t *text,
                            int64_t *ends)

cdef extern from "ngram/arpa.h" nogil:
    enum:
        FV_MAX_ORDER
        FV_TEXT_PADDING

    const uint32_t FV_ABSENT

    ctypedef struct fv_level:
        int64_t size
        const uint32_t *starts
        const uint32_t *words
        const float *log_probabilities
        const float *backoffs

    ctypedef struct fv_trie:
        int order
        fv_level levels[FV_MAX_ORDER]

    ctypedef struct fv_piece_table:
        uint32_t n_pieces

    ctypedef struct fv_arpa_lines:
        int order
        uint32_t *words
        float *log_probabilities
        float *backoffs

    int64_t fv_add_piece(fv_piece_table *table, const char *text)
    void fv_clear_pieces(fv_piece_table *table)
    void fv_descend(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                    int64_t count)
    void fv_score_text(const fv_trie *trie, const uint32_t *text, int64_t begin, int64_t end,
                       float *scores)
    int64_t fv_parse_arpa(const fv_piece_table *vocabulary, const char **text, const char *end,
                          const fv_arpa_lines *lines)
    int64_t fv_format_arpa(const fv_trie *trie, const fv_piece_table *vocabulary, int depth,
                           int64_t begin, int64_t end, char **text, const char *limit)

START, UNKNOWN, END = FV_START, FV_UNKNOWN, FV_END
ABSENT, MAX_ORDER = FV_ABSENT, FV_MAX_ORDER

cdef bytes PADDING = bytes(<int>FV_TEXT_PADDING)

include "_checks.pxi"


def frame_sentences(
    const uint32_t[::1] tokens not None, const int64_t[::1] offsets not None,
    const int64_t[::1] starts not None, const uint32_t[::1] units not None,
    int64_t separator, bint keeps_empty,
):
    """Return the text that sentences.h describes, and its documents' offsets."""
    check_bounds(offsets, tokens.shape[0])
    check_bounds(starts, units.shape[0])
    require(np.all(np.diff(starts)), "a token has no units")
    check_below(tokens, starts.shape[0] - 1)
    cdef fv_spelling spelling = fv_spelling(&starts[0], &units[0], separator, keeps_empty)
    cdef int64_t n_documents = offsets.shape[0] - 1
    cdef int64_t[::1] bounds = np.zeros(n_documents + 1, np.int64)
    with nogil:
        fv_frame_sentences(&spelling, &tokens[0], &offsets[0], n_documents, NULL, &bounds[1])
    cdef uint32_t[::1] text = np.empty(bounds[n_documents], np.uint32)
    with nogil:
        fv_frame_sentences(&spelling, &tokens[0], &offsets[0], n_documents, &text[0], &bounds[1])
    return np.asarray(text), np.asarray(bounds)


cdef class ArpaWords:
    """The unigrams' spellings, which must be distinct and hold no space, tab, line end or NUL."""

    cdef fv_piece_table table

    def __cinit__(self, list spellings not None):
        cdef bytes padded
        cdef int64_t number
        for expected, spelling in enumerate(spellings):
            require(0 < len(spelling.translate(None, b" \t\n\r\0")) == len(spelling), "a bad word")
            padded = spelling + PADDING
            number = fv_add_piece(&self.table, padded)
            if number < 0:
                raise MemoryError
            require(number == expected, "a word comes twice")

    def __dealloc__(self):
        fv_clear_pieces(&self.table)

    def parse(self, bytes text not None, int order):
        """Parse the n-grams at the start of `text`, whose last byte is a newline. Return their
        words, log probabilities and back-offs, and how many bytes they took."""
        require(0 < order <= FV_MAX_ORDER and text.endswith(b"\n"), "bad order or text")
        cdef bytes padded = text + PADDING
        cdef const char *start = padded
        cdef const char *at = start
        cdef int64_t count, size = len(text)
        room = size // (2 * order + 2) + 1
        cdef uint32_t[:, ::1] words = np.empty((room, order), np.uint32)
        cdef float[:, ::1] numbers = np.empty((2, room), np.float32)
        cdef fv_arpa_lines lines = fv_arpa_lines(order, &words[0, 0], &numbers[0, 0],
                                                 &numbers[1, 0])
        with nogil:
            count = fv_parse_arpa(&self.table, &at, start + size, &lines)
        return np.array(words[:count]), *np.array(numbers[:, :count]), at - start


cdef class Trie:
    """A view of levels, each of starts, words, log probabilities and back-offs; see trie.h."""

    cdef fv_trie trie
    cdef list borrowed

    def __cinit__(self, levels):
        cdef const uint32_t[::1] starts, words
        cdef const float[::1] log_probabilities, backoffs
        cdef int64_t n_parents = 1
        cdef int depth, top = len(levels) - 1
        require(0 < len(levels) <= FV_MAX_ORDER, "bad order")
        self.borrowed, self.trie.order = [], len(levels)
        for depth, level in enumerate(levels):
            require(all([array is not None for array in level]), "an array is missing")
            starts, words, log_probabilities, backoffs = level
            self.borrowed += [starts, words, log_probabilities, backoffs]
            require(
                starts.shape[0] == n_parents + 1
                and words.shape[0] == log_probabilities.shape[0] < FV_ABSENT
                and (backoffs.shape[0] == words.shape[0] or depth == top),
                "a level's arrays do not match",
            )
            n_parents = words.shape[0]
            self.trie.levels[depth] = fv_level(
                n_parents, &starts[0], &words[0], &log_probabilities[0], NULL)
            if depth < top:
                self.trie.levels[depth].backoffs = &backoffs[0]

    def descend(self, int depth, const uint32_t[::1] parents not None,
                const uint32_t[::1] words not None):
        """Each parent's child at this depth that has the word, or ABSENT."""
        require(0 < depth < self.trie.order and parents.shape[0] == words.shape[0], "bad search")
        cdef uint32_t[::1] nodes = np.array(parents)
        with nogil:
            fv_descend(&self.trie, depth, &nodes[0], &words[0], nodes.shape[0])
        return np.asarray(nodes)

    def score(self, const uint32_t[::1] text not None, int64_t begin, int64_t end,
              float[::1] scores not None):
        """Fill in scores[begin:end]."""
        require(0 <= begin <= end <= text.shape[0] == scores.shape[0], "bad range")
        check_below(text[max(0, begin - FV_MAX_ORDER):end], self.trie.levels[0].size)
        with nogil:
            fv_score_text(&self.trie, &text[0], begin, end, &scores[0])

    def format(self, ArpaWords words not None, int depth, int64_t begin, int64_t end):
        """The ARPA lines of n-grams [begin, end) at this depth, in one or more parts."""
        require(0 <= depth < self.trie.order, "bad depth")
        require(0 <= begin <= end <= self.trie.levels[depth].size, "bad range")
        cdef unsigned char[::1] room
        cdef char *start
        cdef char *at
        parts, size = [], (end - begin) * (48 + 8 * depth)
        while begin < end:
            room = np.empty(size, np.uint8)
            at = start = <char *>&room[0]
            with nogil:
                begin = fv_format_arpa(&self.trie, &words.table, depth, begin, end, &at,
                                       start + room.shape[0])
            require(begin >= 0, "the n-grams are damaged")
            parts.append(np.asarray(room)[:at - start].data)
            size *= 2
        return parts
