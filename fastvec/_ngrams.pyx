# cython: language_level=3, boundscheck=False, wraparound=False
"""The bridge to n-gram models: sentences, the trie, hash tables, and the lines of ARPA files."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8String
from libc.math cimport pow
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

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
        bint eos

    void fv_frame_sentences(const fv_spelling *spelling, const uint32_t *tokens,
                            const int64_t *offsets, int64_t n_documents, uint32_t *text,
                            int64_t *ends)
    double fv_total_score(const uint32_t *text, const float *scores, int64_t length)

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

    ctypedef struct fv_scan:
        uint32_t *pieces
        uint32_t *misses
        uint32_t *line_ends
        uint32_t n_pieces
        uint32_t n_misses

    ctypedef struct fv_arpa_lines:
        int order
        uint32_t *words
        float *log_probabilities
        float *backoffs

    void fv_scan_text(const fv_piece_table *table, const char *text, uint32_t length, fv_scan *scan)
    int64_t fv_add_piece(fv_piece_table *table, const char *text)
    void fv_clear_pieces(fv_piece_table *table)
    void fv_descend(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                    int64_t count)
    void fv_score_text(const fv_trie *trie, const uint32_t *text, int64_t begin, int64_t end,
                       int bos, float *scores)
    int64_t fv_parse_arpa(const fv_piece_table *vocabulary, const char **text, const char *end,
                          const fv_arpa_lines *lines)
    int64_t fv_format_arpa(const fv_trie *trie, const fv_piece_table *vocabulary, int depth,
                           int64_t begin, int64_t end, char **text, const char *limit)

START, UNKNOWN, END = FV_START, FV_UNKNOWN, FV_END
ABSENT, MAX_ORDER = FV_ABSENT, FV_MAX_ORDER

cdef Py_ssize_t MOST_BYTES_ALONE = 1 << 15
cdef bytes PADDING = bytes(<int>FV_TEXT_PADDING)

include "_bridges/checks.pxi"


def frame_sentences(
    const uint32_t[::1] tokens not None, const int64_t[::1] offsets not None,
    const int64_t[::1] starts not None, const uint32_t[::1] units not None,
    int64_t separator, bint keeps_empty, bint eos,
):
    """Return the text that sentences.h describes, and its documents' offsets."""
    check_bounds(offsets, tokens.shape[0])
    check_bounds(starts, units.shape[0])
    require(np.all(np.diff(starts)), "a token has no units")
    check_below(tokens, starts.shape[0] - 1)
    cdef fv_spelling spelling = fv_spelling(&starts[0], &units[0], separator, keeps_empty, eos)
    return framed(&spelling, &tokens[0], offsets)


cdef tuple framed(const fv_spelling *spelling, const uint32_t *tokens, const int64_t[::1] offsets):
    cdef int64_t n_documents = offsets.shape[0] - 1
    cdef int64_t[::1] bounds = np.zeros(n_documents + 1, np.int64)
    with nogil:
        fv_frame_sentences(spelling, tokens, &offsets[0], n_documents, NULL, &bounds[1])
    cdef uint32_t[::1] text = np.empty(bounds[n_documents], np.uint32)
    with nogil:
        fv_frame_sentences(spelling, tokens, &offsets[0], n_documents, &text[0], &bounds[1])
    return np.asarray(text), np.asarray(bounds)


def total_score(const uint32_t[::1] text not None, const float[::1] scores not None):
    """The sum of the scores, but for those at the starts of sentences."""
    require(text.shape[0] == scores.shape[0], "a score is needed for each id")
    return fv_total_score(&text[0], &scores[0], text.shape[0])


def total_scores(const uint32_t[::1] text not None, const float[::1] scores not None,
                 const int64_t[::1] offsets not None):
    """The same for each document."""
    require(text.shape[0] == scores.shape[0], "a score is needed for each id")
    check_bounds(offsets, text.shape[0])
    cdef double[::1] totals = np.empty(offsets.shape[0] - 1)
    cdef Py_ssize_t k
    for k in range(totals.shape[0]):
        totals[k] = fv_total_score(
            &text[offsets[k]], &scores[offsets[k]], offsets[k + 1] - offsets[k])
    return np.asarray(totals)


cdef class OneText:
    """Its ids, with room for their scores in the same allocation."""

    cdef uint32_t *ids
    cdef float *scores
    cdef int64_t length

    def __dealloc__(self):
        free(self.ids)


