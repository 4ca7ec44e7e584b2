/* The best k of a stream of scores, in a heap whose root is the worst of them. */
#ifndef FV_RANKING_H
#define FV_RANKING_H

#include <stdint.h>

/* Offers rows first_row, first_row + 1, ... with `scores`. The heap starts as k scores of minus
 * infinity. Rows must be offered in rising order; of equal scores the earlier row stays. A NaN or
 * minus infinity never enters. */
void fv_offer_scores(const float *scores, int64_t n_scores, int64_t first_row, float *best_scores,
                     int64_t *best_rows, int64_t k);

/* Puts the best first, after which it is no longer a heap. */
void fv_sort_heap(float *scores, int64_t *rows, int64_t k);

#endif
