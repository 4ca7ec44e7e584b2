#include "ngrams.h"

#include <string.h>

static int continues_character(char byte) { return (byte & 0xC0) == 0x80; }

int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                      uint32_t *rows, int64_t capacity) {
    int64_t count = 0;
    for (int64_t begin = 0; begin < length && scheme->n_buckets; begin++) {
        if (continues_character(word[begin])) continue;
        uint32_t hash = 2166136261u;
        for (int64_t end = begin, n = 1; end < length && n <= scheme->max_n; n++) {
            /* FNV-1a, but with each byte sign-extended. */
            do {
                const int32_t byte = (signed char)word[end++];
                hash = (hash ^ (uint32_t)byte) * 16777619u;
            } while (end < length && continues_character(word[end]));
            const int is_bare_bracket = n == 1 && (begin == 0 || end == length);
            if (n < scheme->min_n || is_bare_bracket) continue;
            if (count < capacity) rows[count] = scheme->first_row + hash % scheme->n_buckets;
            count++;
        }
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