cdef class Words:
    """Makes sentences of ids from text. It never changes, so any threads may share it."""

    cdef bint lowercase
    cdef int64_t n_words

    cdef int64_t scan(self, const char *text, uint32_t size, uint32_t *tokens,
                      uint32_t *scratch) except -1 nogil:
        """Returns how many tokens it wrote. `scratch` has two entries for each byte."""
        with gil:
            raise NotImplementedError

    cdef bytes encoded(self, text):
        """None unless the text is plain: a string that has UTF-8, and no byte-order mark."""
        if type(text) is not str or "\ufeff" in <str>text:
            return None
        try:
            return PyUnicode_AsUTF8String(text.lower() if self.lowercase else text)
        except UnicodeEncodeError:
            return None

    def take_plain(self, documents, list refused not None):
        """An iterable's texts in UTF-8, up to one that is not plain, which goes to `refused`."""
        texts = []
        for document in documents:
            text = self.encoded(document)
            if text is None:
                refused.append(document)
                break
            texts.append(text)
        return texts

    def frame(self, list texts not None, bint keeps_empty, bint eos):
        """`frame_sentences` for UTF-8 texts whose words lie between ASCII white space or NULs."""
        cdef int64_t[::1] offsets = np.zeros(len(texts) + 1, np.int64)
        cdef int64_t k, longest = 0
        cdef bytes text
        for k, text in enumerate(texts):
            offsets[k + 1] = len(text)  # until it is scanned
            longest = max(longest, offsets[k + 1])
        require(longest < FV_ABSENT, "a text is too long")
        cdef bytes padded = b" ".join([*texts, PADDING])
        cdef const char *at = padded
        cdef uint32_t[::1] tokens = np.empty(len(padded) // 2, np.uint32)
        cdef uint32_t[::1] scratch = np.empty(2 * longest + 1, np.uint32)
        cdef uint32_t size
        with nogil:
            for k in range(offsets.shape[0] - 1):
                size = <uint32_t>offsets[k + 1]
                offsets[k + 1] = offsets[k] + self.scan(at, size, &tokens[offsets[k]], &scratch[0])
                at += size + 1
        cdef fv_spelling spelling = fv_spelling(NULL, NULL, -1, keeps_empty, eos)
        return framed(&spelling, &tokens[0], offsets)

    cdef OneText frame_one(self, text, bint eos):
        """None if it is not plain, or is very long."""
        cdef bytes spelt = self.encoded(text)
        if spelt is None or len(spelt) > MOST_BYTES_ALONE:
            return None
        # A text of n bytes has at most (n + 1) / 2 words, and two more ids for each sentence.
        cdef uint32_t size = len(spelt), room = 2 * size + FV_TEXT_PADDING
        cdef OneText one = OneText.__new__(OneText)
        one.ids = <uint32_t *>malloc(4 * room * sizeof(uint32_t))
        if one.ids == NULL:
            raise MemoryError
        one.scores = <float *>(one.ids + room)
        cdef uint32_t *tokens = one.ids + 2 * room
        cdef char *padded = <char *>(one.ids + 3 * room)
        memcpy(padded, <const char *>spelt, size)
        memset(padded + size, 0, FV_TEXT_PADDING)
        cdef int64_t[2] offsets = [0, self.scan(padded, size, tokens, one.ids)]
        cdef fv_spelling spelling = fv_spelling(NULL, NULL, -1, True, eos)
        fv_frame_sentences(&spelling, tokens, offsets, 1, one.ids, &one.length)
        return one


@cython.final
cdef class WordTable(Words):
    """A lexicon's keys for the scanner."""

    cdef fv_piece_table table

    def __cinit__(self, const uint8_t[::1] spellings not None, const int64_t[::1] offsets not None,
                  const uint8_t[::1] kinds not None, bint lowercase):
        """The keys as a native file holds them, where kind zero is a string."""
        self.lowercase, self.n_words = lowercase, kinds.shape[0]
        check_bounds(offsets, spellings.shape[0])
        require(offsets.shape[0] == kinds.shape[0] + 1, "a kind is needed for each key")
        cdef bytearray room = bytearray(spellings.shape[0] + FV_TEXT_PADDING)
        cdef char *word = room
        cdef int64_t key, length, at
        cdef bint is_piece
        for key in range(kinds.shape[0]):
            length = offsets[key + 1] - offsets[key]
            memcpy(word, &spellings[offsets[key]], length)
            word[length] = 0
            is_piece = length > 0 and kinds[key] == 0
            for at in range(length):
                is_piece &= word[at] not in b" \t\n\v\f\r\0"
            if is_piece:
                check_memory(fv_add_piece(&self.table, word))
            if self.table.n_pieces == key:  # no text has this key, so a stand-in keeps its number
                stand_in = b"\v%d" % key + PADDING
                check_memory(fv_add_piece(&self.table, stand_in))

    def __dealloc__(self):
        fv_clear_pieces(&self.table)

    cdef int64_t scan(self, const char *text, uint32_t size, uint32_t *tokens,
                      uint32_t *scratch) except -1 nogil:
        cdef fv_scan scan
        scan.pieces, scan.misses, scan.line_ends = tokens, scratch, scratch + size
        fv_scan_text(&self.table, text, size, &scan)
        cdef uint32_t miss
        for miss in range(scan.n_misses):
            tokens[scan.misses[miss]] = FV_UNKNOWN
        return scan.n_pieces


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
            check_memory(number)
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


cdef class Ngrams:
    """A back-off model, however it is stored."""

    cdef int64_t n_words

    cdef int fill(self, const uint32_t *text, int64_t begin, int64_t end, bint bos,
                  float *scores) except -1 nogil:
        with gil:
            raise NotImplementedError

    def score(self, const uint32_t[::1] text not None, int64_t begin, int64_t end, bint bos,
              float[::1] scores not None):
        """Fill in scores[begin:end]."""
        require(0 <= begin <= end <= text.shape[0] == scores.shape[0], "bad range")
        check_below(text[max(0, begin - FV_MAX_ORDER):end], self.n_words)
        with nogil:
            self.fill(&text[0], begin, end, bos, &scores[0])


@cython.final
cdef class Trie(Ngrams):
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
        self.n_words = self.trie.levels[0].size

    def descend(self, int depth, const uint32_t[::1] parents not None,
                const uint32_t[::1] words not None):
        """Each parent's child at this depth that has the word, or ABSENT."""
        require(0 < depth < self.trie.order and parents.shape[0] == words.shape[0], "bad search")
        cdef uint32_t[::1] nodes = np.array(parents)
        with nogil:
            fv_descend(&self.trie, depth, &nodes[0], &words[0], nodes.shape[0])
        return np.asarray(nodes)

    cdef int fill(self, const uint32_t *text, int64_t begin, int64_t end, bint bos,
                  float *scores) except -1 nogil:
        fv_score_text(&self.trie, text, begin, end, bos, scores)
        return 0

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


cdef class PlainScorer:
    """Scores one text with no array, since making those takes longer than the scoring.

    Each method returns None for a text that is not plain, or is long enough for several threads;
    and for a `bos` or `eos` that needs checking.
    """

    cdef Words words
    cdef Ngrams ngrams

    def __cinit__(self, Words words not None, Ngrams ngrams not None):
        require(<int64_t>FV_END < words.n_words <= ngrams.n_words, "bad words")
        self.words, self.ngrams = words, ngrams

    cdef OneText scored(self, text, bos, eos):
        if type(bos) is not bool or type(eos) is not bool:
            return None
        cdef OneText one = self.words.frame_one(text, eos)
        if one is not None:  # with the GIL, since winning it back can take far longer than this
            self.ngrams.fill(one.ids, 0, one.length, bos, one.scores)
        return one

    def score(self, text, bos, eos):
        cdef OneText found = self.scored(text, bos, eos)
        return None if found is None else fv_total_score(found.ids, found.scores, found.length)

    def word_scores(self, text, bos, eos, list keys not None):
        require(len(keys) >= self.words.n_words, "a key is needed for each word")
        cdef OneText found = self.scored(text, bos, eos)
        if found is None:
            return None
        cdef int64_t at
        return [(keys[found.ids[at]], found.scores[at])
                for at in range(found.length) if found.ids[at] != FV_START]

    def perplexity(self, text, bos, eos):
        """None also for a text with no words."""
        cdef OneText found = self.scored(text, bos, eos)
        if found is None or found.length == 1 + eos:
            return None
        cdef int64_t at, n_scored = 0
        for at in range(found.length):
            n_scored += found.ids[at] != FV_START
        return pow(10, -fv_total_score(found.ids, found.scores, found.length) / n_scored)


include "_bridges/probing.pxi"
