/* Inputs that are the mean of several rows.
 *
 * The number of rows changes from call to call, so every loop over them ends in a mispredicted
 * branch. Taking a band of up to eight vectors at a time leaves few such loops. */
#ifndef FV_ROWS_H
#define FV_ROWS_H

#include "../simd.h"

enum { BAND = 8 };

/* Calls `function(..., column, n)` on bands that cover `width`, with `n` a constant in each. */
#define FOR_EACH_BAND(width, function, ...)                                  \
    for (int64_t column = 0; column < (width); column += BAND * VEC_WIDTH) { \
        switch (((width) - column - 1) / VEC_WIDTH + 1) {                    \
        case 1: function(__VA_ARGS__, column, 1); break;                     \
        case 2: function(__VA_ARGS__, column, 2); break;                     \
        case 3: function(__VA_ARGS__, column, 3); break;                     \
        case 4: function(__VA_ARGS__, column, 4); break;                     \
        case 5: function(__VA_ARGS__, column, 5); break;                     \
        case 6: function(__VA_ARGS__, column, 6); break;                     \
        case 7: function(__VA_ARGS__, column, 7); break;                     \
        default: function(__VA_ARGS__, column, BAND);                        \
        }                                                                    \
    }

FV_INLINE void compose_band(float *const *rows, int64_t n_rows, float *mean, float *origin,
                            int64_t column, const int n) {
    const vec share = vec_fill(1.0f / (float)n_rows);
    vec sums[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) sums[k] = vec_zero();
    for (int64_t i = 0; i < n_rows; i++) {
        const float *const row = rows[i] + column;
        FV_UNROLL for (int k = 0; k < n; k++) {
            sums[k] = vec_add(sums[k], vec_load(row + k * VEC_WIDTH));
        }
    }
    FV_UNROLL for (int k = 0; k < n; k++) {
        const vec value = vec_mul(sums[k], share);
        vec_store(mean + column + k * VEC_WIDTH, value);
        vec_store(origin + column + k * VEC_WIDTH, value);
    }
}

FV_INLINE void spread_band(float *const *rows, int64_t n_rows, const float *moved,
                           const float *origin, int64_t column, const int n) {
    vec change[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) {
        const int64_t at = column + k * VEC_WIDTH;
        change[k] = vec_sub(vec_load(moved + at), vec_load(origin + at));
    }
    for (int64_t i = 0; i < n_rows; i++) {
        float *const row = rows[i] + column;
        FV_UNROLL for (int k = 0; k < n; k++) {
            vec_store(row + k * VEC_WIDTH, vec_add(vec_load(row + k * VEC_WIDTH), change[k]));
        }
    }
}

/* Sets both `mean` and `origin` to the mean of the rows. Training moves the first. */
FV_NOINLINE void compose_rows(float *const *rows, int64_t n_rows, int64_t width, float *mean,
                              float *origin){
    FOR_EACH_BAND(width, compose_band, rows, n_rows, mean, origin)}

/* Moves every row by the way that `moved` has come from `origin`. */
FV_NOINLINE void spread_change(float *const *rows, int64_t n_rows, int64_t width,
                               const float *moved, const float *origin) {
    FOR_EACH_BAND(width, spread_band, rows, n_rows, moved, origin)
}

#endif
