# Part of _core.pyx: from a classifier's words to its input rows.

from libc.stdlib cimport free, malloc
from libc.string cimport memchr, memcpy

cdef extern from "classify/dictionary.h" nogil:
    enum:
        FV_LONGEST_NGRAM
    const uint32_t FV_ABSENT

    ctypedef struct fv_pair:
        uint32_t key
        uint32_t value

    ctypedef struct fv_table:
        fv_pair *pairs
        int bits
        uint32_t count

    ctypedef struct fv_ngram_scheme:
        int32_t min_n
        int32_t max_n
        uint32_t first_row
        uint32_t n_buckets

    ctypedef struct fv_dictionary:
        const char *spellings
        const int64_t *starts
        uint32_t n_words
        fv_table entries
        fv_ngram_scheme scheme
        int32_t word_ngrams
        bint lists_buckets
        fv_table slots

    ctypedef struct fv_word:
        uint32_t row
        bint is_label
        bint has_ngrams

    int fv_reserve(fv_table *table, size_t count)
    int fv_index_entries(fv_dictionary *dictionary, uint32_t n_entries)
    fv_word fv_find_word(const fv_dictionary *dictionary, const char *token, int64_t length,
                         uint32_t hash)
    uint32_t fv_hash_word(const char *token, int64_t length)
    int fv_list_buckets(fv_dictionary *dictionary, uint32_t *buckets, int64_t count)
    int64_t fv_ngrams_at(fv_ngram_scheme scheme, const char *word, int64_t length, int64_t begin,
                         uint32_t *rows, int64_t capacity)
    int fv_run_buckets(const fv_dictionary *dictionary, const uint32_t *hashes, int64_t n_hashes,
                       uint32_t *buckets)
    int64_t fv_rows_of_buckets(const fv_dictionary *dictionary, uint32_t *buckets, int64_t count)

LONGEST_NGRAM = FV_LONGEST_NGRAM


cdef int64_t list_ngrams(fv_ngram_scheme scheme, bytes word, uint32_t *buckets, int64_t a_byte):
    cdef const char *spelling = word
    cdef int64_t begin, count = 0, length = len(word)
    for begin in range(length):
        count += fv_ngrams_at(scheme, spelling, length, begin, buckets + count, a_byte)
    return count


