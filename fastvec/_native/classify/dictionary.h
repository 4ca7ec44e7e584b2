/* Which input rows a classifier's text stands for, by fastText's rules.
 *
 * A known word has a row of its own. Character n-grams and runs of words are hashed into buckets.
 * Either every bucket has a row, or only those that are listed in `slots`. The list serves
 * fastText's pruned models, and ours, which have rows only for the buckets that training met. */
#ifndef FV_DICTIONARY_H
#define FV_DICTIONARY_H

#include "../text/ngrams.h"
#include "table.h"

enum { FV_LONGEST_NGRAM = 100 }; /* in characters, and in words */

#define FV_END_OF_TEXT "</s>"

typedef struct {
    const char *spellings; /* each ends in a NUL */
    const int64_t *starts;
    uint32_t n_words; /* later entries are labels */
    fv_table entries; /* by their hashes */
    fv_ngram_scheme scheme;
    int32_t word_ngrams;
    int lists_buckets;
    fv_table slots; /* a listed bucket has the row n_words + its slot */
} fv_dictionary;

typedef struct {
    uint32_t row; /* FV_ABSENT for an unknown word */
    int is_label, has_ngrams;
} fv_word;

/* Fills `entries`. Returns 0, 1 if an entry is there twice, or -1 if out of memory. */
int fv_index_entries(fv_dictionary *dictionary, uint32_t n_entries);

FV_INLINE uint32_t fv_hash_word(const char *token, int64_t length) {
    uint32_t hash = FV_EMPTY_HASH;
    for (int64_t at = 0; at < length; at++) hash = fv_hash_byte(hash, token[at]);
    return hash;
}

/* The token must hold no NUL. */
fv_word fv_find_word(const fv_dictionary *dictionary, const char *token, int64_t length,
                     uint32_t hash);

/* Replaces buckets with their rows, and gives the next to each that has none. Returns -1 if out of
 * memory. */
int fv_list_buckets(fv_dictionary *dictionary, uint32_t *buckets, int64_t count);

/* Writes the buckets of the runs of two or more words that start at hashes[0], of which there are
 * fewer than FV_LONGEST_NGRAM. Returns their number. */
FV_INLINE int fv_run_buckets(const fv_dictionary *dictionary, const uint32_t *hashes,
                             int64_t n_hashes, uint32_t *buckets) {
    const int count = (int)FV_MIN(dictionary->word_ngrams, n_hashes) - 1;
    uint64_t hash = (uint64_t)(int32_t)hashes[0];
    for (int k = 0; k < count; k++) {
        hash = hash * 116049371u + (uint64_t)(int32_t)hashes[k + 1];
        buckets[k] = (uint32_t)(hash % dictionary->scheme.n_buckets);
    }
    return count;
}

/* The first half of `fv_rows_of_buckets`: it keeps the buckets that may have rows, and asks for the
 * memory that the second half will read. */
FV_INLINE int64_t fv_sift_buckets(const fv_dictionary *dictionary, uint32_t *buckets,
                                  int64_t count) {
    if (!dictionary->lists_buckets) return count;
    const fv_table slots = dictionary->slots;
    int64_t n_kept = 0;
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t likely = 0;
        for (int k = 0, n = (int)FV_MIN(count - first, 64); k < n; k++) {
            likely |= (uint64_t)fv_may_hold(&slots, buckets[first + k]) << k;
        }
        for (; likely; likely &= likely - 1) {
            const uint32_t bucket = buckets[n_kept++] = buckets[first + fv_trailing_zeros(likely)];
            FV_PREFETCH(slots.pairs + fv_first_place(&slots, bucket));
        }
    }
    return n_kept;
}

FV_INLINE int64_t fv_rows_of_sifted(const fv_dictionary *dictionary, uint32_t *buckets,
                                    int64_t count) {
    const uint32_t n_words = dictionary->n_words;
    const fv_table slots = dictionary->slots;
    int64_t n_rows = 0;
    for (int64_t k = 0; k < count; k++) {
        const uint32_t slot =
            dictionary->lists_buckets ? fv_value_of(&slots, buckets[k]) : buckets[k];
        if (slot != FV_ABSENT) buckets[n_rows++] = n_words + slot;
    }
    return n_rows;
}

/* Replaces buckets with their rows, leaving out those that have none. Returns how many remain. */
FV_INLINE int64_t fv_rows_of_buckets(const fv_dictionary *dictionary, uint32_t *buckets,
                                     int64_t count) {
    return fv_rows_of_sifted(dictionary, buckets, fv_sift_buckets(dictionary, buckets, count));
}

#endif
