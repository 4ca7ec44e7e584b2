#include "ranking.h"

#include "../compiler.h"

enum { RUN = 32 };

FV_INLINE int is_worse(float score, int64_t row, float other_score, int64_t other_row) {
    return score < other_score || (score == other_score && row > other_row);
}

static void replace_worst(float score, int64_t row, float *scores, int64_t *rows, int64_t k) {
    int64_t at = 0;
    for (int64_t child = 1; child < k; at = child, child = 2 * at + 1) {
        child += child + 1 < k &&
                 is_worse(scores[child + 1], rows[child + 1], scores[child], rows[child]);
        if (!is_worse(scores[child], rows[child], score, row)) break;
        scores[at] = scores[child];
        rows[at] = rows[child];
    }
    scores[at] = score;
    rows[at] = row;
}

void fv_offer_scores(const float *scores, int64_t n_scores, int64_t first_row, float *best_scores,
                     int64_t *best_rows, int64_t k) {
    for (int64_t begin = 0; k > 0 && begin < n_scores; begin += RUN) {
        const int64_t end = FV_MIN(begin + RUN, n_scores);
        /* Nearly every run holds nothing good enough, and this test of that vectorises. */
        const float worst = best_scores[0];
        int any = 0;
        for (int64_t at = begin; at < end; at++) any |= scores[at] > worst;
        for (int64_t at = begin; any && at < end; at++) {
            if (scores[at] > best_scores[0])
                replace_worst(scores[at], first_row + at, best_scores, best_rows, k);
        }
    }
}

void fv_sort_heap(float *scores, int64_t *rows, int64_t k) {
    while (--k > 0) {
        const float score = scores[k];
        const int64_t row = rows[k];
        scores[k] = scores[0];
        rows[k] = rows[0];
        replace_worst(score, row, scores, rows, k);
    }
}
