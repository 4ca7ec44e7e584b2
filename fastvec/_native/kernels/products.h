/* The dot products of many queries with many rows, for search. Neither needs padding. */
#ifndef FV_PRODUCTS_H
#define FV_PRODUCTS_H

#include <string.h>

#include "../simd.h"

/* As many sums as there are registers for: 32 on AVX-512, and 16 elsewhere. */
enum { PRODUCT_QUERIES = 6, PANEL_VECTORS = VEC_WIDTH == 16 ? 4 : 2 };
enum { PANEL_ROWS = PANEL_VECTORS * VEC_WIDTH };

/* `panel` is PANEL_ROWS rows, transposed. Only the first `n_rows` products are wanted. */
FV_INLINE void multiply_panel(const float *queries, int64_t n_queries, int64_t query_stride,
                              const float *panel, int64_t size, float *products, int64_t n_rows,
                              int64_t stride) {
    const float *query[PRODUCT_QUERIES];
    vec sums[PRODUCT_QUERIES][PANEL_VECTORS];
    FV_UNROLL for (int q = 0; q < PRODUCT_QUERIES; q++) {
        query[q] = queries + FV_MIN(q, n_queries - 1) * query_stride;
        FV_UNROLL for (int k = 0; k < PANEL_VECTORS; k++) sums[q][k] = vec_zero();
    }
    for (int64_t column = 0; column < size; column++, panel += PANEL_ROWS) {
        vec rows[PANEL_VECTORS];
        FV_UNROLL for (int k = 0; k < PANEL_VECTORS; k++) {
            rows[k] = vec_load_once(panel + k * VEC_WIDTH);
        }
        FV_UNROLL for (int q = 0; q < PRODUCT_QUERIES; q++) {
            const vec value = vec_fill(query[q][column]);
            FV_UNROLL for (int k = 0; k < PANEL_VECTORS; k++) {
                sums[q][k] = vec_fma(value, rows[k], sums[q][k]);
            }
        }
    }
    FV_UNROLL for (int q = 0; q < PRODUCT_QUERIES; q++) {
        float spare[PANEL_ROWS];
        const int fits = q < n_queries && n_rows == PANEL_ROWS;
        float *const target = fits ? products + q * stride : spare;
        FV_UNROLL for (int k = 0; k < PANEL_VECTORS; k++) {
            vec_store(target + k * VEC_WIDTH, sums[q][k]);
        }
        if (!fits && q < n_queries)
            memcpy(products + q * stride, spare, (size_t)n_rows * sizeof(float));
    }
}

/* products[q][r] = scales[r] * (queries[q] . rows[r]). `panel` is room for 64 rows. */
static void scaled_products(const float *queries, int64_t n_queries, const float *rows,
                            const float *scales, int64_t n_rows, int64_t size, float *panel,
                            float *products) {
    for (int64_t first = 0; first < n_rows; first += PANEL_ROWS) {
        const int64_t count = FV_MIN(n_rows - first, PANEL_ROWS);
        for (int64_t row = 0; row < count; row++) {
            const float *const source = rows + (first + row) * size, scale = scales[first + row];
            for (int64_t column = 0; column < size; column++) {
                panel[column * PANEL_ROWS + row] = scale * source[column];
            }
        }
        for (int64_t q = 0; q < n_queries; q += PRODUCT_QUERIES) {
            multiply_panel(queries + q * size, n_queries - q, size, panel, size,
                           products + q * n_rows + first, count, n_rows);
        }
    }
}

#endif
