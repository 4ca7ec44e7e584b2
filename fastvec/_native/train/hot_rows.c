#include "hot_rows.h"

#include <string.h>

void fv_copy_hot_rows(const fv_view *view) {
    const size_t size = view->shared.n_hot * (size_t)view->stride * sizeof(float);
    if (size == 0) return;
    /* The shared rows are read once: another thread may be merging into them. */
    memcpy(view->origins, view->shared.rows, size);
    memcpy(view->copies, view->origins, size);
}

void fv_merge_hot_rows(const fv_view *view, float weight) {
    float *restrict shared = view->shared.rows;
    const float *copies = view->copies, *origins = view->origins;
    const int64_t size = view->shared.n_hot * view->stride;
    for (int64_t k = 0; k < size; k++) shared[k] += weight * (copies[k] - origins[k]);
}
