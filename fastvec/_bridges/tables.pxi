# Part of _core.pyx: the tables behind negative sampling and hierarchical softmax.

cdef extern from "train/alias.h" nogil:
    ctypedef struct fv_alias:
        pass

    int fv_build_alias(const double *probabilities, uint32_t n, fv_alias *table)

cdef extern from "train/huffman.h" nogil:
    void fv_build_huffman(const int64_t *counts, uint32_t n, uint32_t *word_links,
                          uint32_t *node_links, int64_t *node_weights)
    void fv_list_paths(const uint32_t *word_links, const uint32_t *node_links, uint32_t n,
                       int64_t *starts, uint32_t *links)


cdef class AliasTable:
    """Draws from a discrete distribution. `entries` has rows of (threshold, alias)."""

    cdef readonly object entries

    def __cinit__(self, const double[::1] probabilities not None):
        cdef Py_ssize_t n = probabilities.shape[0]
        require(0 < n < 2**32, "the distribution is empty or too large")
        self.entries = np.empty((n, 2), np.uint32)
        cdef uint32_t[:, ::1] entries = self.entries
        if fv_build_alias(&probabilities[0], <uint32_t>n, <fv_alias *>&entries[0, 0]) < 0:
            raise MemoryError
        self.entries.flags.writeable = False


cdef class HuffmanTree:
    """Word w's path is links[starts[w]:starts[w + 1]]; huffman.h explains the links. A count of
    zero is taken as one."""

    cdef readonly object starts, links, node_weights
    cdef fv_row_lists paths

    def __cinit__(self, const int64_t[::1] counts not None):
        order = np.argsort(-np.maximum(counts, 1), kind="stable")
        cdef const int64_t[::1] falling = np.maximum(counts, 1)[order]
        cdef Py_ssize_t n = counts.shape[0]
        require(2 <= n < 2**31, "a tree needs two or more words")
        require(np.sum(falling, dtype="d") < 9e18, "the counts are too large")
        self.starts, self.node_weights = np.empty(n + 1, np.int64), np.empty(n - 1, np.int64)
        cdef uint32_t[::1] word_links = np.empty(n, np.uint32), node_links = word_links.copy()
        cdef int64_t[::1] starts = self.starts, weights = self.node_weights
        fv_build_huffman(&falling[0], <uint32_t>n, &word_links[0], &node_links[0], &weights[0])
        np.asarray(word_links)[order] = np.array(word_links)
        fv_list_paths(&word_links[0], &node_links[0], <uint32_t>n, &starts[0], NULL)
        self.links = np.empty(starts[n], np.uint32)
        cdef uint32_t[::1] links = self.links
        fv_list_paths(&word_links[0], &node_links[0], <uint32_t>n, &starts[0], &links[0])
        self.paths = fv_row_lists(&starts[0], &links[0], longest_part(starts, starts[n], 1))
        self.starts.flags.writeable = self.links.flags.writeable = False
