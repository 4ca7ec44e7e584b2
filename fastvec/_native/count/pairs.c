#include "pairs.h"

/* The pair's place, or -1. */
static int64_t find_pair(const fv_pairs *pairs, uint32_t first, uint32_t second) {
    if (!pairs->is_second[second]) return -1;
    int64_t low = pairs->starts[first], high = pairs->starts[first + 1];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (pairs->seconds[middle] == second) return middle;
        if (pairs->seconds[middle] < second)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

int64_t fv_join_pairs(const fv_pairs *pairs, const uint32_t *ids, const int64_t *offsets,
                      int64_t n_documents, uint32_t *result, int64_t *ends) {
    int64_t length = 0;
    for (int64_t document = 0; document < n_documents; document++) {
        const int64_t end = offsets[document + 1];
        for (int64_t at = offsets[document]; at < end; at++) {
            const int64_t pair = at + 1 < end ? find_pair(pairs, ids[at], ids[at + 1]) : -1;
            result[length++] = pair < 0 ? ids[at] : pairs->joined[pair];
            at += pair >= 0;
        }
        ends[document] = length;
    }
    return length;
}
