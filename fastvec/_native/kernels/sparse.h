/* A sparse matrix times a dense one whose rows are padded to whole cache lines. */
#include "../cache_lines.h"
#include "../count/sparse.h"
#include "rows.h"

enum { ENTRIES_AHEAD = 8 };

FV_INLINE void multiply_band(const fv_sparse *sparse, int64_t row, const float *dense,
                             int64_t stride, float *product, int64_t column, const int n) {
    const int64_t end = sparse->starts[row + 1], last = sparse->starts[sparse->n_rows] - 1;
    vec sums[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) sums[k] = vec_zero();
    for (int64_t at = sparse->starts[row]; at < end; at++) {
        const float *const source = dense + sparse->columns[at] * stride + column;
        const float *const upcoming =
            dense + sparse->columns[FV_MIN(at + ENTRIES_AHEAD, last)] * stride + column;
        const vec value = vec_fill(sparse->values[at]);
        FV_UNROLL for (int k = 0; k < n; k++) {
            if (k * VEC_WIDTH % FV_LINE_FLOATS == 0) FV_PREFETCH(upcoming + k * VEC_WIDTH);
            sums[k] = vec_fma(value, vec_load(source + k * VEC_WIDTH), sums[k]);
        }
    }
    FV_UNROLL for (int k = 0; k < n; k++) vec_store(product + column + k * VEC_WIDTH, sums[k]);
}

static void multiply_sparse(const fv_sparse *sparse, const float *dense, int64_t stride,
                            float *product) {
    for (int64_t row = 0; row < sparse->n_rows; row++) {
        FOR_EACH_BAND(stride, multiply_band, sparse, row, dense, stride, product + row * stride)
    }
}
