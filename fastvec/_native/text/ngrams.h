/* Character n-grams, cut and hashed exactly as fastText does, so that its files work here. */
#ifndef FV_NGRAMS_H
#define FV_NGRAMS_H

#include <stdint.h>

typedef struct {
    int32_t min_n, max_n;
    uint32_t first_row, n_buckets; /* an n-gram's row is first_row + hash % n_buckets */
} fv_ngram_scheme;

/* Writes the rows of the n-grams of `word`, which includes its "<" and ">", as far as `capacity`
 * allows. Returns their number. */
int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                      uint32_t *rows, int64_t capacity);

/* The mean of some rows of a matrix that need not be aligned; zeros if there are none. */
void fv_mean_of_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                     int64_t n_rows, float *mean);

#endif
