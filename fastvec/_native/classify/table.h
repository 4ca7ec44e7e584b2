/* A hash table from 32-bit keys to numbers. A key may be in it more than once. */
#ifndef FV_TABLE_H
#define FV_TABLE_H

#include <stddef.h>

#include "../random.h"

#define FV_ABSENT UINT32_MAX

typedef struct {
    uint32_t key, value; /* an empty place has the value FV_ABSENT */
} fv_pair;

/* Most keys that are sought are absent. A filter of 2^FV_FILTER_BITS bits for each place tells
 * nearly all of those with no branch, and from a quarter of the memory. */
enum { FV_FILTER_BITS = 4 };

typedef struct {
    fv_pair *pairs;
    uint8_t *filter; /* in the same allocation */
    int bits;
    uint32_t count;
} fv_table;

FV_INLINE size_t fv_filter_bit(const fv_table *table, uint32_t key) {
    return (size_t)(key * FV_GOLDEN_RATIO >> (64 - FV_FILTER_BITS - table->bits));
}

FV_INLINE size_t fv_first_place(const fv_table *table, uint32_t key) {
    return fv_filter_bit(table, key) >> FV_FILTER_BITS;
}

FV_INLINE int fv_may_hold(const fv_table *table, uint32_t key) {
    const size_t bit = fv_filter_bit(table, key);
    return table->filter[bit / 8] >> bit % 8 & 1;
}

/* The first place, from `at` on, that has the key or is empty. */
FV_INLINE size_t fv_seek(const fv_table *table, uint32_t key, size_t at) {
    for (const size_t mask = ((size_t)1 << table->bits) - 1;; at++) {
        const fv_pair pair = table->pairs[at &= mask];
        /* One branch, which is easier to foresee than whether the key is there. */
        if (FV_MIN(pair.key ^ key, ~pair.value) == 0) return at;
    }
}

FV_INLINE uint32_t fv_value_of(const fv_table *table, uint32_t key) {
    return table->pairs[fv_seek(table, key, fv_first_place(table, key))].value;
}

/* Both return -1 if out of memory. All zeros is a table that needs `fv_reserve` before any use. */
int fv_reserve(fv_table *table, size_t count);
int fv_put(fv_table *table, uint32_t key, uint32_t value);

#endif
