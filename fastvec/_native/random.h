/* Counter-based random numbers: any draw can be computed from a key and a position, so no result
 * depends on which thread does the work, or when. */
#ifndef FV_RANDOM_H
#define FV_RANDOM_H

#include "compiler.h"

#define FV_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* Output number `position` of the SplitMix64 generator seeded with `key`. */
FV_INLINE uint64_t fv_hash(uint64_t key, uint64_t position) {
    uint64_t bits = key + (position + 1) * FV_GOLDEN_RATIO;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* The high half of `bits` as a number in [0, bound). */
FV_INLINE uint32_t fv_below(uint64_t bits, uint32_t bound) {
    return (uint32_t)(((bits >> 32) * bound) >> 32);
}

/* Element `index` of a random permutation of [0, count), in constant memory: a Feistel network
 * permutes the next power of four, and is applied again until the result is in range. */
static inline uint64_t fv_shuffled(uint64_t key, uint64_t index, uint64_t count) {
    int half_bits = 1;
    while ((count - 1) >> half_bits >> half_bits) half_bits++;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        for (uint64_t round = 0; round < 4; round++) {
            const uint64_t high = index >> half_bits, low = index & mask;
            index = low << half_bits | (high ^ (fv_hash(key, 4 * low + round) & mask));
        }
    } while (index >= count);
    return index;
}

#endif
