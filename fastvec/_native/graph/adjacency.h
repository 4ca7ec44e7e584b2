/* Lists of neighbours, built from edges in any order, in the memory that held those edges. */
#ifndef FV_ADJACENCY_H
#define FV_ADJACENCY_H

#include "../compiler.h"

/* Node v's neighbours are targets[starts[v] : starts[v + 1]]. */
typedef struct {
    int64_t n_nodes;
    int64_t *starts;
    void *targets;
    float *weights;   /* NULL if all are equal */
    int target_bytes; /* 2 or 4 */
} fv_adjacency;

FV_INLINE uint32_t fv_target(const fv_adjacency *lists, int64_t at) {
    return lists->target_bytes == 2 ? ((const uint16_t *)lists->targets)[at]
                                    : ((const uint32_t *)lists->targets)[at];
}

/* Turns the pairs of uint32 that `targets` holds into unsorted lists. Unless `directed`, a pair
 * goes only in the list of its lower node. `starts` must be zeros, and `next` is scratch for each
 * node. */
void fv_group_pairs(const fv_adjacency *lists, int64_t n_pairs, int directed, int64_t *next);

/* Sorts the lists of nodes [begin, end). Returns 0, or -1 if out of memory. */
int fv_sort_lists(const fv_adjacency *lists, int64_t begin, int64_t end);

/* Makes one edge of each run of repeats, with the sum of their weights, or none if that is zero. */
void fv_merge_repeats(const fv_adjacency *lists);

/* Adds the way back for each edge to a higher node, and keeps the lists sorted. The arrays must
 * have room for twice their edges, and `next` is scratch for each node. */
void fv_mirror_lists(const fv_adjacency *lists, int64_t *next);

/* The place in `targets` of the edge from `source` to `target`, or -1. */
FV_INLINE int64_t fv_find_edge(const fv_adjacency *lists, uint32_t source, uint32_t target) {
    int64_t at = lists->starts[source], length = lists->starts[source + 1] - at;
    if (length == 0) return -1;
    while (length > 1) { /* with no branch, since half would be mispredicted */
        const int64_t half = length / 2;
        at += fv_target(lists, at + half) <= target ? half : 0;
        length -= half;
    }
    return fv_target(lists, at) == target ? at : -1;
}

#endif
