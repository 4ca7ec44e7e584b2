#include "ids.h"

int64_t fv_expand_pieces(const fv_expansions *expansions, const uint32_t *pieces, int64_t n_pieces,
                         const uint32_t *line_ends, int64_t n_lines, uint32_t *ids,
                         int64_t capacity, int64_t *id_ends) {
    const fv_expansions table = *expansions;
    int64_t n_ids = 0, next = 0;
    for (int64_t line = 0; line <= n_lines; line++) {
        const int64_t end = line < n_lines ? line_ends[line] : n_pieces;
        if (end > n_pieces) return -1;
        for (; next < end; next++) {
            if (pieces[next] >= table.n_pieces) return -1;
            const uint32_t first = table.starts[pieces[next]],
                           last = table.starts[pieces[next] + 1];
            if (last > table.n_ids) return -1;
            for (uint32_t k = first; k < last; k++, n_ids++) {
                if (n_ids < capacity) ids[n_ids] = table.ids[k];
            }
        }
        if (line < n_lines) id_ends[line] = n_ids;
    }
    return n_ids;
}

int64_t fv_count_ids(const uint32_t *ids, int64_t n_ids, int64_t *counts, int64_t n_words,
                     uint32_t *first_seen, int64_t n_seen) {
    for (int64_t k = 0; k < n_ids; k++) {
        if (ids[k] >= n_words) return -1;
        if (counts[ids[k]]++ > 0) continue;
        if (n_seen == n_words) return -1;
        first_seen[n_seen++] = ids[k];
    }
    return n_seen;
}

int fv_renumber_ids(uint32_t *ids, int64_t n_ids, const uint32_t *new_ids, int64_t n_words) {
    for (int64_t k = 0; k < n_ids; k++) {
        if (ids[k] >= n_words) return -1;
        ids[k] = new_ids[ids[k]];
    }
    return 0;
}
