/* The documents with the highest sums of weights for a query's words, from an inverted index. */
#ifndef FV_POSTINGS_H
#define FV_POSTINGS_H

#include <stdint.h>

/* Word w is in documents[starts[w] : starts[w + 1]], which rise, with positive weights beside them.
 * The first `n_dense` words are so common that they have a weight for every document instead.
 * Only `starts` is trusted: any other damage gives wrong answers, but never a wrong access. */
typedef struct {
    const int64_t *starts;
    const int32_t *documents;
    const float *weights;
    const float *ceilings; /* each word's highest weight */
    const float *dense;
    int64_t n_dense, n_documents;
} fv_postings;

/* Scratch for one word of a query. */
typedef struct {
    int64_t at, end;
    const float *dense; /* its row, or else NULL */
    uint32_t word;
    float times; /* how often the query has it */
    double rest; /* the most that it and the later words can add */
} fv_cursor;

/* The best k documents, best first; ties go to the earlier. Row -1 pads where too few have a word
 * of the query. Weights are added from the highest word to the lowest, whatever is skipped, so a
 * score does not depend on k. `cursors` has room for `n_words`. */
void fv_search_postings(const fv_postings *index, const uint32_t *words, int64_t n_words,
                        fv_cursor *cursors, float *best_scores, int64_t *best_rows, int64_t k);

#endif
