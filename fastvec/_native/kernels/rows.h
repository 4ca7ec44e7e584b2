/* Inputs that are the mean of several rows. */
#ifndef FV_ROWS_H
#define FV_ROWS_H

#include "../simd.h"
#include "../train/job.h"

enum { ROW_BLOCK = FV_LINE_FLOATS / VEC_WIDTH };

/* Sets both `mean` and `origin` to the mean of the rows. Training moves the first. */
FV_INLINE void compose_rows(float *const *rows, int64_t n_rows, int64_t width, float *mean,
                            float *origin) {
    const vec share = vec_fill(1.0f / (float)n_rows);
    for (int64_t column = 0; column < width; column += FV_LINE_FLOATS) {
        vec sums[ROW_BLOCK];
        FV_UNROLL for (int k = 0; k < ROW_BLOCK; k++) sums[k] = vec_zero();
        for (int64_t i = 0; i < n_rows; i++) {
            FV_UNROLL for (int k = 0; k < ROW_BLOCK; k++) {
                sums[k] = vec_add(sums[k], vec_load(rows[i] + column + k * VEC_WIDTH));
            }
        }
        FV_UNROLL for (int k = 0; k < ROW_BLOCK; k++) {
            const vec value = vec_mul(sums[k], share);
            vec_store(mean + column + k * VEC_WIDTH, value);
            vec_store(origin + column + k * VEC_WIDTH, value);
        }
    }
}

/* Moves every row by the way that `moved` has come from `origin`. */
FV_INLINE void spread_change(float *const *rows, int64_t n_rows, int64_t width, const float *moved,
                             const float *origin) {
    for (int64_t column = 0; column < width; column += FV_LINE_FLOATS) {
        vec change[ROW_BLOCK];
        FV_UNROLL for (int k = 0; k < ROW_BLOCK; k++) {
            const int64_t at = column + k * VEC_WIDTH;
            change[k] = vec_sub(vec_load(moved + at), vec_load(origin + at));
        }
        for (int64_t i = 0; i < n_rows; i++) {
            float *const row = rows[i] + column;
            FV_UNROLL for (int k = 0; k < ROW_BLOCK; k++) {
                vec_store(row + k * VEC_WIDTH, vec_add(vec_load(row + k * VEC_WIDTH), change[k]));
            }
        }
    }
}

#endif
