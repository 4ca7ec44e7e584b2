/* The second-order walks of node2vec (Grover and Leskovec 2016).
 *
 * A walk that came from t to v goes on to x with a chance in proportion to weight(v, x) times a
 * bias: 1 / p if x is t, 1 if t has an edge to x, and 1 / q otherwise. */
#ifndef FV_WALKS_H
#define FV_WALKS_H

#include "adjacency.h"

enum { FV_MARK_SPACING = 64 }; /* so that marks add only 3% to the weights */

typedef struct {
    fv_adjacency lists;
    double *totals; /* of each node's weights */
    double *marks;  /* for every 64th edge, the sum of the weights before it in its list */
    double back_bias, far_bias;
    int64_t length;
} fv_walker;

/* Fills in `totals` and `marks`, which only a graph with weights has. */
void fv_sum_weights(const fv_walker *walker);

/* Writes walks [first, first + count), each in `length` places. Every `n_nodes` walks are a round,
 * which starts once at each node, in an order of its own. A walk depends only on `key` and its
 * number. Node v is written as names[v], and the places after a dead end as `n_nodes`. */
void fv_walk(const fv_walker *walker, uint64_t key, int64_t first, int64_t count,
             const uint32_t *names, uint32_t *walks);

#endif
