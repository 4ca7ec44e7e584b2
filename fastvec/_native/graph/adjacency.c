#include "adjacency.h"

#include <stdlib.h>
#include <string.h>

void fv_place_edges(const uint32_t *pairs, const float *weights, int64_t n_pairs, int directed,
                    int64_t *next, const fv_adjacency *lists) {
    for (int64_t edge = 0; edge < n_pairs; edge++) {
        if (weights && weights[edge] == 0) continue;
        const uint32_t *ends = pairs + 2 * edge;
        const int n_ways = directed || ends[0] == ends[1] ? 1 : 2;
        for (int way = 0; way < n_ways; way++) {
            const int64_t at = next[ends[way]]++;
            if (lists) lists->targets[at] = ends[1 - way];
            if (lists && weights) lists->weights[at] = weights[edge];
        }
    }
}

static int compare(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The weight's bits are the low half of the key, so repeats are summed in one order. */
int fv_sort_lists(const fv_adjacency *lists, int64_t begin, int64_t end) {
    int64_t longest = 1;
    for (int64_t node = begin; node < end; node++) {
        longest = FV_MAX(longest, lists->starts[node + 1] - lists->starts[node]);
    }
    uint64_t *keys = malloc((size_t)longest * sizeof *keys);
    if (!keys) return -1;
    for (int64_t node = begin; node < end; node++) {
        const int64_t first = lists->starts[node], length = lists->starts[node + 1] - first;
        int is_sorted = 1;
        for (int64_t k = 0; k < length; k++) {
            uint32_t bits = 0;
            if (lists->weights) memcpy(&bits, lists->weights + first + k, sizeof bits);
            keys[k] = (uint64_t)lists->targets[first + k] << 32 | bits;
            is_sorted &= k == 0 || keys[k - 1] <= keys[k];
        }
        if (is_sorted) continue;
        qsort(keys, (size_t)length, sizeof *keys, compare);
        for (int64_t k = 0; k < length; k++) {
            const uint32_t bits = (uint32_t)keys[k];
            if (lists->weights) memcpy(lists->weights + first + k, &bits, sizeof bits);
            lists->targets[first + k] = (uint32_t)(keys[k] >> 32);
        }
    }
    free(keys);
    return 0;
}

void fv_merge_repeats(const fv_adjacency *lists) {
    int64_t at = 0, kept = 0;
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        const int64_t end = lists->starts[node + 1];
        for (; at < end; kept++) {
            const uint32_t target = lists->targets[at];
            double sum = 0;
            for (; at < end && lists->targets[at] == target; at++) {
                if (lists->weights) sum += lists->weights[at];
            }
            lists->targets[kept] = target;
            if (lists->weights) lists->weights[kept] = (float)sum;
        }
        lists->starts[node + 1] = kept;
    }
}
