# Part of _ngrams.pyx: KenLM's hash tables.

cdef extern from "ngram/probing.h" nogil:
    enum:
        FV_DAMAGED

    ctypedef struct fv_hash_table:
        const uint8_t *slots
        uint64_t n_slots
        uint64_t slot_bytes

    ctypedef struct fv_probing:
        int order
        uint32_t n_words
        uint32_t start
        uint32_t end
        fv_hash_table words
        fv_hash_table levels[FV_MAX_ORDER]

    int64_t fv_probe_word(const fv_probing *model, const char *word, uint64_t length)
    uint32_t fv_probing_id(const fv_probing *model, uint32_t number)
    int64_t fv_probe_words(const fv_probing *model, const char *text, uint32_t length,
                           uint32_t *ids)
    int fv_probe_text(const fv_probing *model, const uint32_t *text, int64_t begin, int64_t end,
                      int bos, float *scores)


@cython.final
cdef class Probing(Ngrams):
    """A view of tables of bytes, with a row for each slot; see probing.h."""

    cdef fv_probing model
    cdef list borrowed
    cdef object damage

    def __cinit__(self, words not None, list levels not None, uint32_t n_words, damage):
        """`damage` makes the exception for tables that turn out to be unsound, from the reason."""
        require(2 <= len(levels) <= FV_MAX_ORDER, "bad order")
        self.borrowed, self.damage = [], damage
        self.model.order, self.model.n_words, self.n_words = len(levels), n_words, n_words
        self.model.words = self.borrow(words, 12)
        for depth, level in enumerate(levels):
            least = 8 if depth == 0 else 12 if depth == len(levels) - 1 else 16
            self.model.levels[depth] = self.borrow(level, least)
        require(n_words <= self.model.levels[0].n_slots, "a word has no unigram")
        self.model.start, self.model.end = self.number(b"<s>"), self.number(b"</s>")
        if len({0, self.model.start, self.model.end}) < 3:
            raise damage("it lacks <s> or </s>, which scoring a sentence needs")

    cdef fv_hash_table borrow(self, const uint8_t[:, ::1] rows, Py_ssize_t least_bytes) except *:
        require(rows is not None and rows.shape[0] > 0 and rows.shape[1] >= least_bytes,
                "a table is too small")
        self.borrowed.append(rows)
        return fv_hash_table(&rows[0, 0], rows.shape[0], rows.shape[1])

    cdef int64_t checked(self, int64_t result) except -1 nogil:
        if result == FV_DAMAGED:
            with gil:
                raise self.damage("a hash table is full, or holds impossible numbers")
        return result

    cdef int64_t number(self, bytes word) except -1:
        return self.checked(fv_probe_word(&self.model, word, len(word)))

    cdef int fill(self, const uint32_t *text, int64_t begin, int64_t end, bint bos,
                  float *scores) except -1 nogil:
        return <int>self.checked(fv_probe_text(&self.model, text, begin, end, bos, scores))

    @property
    def markers(self):
        """The file's numbers for START, UNKNOWN and END."""
        return self.model.start, 0, self.model.end

    def find(self, bytes word not None):
        """The word's id, which may be UNKNOWN."""
        return fv_probing_id(&self.model, <uint32_t>self.number(word))


@cython.final
cdef class ProbingWords(Words):
    """Looks words up in the file's own table, so there is nothing to build."""

    cdef Probing tables

    def __cinit__(self, Probing tables not None, bint lowercase):
        self.tables, self.lowercase, self.n_words = tables, lowercase, tables.n_words

    cdef int64_t scan(self, const char *text, uint32_t size, uint32_t *tokens,
                      uint32_t *scratch) except -1 nogil:
        return self.tables.checked(fv_probe_words(&self.tables.model, text, size, tokens))
