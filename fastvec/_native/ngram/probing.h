/* A back-off n-gram model in KenLM's hash tables, read where they lie in its file.
 *
 * A table has linear probing from key % n_slots. A slot starts with its 64-bit key, which is zero
 * if the slot is empty. A word's key is the MurmurHash64A of its spelling, and its number follows.
 * An n-gram's key chains its words' numbers from the last to the first, and its log probability and
 * back-off follow. The sign of that probability is clear if a longer n-gram ends in this one.
 *
 * Nothing here trusts the tables' contents or their alignment. */
#ifndef FV_PROBING_H
#define FV_PROBING_H

#include <stdint.h>

#include "trie.h"

/* For what a sound file never has: a table with no empty slot, a word out of range, or NaN. */
enum { FV_DAMAGED = -1 };

typedef struct {
    const uint8_t *slots;
    uint64_t n_slots, slot_bytes; /* neither is zero */
} fv_hash_table;

typedef struct {
    int order;
    uint32_t n_words;
    uint32_t start, end; /* the file's numbers for the markers; the unknown word has zero */
    fv_hash_table words;
    fv_hash_table levels[FV_MAX_ORDER]; /* the first has no keys: a word's number is its slot */
} fv_probing;

/* The file's number for a word, which is zero if it lacks the word; or FV_DAMAGED. */
int64_t fv_probe_word(const fv_probing *model, const char *word, uint64_t length);

/* Our id for that number. The markers come first, and the other words keep their order. */
uint32_t fv_probing_id(const fv_probing *model, uint32_t number);

/* Writes the ids of the words between ASCII white space or NULs. Returns their number, or
 * FV_DAMAGED. */
int64_t fv_probe_words(const fv_probing *model, const char *text, uint32_t length, uint32_t *ids);

/* As `fv_score_text`. Returns zero or FV_DAMAGED. */
int fv_probe_text(const fv_probing *model, const uint32_t *text, int64_t begin, int64_t end,
                  int bos, float *scores);

#endif
