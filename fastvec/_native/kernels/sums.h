/* Sums of many rows, and their dot products with one vector. */
#ifndef FV_SUMS_H
#define FV_SUMS_H

#include "../cache_lines.h"
#include "rows.h"

enum { SUM_ROWS_AHEAD = 32, DOT_ROWS = 4 };

/* Rows may lie anywhere in a file. */
FV_INLINE const float *column_of(const void *row, int64_t column) {
    return (const float *)((const char *)row + column * (int64_t)sizeof(float));
}

FV_INLINE void add_band(void *const *rows, int64_t n_rows, float *sum, int64_t column,
                        const int n) {
    vec sums[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) sums[k] = vec_load(sum + column + k * VEC_WIDTH);
    for (int64_t i = 0; i < n_rows; i++) {
        const void *const due = rows[FV_MIN(i + SUM_ROWS_AHEAD, n_rows - 1)];
        FV_UNROLL for (int k = 0; k < n; k++) {
            const int64_t at = column + k * VEC_WIDTH;
            if (k * VEC_WIDTH % FV_LINE_FLOATS == 0) FV_PREFETCH_FAR(column_of(due, at));
            sums[k] = vec_add(sums[k], vec_load(column_of(rows[i], at)));
        }
    }
    FV_UNROLL for (int k = 0; k < n; k++) vec_store(sum + column + k * VEC_WIDTH, sums[k]);
}

/* Adds the rows to `sum`, one after another. They need no padding or alignment. */
FV_NOINLINE void add_rows(void *const *rows, int64_t n_rows, int64_t width, float *sum) {
    const int64_t whole = width / VEC_WIDTH * VEC_WIDTH, last = width - VEC_WIDTH;
    if (last < 0) {
        for (int64_t i = 0; i < n_rows; i++) {
            for (int64_t column = 0; column < width; column++) {
                float value;
                memcpy(&value, column_of(rows[i], column), sizeof value);
                sum[column] += value;
            }
        }
        return;
    }
    vec tail = vec_load(sum + last); /* overlaps the last band, and comes to the same there */
    FOR_EACH_BAND(whole, add_band, rows, n_rows, sum)
    if (whole == width) return;
    for (int64_t i = 0; i < n_rows; i++) tail = vec_add(tail, vec_load(column_of(rows[i], last)));
    vec_store(sum + last, tail);
}

/* The rows and the vector are padded. */
FV_NOINLINE void dot_rows(void *const *rows, int64_t n_rows, int64_t stride, const float *vector,
                          float *dots) {
    for (int64_t first = 0; first < n_rows; first += VEC_WIDTH) {
        const int64_t count = FV_MIN(n_rows - first, VEC_WIDTH);
        vec sums[VEC_WIDTH];
        FV_UNROLL for (int group = 0; group < VEC_WIDTH; group += DOT_ROWS) {
            const float *row[DOT_ROWS];
            FV_UNROLL for (int k = 0; k < DOT_ROWS; k++) {
                row[k] = rows[first + FV_MIN(group + k, count - 1)];
                sums[group + k] = vec_zero();
            }
            for (int64_t at = 0; at < stride && group < count; at += VEC_WIDTH) {
                const vec value = vec_load_once(vector + at);
                FV_UNROLL for (int k = 0; k < DOT_ROWS; k++) {
                    sums[group + k] = vec_fma(vec_load(row[k] + at), value, sums[group + k]);
                }
            }
        }
        float lanes[VEC_WIDTH];
        vec_store(count == VEC_WIDTH ? dots + first : lanes, vec_sums(sums));
        for (int k = 0; k < count && count < VEC_WIDTH; k++) dots[first + k] = lanes[k];
    }
}

#endif