cdef class Dictionary:
    """As dictionary.h describes it. Entry k is spelt from spellings[starts[k]] to the next NUL.

    `listed` has the buckets that have rows, in the rows' order; with None, all have. One that
    `grows` lists each bucket that it meets, and is for one thread.
    """

    cdef fv_dictionary dictionary
    cdef bint grows
    cdef list borrowed

    def __cinit__(
        self, const uint8_t[::1] spellings not None, const int64_t[::1] starts not None, *,
        int32_t n_words, int32_t min_n, int32_t max_n, int32_t word_ngrams, int32_t n_buckets,
        const uint32_t[::1] listed, bint grows=False,
    ):
        cdef fv_dictionary *own = &self.dictionary
        cdef Py_ssize_t n_entries = starts.shape[0]
        require(0 <= n_words < n_entries < 2**31 and n_buckets >= 0, "bad sizes")
        require(max(max_n, word_ngrams) <= FV_LONGEST_NGRAM, "the n-grams are too long")
        check_below(starts, spellings.shape[0])
        cdef int64_t last = np.max(starts)
        require(memchr(&spellings[last], 0, spellings.shape[0] - last) != NULL, "no end of entry")
        self.borrowed, self.grows = [spellings, starts], grows
        own.spellings, own.starts, own.n_words = <const char *>&spellings[0], &starts[0], n_words
        own.scheme = fv_ngram_scheme(min_n, max_n if n_buckets else 0, 0, n_buckets)
        own.word_ngrams = max(word_ngrams, 1) if n_buckets else 1
        cdef int status
        cdef uint32_t[::1] buckets
        with nogil:
            status = fv_index_entries(own, <uint32_t>n_entries)
        check_memory(status)
        require(status == 0, "a word or label is listed twice")
        own.lists_buckets = listed is not None
        require(own.lists_buckets or not grows, "there is no list to grow")
        if own.lists_buckets:
            check_below(listed, n_buckets)
            check_memory(fv_reserve(&own.slots, listed.shape[0]))
            buckets = np.array(listed)
            check_memory(fv_list_buckets(own, &buckets[0], buckets.shape[0]))
            require(own.slots.count == listed.shape[0], "a bucket is listed twice")

    def __dealloc__(self):
        free(self.dictionary.entries.pairs)
        free(self.dictionary.slots.pairs)

    @property
    def n_rows(self):
        cdef fv_dictionary *own = &self.dictionary
        cdef int64_t n_buckets = own.slots.count if own.lists_buckets else own.scheme.n_buckets
        return own.n_words + n_buckets

    def listed(self):
        buckets = np.empty(self.dictionary.slots.count, np.uint32)
        cdef uint32_t[::1] view = buckets
        cdef fv_table *slots = &self.dictionary.slots
        cdef size_t at
        for at in range((<size_t>1 << slots.bits) if slots.pairs else 0):
            if slots.pairs[at].value != FV_ABSENT:
                view[slots.pairs[at].value] = slots.pairs[at].key
        return buckets

    def look_up(self, list words not None):
        """Return the words' hashes, whether each is a label, the starts and rows of the lists of
        their rows (their own first), and how many rows each would have if every bucket had one."""
        cdef fv_dictionary *own = &self.dictionary
        cdef Py_ssize_t k, n_words = len(words)
        cdef int64_t a_byte = max(own.scheme.max_n - max(own.scheme.min_n, 1) + 1, 0)
        cdef uint32_t[::1] hashes = np.empty(n_words, np.uint32), own_rows = hashes.copy()
        cdef uint8_t[::1] are_labels = np.empty(n_words, np.uint8)
        cdef int64_t[::1] starts = np.zeros(n_words + 1, np.int64), counts = starts[1:].copy()
        cdef uint32_t[::1] buckets = np.empty(a_byte * (sum(map(len, words)) + 2 * n_words), "u4")
        cdef bytes word
        cdef fv_word found
        cdef int64_t first = 0, at = 0, n_rows
        for k, word in enumerate(words):
            require(memchr(<const char *>word, 0, len(word)) == NULL, "a word holds a NUL")
            hashes[k] = fv_hash_word(word, len(word))
            found = fv_find_word(own, word, len(word), hashes[k])
            are_labels[k], own_rows[k] = found.is_label, found.row
            if found.has_ngrams:
                counts[k] = list_ngrams(own.scheme, b"<%b>" % word, &buckets[first], a_byte)
                first += counts[k]
        if self.grows:
            check_memory(fv_list_buckets(own, &buckets[0], first))
        cdef uint32_t[::1] rows = np.empty(first + n_words, np.uint32)
        first = 0
        for k in range(n_words):
            n_rows = counts[k]
            if not self.grows:
                n_rows = fv_rows_of_buckets(own, &buckets[first], n_rows)
            rows[at] = own_rows[k]
            at += own_rows[k] != FV_ABSENT
            memcpy(&rows[at], &buckets[first], n_rows * sizeof(uint32_t))
            starts[k + 1] = at = at + n_rows
            first += counts[k]
            counts[k] += own_rows[k] != FV_ABSENT
        lists = np.asarray(starts), np.asarray(rows)[:at]
        return np.asarray(hashes), np.asarray(are_labels).view(bool), *lists, np.asarray(counts)

    def run_rows(self, const uint32_t[::1] hashes not None):
        """At [k, n], the row of the run of n + 2 words that starts at word k; or -1."""
        cdef fv_dictionary *own = &self.dictionary
        found = np.full((hashes.shape[0], own.word_ngrams - 1), -1, np.int64)
        cdef int64_t[:, ::1] rows = found
        cdef uint32_t buckets[FV_LONGEST_NGRAM]
        cdef Py_ssize_t k, n
        for k in range(hashes.shape[0]):
            for n in range(fv_run_buckets(own, &hashes[k], hashes.shape[0] - k, buckets)):
                if fv_rows_of_buckets(own, &buckets[n], 1):
                    rows[k, n] = buckets[n]
        return found
