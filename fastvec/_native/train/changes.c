#include "changes.h"

#include <string.h>

#include "../cache_lines.h"

enum { ROWS_AHEAD = 8 };

int64_t fv_pack_changes(const float *matrix, const float *base, int64_t stride, const int64_t *rows,
                        int64_t n_rows, int64_t *places, uint16_t *packed) {
    const int64_t n_bytes = stride * (int64_t)sizeof(float);
    int64_t count = 0;
    for (int64_t k = 0; k < n_rows; k++) {
        const int64_t start = rows[k] * stride;
        const int64_t upcoming = rows[FV_MIN(k + ROWS_AHEAD, n_rows - 1)] * stride;
        fv_fetch_row(matrix + upcoming, n_bytes);
        if (base) fv_fetch_row(base + upcoming, n_bytes);
        uint32_t any = 0;
        for (int64_t at = 0; at < stride; at++) {
            const float change = matrix[start + at] - (base ? base[start + at] : 0.0f);
            uint32_t bits;
            memcpy(&bits, &change, sizeof bits);
            packed[count * stride + at] = (uint16_t)((bits + 0x8000u) >> 16);
            any |= bits;
        }
        places[count] = k;
        count += any != 0;
    }
    return count;
}

void fv_add_changes(float *const *matrices, int64_t n_matrices, int64_t stride, const int64_t *rows,
                    int64_t n_rows, const uint16_t *packed) {
    const int64_t n_bytes = stride * (int64_t)sizeof(float);
    for (int64_t k = 0; k < n_rows; k++, packed += stride) {
        const int64_t upcoming = rows[FV_MIN(k + ROWS_AHEAD, n_rows - 1)] * stride;
        for (int64_t m = 0; m < n_matrices; m++) fv_fetch_row(matrices[m] + upcoming, n_bytes);
        float *const row = matrices[0] + rows[k] * stride;
        for (int64_t at = 0; at < stride; at++) {
            const uint32_t bits = (uint32_t)packed[at] << 16;
            float change;
            memcpy(&change, &bits, sizeof change);
            row[at] += change;
        }
        for (int64_t m = 1; m < n_matrices; m++) {
            memmove(matrices[m] + rows[k] * stride, row, (size_t)n_bytes);
        }
    }
}
