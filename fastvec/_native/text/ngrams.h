/* Character n-grams, cut and hashed exactly as fastText does, so that its files work here. */
#ifndef FV_NGRAMS_H
#define FV_NGRAMS_H

#include "../compiler.h"

typedef struct {
    int32_t min_n, max_n;
    uint32_t first_row, n_buckets; /* an n-gram's row is first_row + hash % n_buckets */
} fv_ngram_scheme;

#define FV_EMPTY_HASH 2166136261u

/* FNV-1a, but with each byte sign-extended. */
FV_INLINE uint32_t fv_hash_byte(uint32_t hash, char byte) {
    const int32_t extended = (signed char)byte;
    return (hash ^ (uint32_t)extended) * 16777619u;
}

FV_INLINE int fv_continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/* The same as the next function, for the n-grams that start at byte `begin`. */
FV_INLINE int64_t fv_ngrams_at(fv_ngram_scheme scheme, const char *word, int64_t length,
                               int64_t begin, uint32_t *rows, int64_t capacity) {
    if (fv_continues_character(word[begin])) return 0;
    int64_t count = 0;
    uint32_t hash = FV_EMPTY_HASH;
    for (int64_t end = begin, n = 1; end < length && n <= scheme.max_n; n++) {
        do {
            hash = fv_hash_byte(hash, word[end++]);
        } while (end < length && fv_continues_character(word[end]));
        const int is_bare_bracket = n == 1 && (begin == 0 || end == length);
        if (n < scheme.min_n || is_bare_bracket) continue;
        if (count < capacity) rows[count] = scheme.first_row + hash % scheme.n_buckets;
        count++;
    }
    return count;
}

/* Writes the rows of the n-grams of `word`, which includes its "<" and ">", as far as `capacity`
 * allows. Returns their number. */
int64_t fv_ngram_rows(const fv_ngram_scheme *scheme, const char *word, int64_t length,
                      uint32_t *rows, int64_t capacity);

/* The mean of some rows of a matrix that need not be aligned; zeros if there are none. */
void fv_mean_of_rows(const unsigned char *matrix, int64_t width, const uint32_t *rows,
                     int64_t n_rows, float *mean);

#endif
