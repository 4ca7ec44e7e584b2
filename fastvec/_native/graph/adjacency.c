#include "adjacency.h"

#include <stdlib.h>
#include <string.h>

/* By memcpy, since the same bytes may have been read as pairs of another type. */
FV_INLINE void set_target(const fv_adjacency *lists, int64_t at, uint32_t target) {
    const uint16_t narrow = (uint16_t)target;
    if (lists->target_bytes == 2)
        memcpy((uint16_t *)lists->targets + at, &narrow, sizeof narrow);
    else
        memcpy((uint32_t *)lists->targets + at, &target, sizeof target);
}

FV_INLINE void swap_edges(uint32_t *pairs, float *weights, int64_t one, int64_t other) {
    uint32_t pair[2];
    memcpy(pair, pairs + 2 * one, sizeof pair);
    memmove(pairs + 2 * one, pairs + 2 * other, sizeof pair);
    memcpy(pairs + 2 * other, pair, sizeof pair);
    if (!weights) return;
    const float weight = weights[one];
    weights[one] = weights[other];
    weights[other] = weight;
}

void fv_group_pairs(const fv_adjacency *lists, int64_t n_pairs, int directed, int64_t *next) {
    uint32_t *pairs = lists->targets;
    int64_t *starts = lists->starts;
    for (int64_t edge = 0; edge < n_pairs; edge++) {
        const uint32_t first = pairs[2 * edge], second = pairs[2 * edge + 1];
        pairs[2 * edge] = directed ? first : FV_MIN(first, second);
        pairs[2 * edge + 1] = directed ? second : FV_MAX(first, second);
        starts[pairs[2 * edge] + 1]++;
    }
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        next[node] = starts[node];
        starts[node + 1] += starts[node];
    }
    /* Each swap sends one pair home. The pair that it brings back waits for the next sweep, so no
     * cache miss waits for another. A sweep places at least half of what is left. */
    for (int64_t n_placed = 0; n_placed < n_pairs;) {
        for (int64_t node = 0; node < lists->n_nodes; node++) {
            for (int64_t at = next[node]; at < starts[node + 1]; at++, n_placed++) {
                swap_edges(pairs, lists->weights, at, next[pairs[2 * at]]++);
            }
        }
    }
    for (int64_t edge = 0; edge < n_pairs; edge++) set_target(lists, edge, pairs[2 * edge + 1]);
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
            keys[k] = (uint64_t)fv_target(lists, first + k) << 32 | bits;
            is_sorted &= k == 0 || keys[k - 1] <= keys[k];
        }
        if (is_sorted) continue;
        qsort(keys, (size_t)length, sizeof *keys, compare);
        for (int64_t k = 0; k < length; k++) {
            const uint32_t bits = (uint32_t)keys[k];
            if (lists->weights) memcpy(lists->weights + first + k, &bits, sizeof bits);
            set_target(lists, first + k, (uint32_t)(keys[k] >> 32));
        }
    }
    free(keys);
    return 0;
}

void fv_merge_repeats(const fv_adjacency *lists) {
    int64_t at = 0, kept = 0;
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        const int64_t end = lists->starts[node + 1];
        while (at < end) {
            const uint32_t target = fv_target(lists, at);
            double sum = 0;
            for (; at < end && fv_target(lists, at) == target; at++) {
                if (lists->weights) sum += lists->weights[at];
            }
            if (lists->weights && sum == 0) continue;
            if (lists->weights) lists->weights[kept] = (float)sum;
            set_target(lists, kept++, target);
        }
        lists->starts[node + 1] = kept;
    }
}

void fv_mirror_lists(const fv_adjacency *lists, int64_t *next) {
    int64_t *starts = lists->starts, shift = 0;
    memset(next, 0, (size_t)lists->n_nodes * sizeof *next);
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        for (int64_t at = starts[node]; at < starts[node + 1]; at++) {
            const int is_loop = fv_target(lists, at) == node;
            next[fv_target(lists, at)] += !is_loop;
            shift += !is_loop;
        }
    }
    char *targets = lists->targets;
    const int width = lists->target_bytes;
    /* From the last, each list moves up and leaves room before it for its lower neighbours. */
    for (int64_t node = lists->n_nodes - 1; node >= 0; node--) {
        const int64_t from = starts[node], to = from + shift;
        const size_t length = (size_t)(starts[node + 1] - from);
        memmove(targets + to * width, targets + from * width, length * (size_t)width);
        if (lists->weights)
            memmove(lists->weights + to, lists->weights + from, length * sizeof(float));
        starts[node + 1] += shift;
        shift -= next[node];
        next[node] = from + shift;
    }
    /* They come in rising order, so a node's room is full by its own turn. */
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        for (int64_t at = next[node]; at < starts[node + 1]; at++) {
            if (fv_target(lists, at) == node) continue;
            const int64_t back = next[fv_target(lists, at)]++;
            set_target(lists, back, (uint32_t)node);
            if (lists->weights) lists->weights[back] = lists->weights[at];
        }
    }
}
