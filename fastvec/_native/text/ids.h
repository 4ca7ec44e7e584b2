/* Loops over streams of word ids. Each returns -1 if an index is out of range. */
#ifndef FV_IDS_H
#define FV_IDS_H

#include <stdint.h>

/* Piece p stands for ids[starts[p]:starts[p + 1]]. */
typedef struct {
    const uint32_t *starts, *ids;
    uint32_t n_pieces, n_ids;
} fv_expansions;

/* Writes the ids of a run of pieces, if `capacity` allows, and returns how many there are. Each
 * line's end, a number of pieces, is written to `id_ends` as a number of ids. */
int64_t fv_expand_pieces(const fv_expansions *expansions, const uint32_t *pieces, int64_t n_pieces,
                         const uint32_t *line_ends, int64_t n_lines, uint32_t *ids,
                         int64_t capacity, int64_t *id_ends);

/* Adds to `counts`, and appends each id that had not been counted to `first_seen`, which holds
 * `n_seen`. Returns its new length. */
int64_t fv_count_ids(const uint32_t *ids, int64_t n_ids, int64_t *counts, int64_t n_words,
                     uint32_t *first_seen, int64_t n_seen);

int fv_renumber_ids(uint32_t *ids, int64_t n_ids, const uint32_t *new_ids, int64_t n_words);

#endif
