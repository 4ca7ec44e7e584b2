/* A thread's view of a matrix, in which the hottest rows are its own copies.
 *
 * A row that every thread writes all the time spends its life moving between their caches. Copies
 * are taken before each chunk, and a share of their changes is added to the shared rows after it.
 */
#ifndef FV_REPLICA_H
#define FV_REPLICA_H

#include "job.h"

typedef struct {
    fv_matrix shared;
    int64_t stride;
    float *copies, *origins; /* n_hot rows each */
} fv_replica;

FV_INLINE float *fv_row(const fv_replica *replica, uint32_t row) {
    float *const homes[2] = {replica->shared.rows, replica->copies};
    return homes[row < replica->shared.n_hot] + row * replica->stride;
}

void fv_copy_hot_rows(const fv_replica *replica);
void fv_merge_hot_rows(const fv_replica *replica, float weight);

#endif
