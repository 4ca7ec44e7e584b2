/* Replaces listed pairs of neighbouring ids with single ones. */
#ifndef FV_PAIRS_H
#define FV_PAIRS_H

#include <stdint.h>

typedef struct {
    const int64_t *starts;    /* the pairs that begin with w are [starts[w], starts[w + 1]) */
    const uint32_t *seconds;  /* rising, for each first word */
    const uint32_t *joined;   /* the id that replaces each pair */
    const uint8_t *is_second; /* by word; spares most searches */
} fv_pairs;

/* Works from the left of each document, and writes where it ends. Returns the length written. */
int64_t fv_join_pairs(const fv_pairs *pairs, const uint32_t *ids, const int64_t *offsets,
                      int64_t n_documents, uint32_t *result, int64_t *ends);

#endif
