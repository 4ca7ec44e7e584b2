/* The cosines of a few queries with many rows, in one pass over the rows. None needs padding.
 * A row's score does not depend on its place, so equal rows tie. */
#include <math.h>
#include <stddef.h>

#include "../simd.h"

enum { COSINE_ROWS = 4, COSINE_STREAMS = 4, COSINE_FLOATS_AHEAD = 400 };

/* Adds up, lane by lane, the products of COSINE_ROWS rows with the query and, unless `squares` is
 * NULL, with themselves. It asks for the rows that are `due` later, if any. The last vector of a
 * row overlaps the one before, and `is_new` has ones in the lanes that do not. */
FV_INLINE void sum_products(const float *query, const float *const *rows, const float *const *due,
                            int64_t size, vec is_new, vec *dots, vec *squares) {
    const int64_t last = size - VEC_WIDTH;
    vec dot[COSINE_ROWS], square[COSINE_ROWS];
    FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) dot[k] = square[k] = vec_zero();
    for (int64_t at = 0; at < last; at += VEC_WIDTH) {
        const vec value = vec_load_once(query + at);
        FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) {
            const vec x = vec_load_once(rows[k] + at);
            dot[k] = vec_fma(x, value, dot[k]);
            square[k] = vec_fma(x, x, square[k]);
            if (due && at % 16 == 0) FV_PREFETCH(due[k] + at);
        }
    }
    FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) {
        const vec x = vec_mul(vec_load(rows[k] + last), is_new);
        dots[k] = vec_fma(x, vec_load(query + last), dot[k]);
        if (squares) squares[k] = vec_fma(x, x, square[k]);
        if (!due) continue;
        FV_PREFETCH(due[k] + last);
        FV_PREFETCH(due[k] + size - 1);
    }
}

/* Zero for a row of zeros, and NaN for a broken one. It has no branch, so that it vectorises. */
FV_INLINE float inverse_length(float square) {
    const float is_zero = (float)(square == 0.0f);
    return (1.0f - is_zero) / (sqrtf(square) + is_zero) + (square - square);
}

FV_INLINE float short_dot(const float *a, const float *b, int64_t size) {
    float sum = 0.0f;
    for (int64_t at = 0; at < size; at++) sum += a[at] * b[at];
    return sum;
}

FV_INLINE const float *picked_row(const float *matrix, const int64_t *picks, int64_t place,
                                  int64_t size) {
    return matrix + (picks ? picks[place] : place) * size;
}

/* cosines[q][r] = queries[q] . row / |row|, for row picks[r] of `matrix`, or r if that is NULL. */
static void row_cosines(const float *queries, int64_t n_queries, const float *matrix,
                        const int64_t *picks, int64_t n_rows, int64_t size, float *cosines) {
    if (size < VEC_WIDTH) {
        for (int64_t r = 0; r < n_rows; r++) {
            const float *const row = picked_row(matrix, picks, r, size);
            const float scale = inverse_length(short_dot(row, row, size));
            for (int64_t q = 0; q < n_queries; q++)
                cosines[q * n_rows + r] = scale * short_dot(queries + q * size, row, size);
        }
        return;
    }
    float lanes[VEC_WIDTH];
    for (int k = 0; k < VEC_WIDTH; k++) lanes[k] = k >= (VEC_WIDTH - size % VEC_WIDTH) % VEC_WIDTH;
    const vec is_new = vec_load(lanes);
    /* A step takes a run of rows from each of several stretches, since memory serves a few streams
     * faster than one. An odd number of steps keeps them out of each other's cache sets. */
    const int64_t run = VEC_WIDTH / COSINE_STREAMS, ahead = FV_MAX(COSINE_FLOATS_AHEAD / size, run);
    const int64_t n_steps = ((n_rows + VEC_WIDTH - 1) / VEC_WIDTH) | 1;
    for (int64_t step = 0; step < FV_MIN(n_steps, n_rows); step++) {
        const float *rows[VEC_WIDTH], *due[VEC_WIDTH];
        int64_t places[VEC_WIDTH];
        vec dots[VEC_WIDTH], squares[VEC_WIDTH];
        for (int k = 0; k < VEC_WIDTH; k++) {
            const int64_t first = (k % COSINE_STREAMS * n_steps + step) * run;
            places[k] = FV_MIN(first + k / COSINE_STREAMS, n_rows - 1);
            rows[k] = picked_row(matrix, picks, places[k], size);
            due[k] = picked_row(matrix, picks, FV_MIN(places[k] + ahead, n_rows - 1), size);
        }
        for (int k = 0; k < VEC_WIDTH; k += COSINE_ROWS)
            sum_products(queries, rows + k, due + k, size, is_new, dots + k, squares + k);
        vec_store(lanes, vec_sums(squares));
        for (int k = 0; k < VEC_WIDTH; k++) lanes[k] = inverse_length(lanes[k]);
        const vec scales = vec_load(lanes);
        for (int64_t q = 0; q < n_queries; q++) {
            for (int k = 0; q > 0 && k < VEC_WIDTH; k += COSINE_ROWS)
                sum_products(queries + q * size, rows + k, NULL, size, is_new, dots + k, NULL);
            vec_store(lanes, vec_mul(vec_sums(dots), scales));
            for (int k = 0; k < VEC_WIDTH; k++) cosines[q * n_rows + places[k]] = lanes[k];
        }
    }
}
