/* The two things that can bind a kernel, each by itself. limits.py compiles this for the
 * instruction set that fastvec uses. */
#include "cache_lines.h"
#include "simd.h"

enum { CHAINS = VEC_REGISTERS == 32 ? 16 : 12, ROWS_AHEAD = 16 };

/* Independent FMAs on registers. Returns the operations done, two for each lane of each. */
double multiply_and_add(int64_t n_rounds, float *result) {
    const vec half = vec_fill(*result + 0.5f);
    vec chains[CHAINS];
    FV_UNROLL for (int k = 0; k < CHAINS; k++) chains[k] = vec_fill((float)k);
    for (int64_t round = 0; round < n_rounds; round++) {
        FV_UNROLL for (int k = 0; k < CHAINS; k++) chains[k] = vec_fma(chains[k], half, half);
    }
    FV_UNROLL for (int k = 0; k < CHAINS; k++) *result += vec_total(chains[k]);
    return 2.0 * VEC_WIDTH * CHAINS * (double)n_rounds;
}

/* Reads every cache line of the listed rows, which are fetched well ahead. Returns their number. */
double read_rows(const float *matrix, int64_t stride, const int64_t *rows, int64_t n_rows,
                 float *result) {
    const int64_t n_bytes = stride * (int64_t)sizeof(float);
    float total = 0.0f;
    for (int64_t k = 0; k < n_rows; k++) {
        fv_fetch_row(matrix + rows[FV_MIN(k + ROWS_AHEAD, n_rows - 1)] * stride, n_bytes);
        float sum = 0.0f;
        for (int64_t at = 0; at < stride; at += FV_LINE_FLOATS)
            sum += matrix[rows[k] * stride + at];
        total += sum;
    }
    *result = total;
    return (double)n_rows;
}
