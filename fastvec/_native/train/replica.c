#include "replica.h"

#include <string.h>

void fv_copy_hot_rows(const fv_replica *replica) {
    const size_t size = replica->shared.n_hot * (size_t)replica->stride * sizeof(float);
    if (size == 0) return;
    /* The shared rows are read once: another thread may be merging into them. */
    memcpy(replica->origins, replica->shared.rows, size);
    memcpy(replica->copies, replica->origins, size);
}

void fv_merge_hot_rows(const fv_replica *replica) {
    const int64_t stride = replica->stride;
    for (int64_t row = 0; row < replica->shared.n_hot; row++) {
        const float weight = replica->shared.merge_weights[row];
        float *restrict shared = replica->shared.rows + row * stride;
        const float *copy = replica->copies + row * stride,
                    *origin = replica->origins + row * stride;
        for (int64_t k = 0; k < stride; k++) shared[k] += weight * (copy[k] - origin[k]);
    }
}
