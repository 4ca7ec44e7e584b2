/* Counts which words occur near which, or in which document, a row at a time.
 *
 * All the places of one word are visited together and added up in a dense array. So each row comes
 * out whole and sorted, threads share nothing, and there are no partial counts to merge. */
#ifndef FV_COOCCURRENCE_H
#define FV_COOCCURRENCE_H

#include <stdint.h>

/* The text is word ids, with this after every document. */
#define FV_BREAK UINT32_MAX

/* Copies documents [0, n_documents) without the ids from `n_words` up, each followed by a break.
 * Returns the length written. */
int64_t fv_copy_known(const uint32_t *ids, const int64_t *offsets, int64_t n_documents,
                      uint32_t n_words, uint32_t *text);

/* Appends the place of each word w in [first, first + n_words) at places[next[w - first]++].
 * Returns -1 if that would pass `capacity`. */
int fv_index_places(const uint32_t *text, int64_t length, uint32_t first, uint32_t n_words,
                    int64_t *next, int64_t *places, int64_t capacity);

typedef struct {
    const uint32_t *text;
    int64_t length;
    uint32_t n_words;
    const double *weights; /* by distance, less one */
    int64_t left, right;   /* how far the window reaches */
    int markers; /* whether a document's start and end are contexts, numbered after the words */
    /* 0, or the number of contexts: each position in the window then has columns of its own. */
    int64_t position_stride;
    int64_t n_columns;
    /* Zeros before and after each row: a sum and a bit for each column, and a bit for each 64. */
    double *sums;
    uint64_t *seen, *seen_groups;
} fv_counter;

/* Adds the neighbours of some of one word's places to its row. */
void fv_count_places(const fv_counter *counter, const int64_t *places, int64_t n_places);

/* Writes the row's nonzero entries, n_columns at most, clears it, and returns their number. */
int64_t fv_take_row(const fv_counter *counter, int32_t *columns, float *values);

/* Counts and writes a document's row: how often it holds each id below n_columns. */
int64_t fv_count_document(const fv_counter *counter, const uint32_t *ids, int64_t length,
                          int32_t *columns, float *values);

#endif
