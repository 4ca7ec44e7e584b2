/* Walker's alias method: a draw from any discrete distribution in one memory read. */
#ifndef FV_ALIAS_H
#define FV_ALIAS_H

#include "../random.h"

typedef struct {
    uint32_t threshold; /* the chance, out of 2^32, that a draw of this entry stays with it */
    uint32_t alias;
} fv_alias;

/* Fills `table` for `n` probabilities that sum to one. Returns 0, or -1 if out of memory. */
int fv_build_alias(const double *probabilities, uint32_t n, fv_alias *table);

FV_INLINE uint32_t fv_draw_alias(const fv_alias *table, uint32_t n, uint64_t bits) {
    const uint32_t index = fv_below(bits, n);
    const fv_alias entry = table[index];
    return entry.alias ^ ((entry.alias ^ index) & (0u - ((uint32_t)bits < entry.threshold)));
}

#endif
