/* Lists of neighbours, built from edges in any order with no memory beside the lists. */
#ifndef FV_ADJACENCY_H
#define FV_ADJACENCY_H

#include "../compiler.h"

/* Node v's neighbours are targets[starts[v] : starts[v + 1]]. */
typedef struct {
    int64_t n_nodes;
    int64_t *starts;
    uint32_t *targets;
    float *weights; /* NULL if all are equal */
} fv_adjacency;

/* Puts each pair in its source's list, at `next[source]`, which moves on. Unless `directed`, a pair
 * that is no loop also goes in its target's list. With no `lists`, this only counts. */
void fv_place_edges(const uint32_t *pairs, const float *weights, int64_t n_pairs, int directed,
                    int64_t *next, const fv_adjacency *lists);

/* Sorts the lists of nodes [begin, end). Returns 0, or -1 if out of memory. */
int fv_sort_lists(const fv_adjacency *lists, int64_t begin, int64_t end);

/* Makes one edge of each run of repeats, with the sum of their weights, and closes the gaps. */
void fv_merge_repeats(const fv_adjacency *lists);

/* The place in `targets` of the edge from `source` to `target`, or -1. */
FV_INLINE int64_t fv_find_edge(const fv_adjacency *lists, uint32_t source, uint32_t target) {
    int64_t at = lists->starts[source], length = lists->starts[source + 1] - at;
    if (length == 0) return -1;
    while (length > 1) { /* each comparison is a coin toss, so no branch asks */
        const int64_t half = length / 2;
        at += lists->targets[at + half] <= target ? half : 0;
        length -= half;
    }
    return lists->targets[at] == target ? at : -1;
}

#endif
