/* A thread's view of a matrix, in which the hottest rows are its own copies.
 *
 * A row that every thread writes all the time spends its life moving between their caches. Copies
 * are taken before each chunk, and a share of their changes is added to the shared rows after it.
 */
#ifndef FV_HOT_ROWS_H
#define FV_HOT_ROWS_H

#include "job.h"

typedef struct {
    fv_matrix shared;
    int64_t stride;
    float *copies, *origins; /* n_hot rows each */
} fv_view;

FV_INLINE float *fv_row(const fv_view *view, uint32_t row) {
    float *const homes[2] = {view->shared.rows, view->copies};
    return homes[row < view->shared.n_hot] + row * view->stride;
}

void fv_copy_hot_rows(const fv_view *view);
void fv_merge_hot_rows(const fv_view *view, float weight);

#endif
