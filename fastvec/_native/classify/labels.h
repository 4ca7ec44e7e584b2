/* From a hidden vector to its labels' probabilities. */
#ifndef FV_LABELS_H
#define FV_LABELS_H

#include "../dispatch.h"

typedef struct {
    const fv_kernels *kernels;
    fv_loss loss;
    void *const *rows; /* the output rows, padded */
    int64_t stride;
    uint32_t n_labels;
    /* Of hierarchical softmax: the left and right child of each row, and the last is the root's. A
     * child is a label, or n_labels plus a row. */
    const uint32_t *children;
} fv_outputs;

typedef struct {
    float rank; /* rises with the probability, and tells apart those that round alike */
    float probability;
    uint32_t label;
} fv_guess;

/* Both need `scratch` of n_labels guesses, and return -1 if a score is not finite. */

int fv_probabilities(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                     float *probabilities);

/* Writes up to `topn` guesses, the best first, with the numbers that fastText reports for them.
 * Returns how many. */
int64_t fv_best_labels(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                       int64_t topn, float threshold, fv_guess *best);

/* Fills `children` as fastText would from the labels' counts, for two or more labels. `scratch` is
 * 2 * n_labels numbers. */
void fv_link_children(const int64_t *counts, uint32_t n_labels, int64_t *scratch,
                      uint32_t *children);

#endif
