#include "ngrams.h"

#include <string.h>

#include "../compiler.h"

int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                      uint32_t *rows, int64_t capacity) {
    int64_t count = 0;
    for (int64_t begin = 0; begin < length && scheme->n_buckets; begin++) {
        uint32_t *const next = count < capacity ? rows + count : NULL;
        count += fv_ngrams_at(*scheme, word, length, begin, next, capacity - count);
    }
    return count;
}

enum { ROWS_A_PASS = 4 };

FV_INLINE void add_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                        int n_rows, float *restrict sums) {
    for (int64_t column = 0; column < width; column++) {
        float sum = sums[column], value;
        for (int k = 0; k < n_rows; k++) {
            memcpy(&value, matrix + (rows[k] * (size_t)width + (size_t)column) * sizeof value,
                   sizeof value);
            sum += value;
        }
        sums[column] = sum;
    }
}

void fv_mean_of_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                     int64_t n_rows, float *restrict mean) {
    memset(mean, 0, (size_t)width * sizeof *mean);
    int64_t k = 0;
    /* Several rows are on their way from memory at once. The order of the additions is the same. */
    for (; k + ROWS_A_PASS <= n_rows; k += ROWS_A_PASS) {
        add_rows(matrix, width, rows + k, ROWS_A_PASS, mean);
    }
    for (; k < n_rows; k++) add_rows(matrix, width, rows + k, 1, mean);
    const float share = n_rows ? 1.0f / (float)n_rows : 0.0f;
    for (int64_t column = 0; column < width; column++) mean[column] *= share;
}
