/* The cosines of a few queries with many rows, in one pass over the rows. None needs padding.
 * A row's score does not depend on its place, so equal rows tie.
 *
 * The rows are floats where `offsets` is NULL. Otherwise they are int8 codes, and a row points the
 * way of its codes plus the offsets. */
#include <math.h>
#include <stddef.h>

#include "../simd.h"

enum { COSINE_ROWS = 4, COSINE_STREAMS = 4, COSINE_BYTES_AHEAD = 1600 };

FV_INLINE int64_t number_bytes(const float *offsets) { return offsets ? 1 : sizeof(float); }

FV_INLINE vec load_numbers(const char *row, const float *offsets, int64_t at) {
    if (!offsets) return vec_load_once((const float *)row + at);
    return vec_add(vec_load_bytes((const int8_t *)row + at), vec_load(offsets + at));
}

/* Adds up, lane by lane, the products of COSINE_ROWS rows with the query and, unless `squares` is
 * NULL, with themselves. It asks for the rows that are `due` later, if any. The last vector of a
 * row overlaps the one before, and `is_new` has ones in the lanes that do not. */
FV_INLINE void sum_products(const float *query, const char *const *rows, const char *const *due,
                            const float *offsets, int64_t size, vec is_new, vec *dots,
                            vec *squares) {
    const int64_t last = size - VEC_WIDTH, bytes = number_bytes(offsets);
    vec dot[COSINE_ROWS], square[COSINE_ROWS];
    FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) dot[k] = square[k] = vec_zero();
    for (int64_t at = 0; at < last; at += VEC_WIDTH) {
        const vec value = vec_load_once(query + at);
        FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) {
            const vec x = load_numbers(rows[k], offsets, at);
            dot[k] = vec_fma(x, value, dot[k]);
            square[k] = vec_fma(x, x, square[k]);
            if (due && at * bytes % 64 == 0) FV_PREFETCH(due[k] + at * bytes);
        }
    }
    FV_UNROLL for (int k = 0; k < COSINE_ROWS; k++) {
        const vec x = vec_mul(load_numbers(rows[k], offsets, last), is_new);
        dots[k] = vec_fma(x, vec_load(query + last), dot[k]);
        if (squares) squares[k] = vec_fma(x, x, square[k]);
        if (!due) continue;
        FV_PREFETCH(due[k] + last * bytes);
        FV_PREFETCH(due[k] + size * bytes - 1);
    }
}

/* Zero for a row of zeros, and NaN for a broken one. It has no branch, so that it vectorises. */
FV_INLINE float inverse_length(float square) {
    const float is_zero = (float)(square == 0.0f);
    return (1.0f - is_zero) / (sqrtf(square) + is_zero) + (square - square);
}

FV_INLINE vec inverse_lengths(const vec squares[VEC_WIDTH]) {
    float lanes[VEC_WIDTH];
    vec_store(lanes, vec_sums(squares));
    for (int k = 0; k < VEC_WIDTH; k++) lanes[k] = inverse_length(lanes[k]);
    return vec_load(lanes);
}

FV_INLINE vec new_lanes(int64_t size) {
    float lanes[VEC_WIDTH];
    for (int k = 0; k < VEC_WIDTH; k++) lanes[k] = k >= (VEC_WIDTH - size % VEC_WIDTH) % VEC_WIDTH;
    return vec_load(lanes);
}

FV_INLINE float short_dot(const float *a, const float *b, int64_t size) {
    float sum = 0.0f;
    for (int64_t at = 0; at < size; at++) sum += a[at] * b[at];
    return sum;
}

FV_INLINE const char *picked_row(const char *matrix, const int64_t *picks, int64_t place,
                                 int64_t row_bytes) {
    return matrix + (picks ? picks[place] : place) * row_bytes;
}

FV_INLINE void find_cosines(const float *queries, int64_t n_queries, const char *matrix,
                            const float *offsets, const int64_t *picks, int64_t n_rows,
                            int64_t size, float *cosines) {
    const int64_t row_bytes = size * number_bytes(offsets);
    if (size < VEC_WIDTH) {
        for (int64_t r = 0; r < n_rows; r++) {
            const void *const held = picked_row(matrix, picks, r, row_bytes);
            float row[VEC_WIDTH];
            for (int64_t at = 0; at < size; at++)
                row[at] =
                    offsets ? ((const int8_t *)held)[at] + offsets[at] : ((const float *)held)[at];
            const float scale = inverse_length(short_dot(row, row, size));
            for (int64_t q = 0; q < n_queries; q++)
                cosines[q * n_rows + r] = scale * short_dot(queries + q * size, row, size);
        }
        return;
    }
    float lanes[VEC_WIDTH];
    const vec is_new = new_lanes(size);
    /* A step takes a run of rows from each of several stretches, since memory serves a few streams
     * faster than one. An odd number of steps keeps them out of each other's cache sets. */
    const int64_t run = VEC_WIDTH / COSINE_STREAMS;
    const int64_t ahead = FV_MAX(COSINE_BYTES_AHEAD / row_bytes, run);
    const int64_t n_steps = ((n_rows + VEC_WIDTH - 1) / VEC_WIDTH) | 1;
    for (int64_t step = 0; step < FV_MIN(n_steps, n_rows); step++) {
        const char *rows[VEC_WIDTH], *due[VEC_WIDTH];
        int64_t places[VEC_WIDTH];
        vec dots[VEC_WIDTH], squares[VEC_WIDTH];
        for (int k = 0; k < VEC_WIDTH; k++) {
            const int64_t first = (k % COSINE_STREAMS * n_steps + step) * run;
            places[k] = FV_MIN(first + k / COSINE_STREAMS, n_rows - 1);
            rows[k] = picked_row(matrix, picks, places[k], row_bytes);
            due[k] = picked_row(matrix, picks, FV_MIN(places[k] + ahead, n_rows - 1), row_bytes);
        }
        for (int k = 0; k < VEC_WIDTH; k += COSINE_ROWS)
            sum_products(queries, rows + k, due + k, offsets, size, is_new, dots + k, squares + k);
        const vec scales = inverse_lengths(squares);
        for (int64_t q = 0; q < n_queries; q++) {
            for (int k = 0; q > 0 && k < VEC_WIDTH; k += COSINE_ROWS)
                sum_products(queries + q * size, rows + k, NULL, offsets, size, is_new, dots + k,
                             NULL);
            vec_store(lanes, vec_mul(vec_sums(dots), scales));
            for (int k = 0; k < VEC_WIDTH; k++) cosines[q * n_rows + places[k]] = lanes[k];
        }
    }
}

/* cosines[q][r] = queries[q] . row / |row|, for row picks[r] of `matrix`, or r if that is NULL.
 * Each branch gets its own copy of the loops, with no test of `offsets` in it. */
static void row_cosines(const float *queries, int64_t n_queries, const void *matrix,
                        const float *offsets, const int64_t *picks, int64_t n_rows, int64_t size,
                        float *cosines) {
    if (offsets)
        find_cosines(queries, n_queries, matrix, offsets, picks, n_rows, size, cosines);
    else
        find_cosines(queries, n_queries, matrix, NULL, picks, n_rows, size, cosines);
}
