#include "replica.h"

#include <string.h>

void fv_copy_hot_rows(const fv_replica *replica) {
    const size_t size = replica->shared.n_hot * (size_t)replica->stride * sizeof(float);
    if (size == 0) return;
    /* The shared rows are read once: another thread may be merging into them. */
    memcpy(replica->origins, replica->shared.rows, size);
    memcpy(replica->copies, replica->origins, size);
}

void fv_merge_hot_rows(const fv_replica *replica, float weight) {
    float *restrict shared = replica->shared.rows;
    const float *copies = replica->copies, *origins = replica->origins;
    const int64_t size = replica->shared.n_hot * replica->stride;
    for (int64_t k = 0; k < size; k++) shared[k] += weight * (copies[k] - origins[k]);
}
