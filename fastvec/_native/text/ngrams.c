#include "ngrams.h"

#include <string.h>

int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                      uint32_t *rows, int64_t capacity) {
    int64_t count = 0;
    for (int64_t begin = 0; begin < length && scheme->n_buckets; begin++) {
        uint32_t *const next = count < capacity ? rows + count : NULL;
        count += fv_ngrams_at(*scheme, word, length, begin, next, capacity - count);
    }
    return count;
}

void fv_mean_of_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                     int64_t n_rows, float *restrict mean) {
    memset(mean, 0, (size_t)width * sizeof *mean);
    for (int64_t k = 0; k < n_rows; k++) {
        const unsigned char *row = matrix + rows[k] * (size_t)width * sizeof(float);
        for (int64_t column = 0; column < width; column++) {
            float value;
            memcpy(&value, row + (size_t)column * sizeof value, sizeof value);
            mean[column] += value;
        }
    }
    const float share = n_rows ? 1.0f / (float)n_rows : 0.0f;
    for (int64_t column = 0; column < width; column++) mean[column] *= share;
}
