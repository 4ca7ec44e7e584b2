#include "ranking.h"

#include <math.h>
#include <string.h>

#include "compiler.h"

enum { RUN = 32, LANES = 8 };

void fv_scale_to_unit(float *vector, int64_t size) {
    float sums[LANES] = {0}, square = 0.0f;
    int64_t at = 0;
    for (; at + LANES <= size; at += LANES) {
        for (int k = 0; k < LANES; k++) sums[k] += vector[at + k] * vector[at + k];
    }
    for (; at < size; at++) square += vector[at] * vector[at];
    for (int k = 0; k < LANES; k++) square += sums[k];
    const float scale = square == 0.0f ? 0.0f : isinf(square) ? NAN : 1.0f / sqrtf(square);
    for (at = 0; at < size; at++) vector[at] *= scale;
}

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

uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size) {
    uint64_t sum = 0; /* in 32 bits, two changes of sign would cancel */
    for (int64_t at = 0; at < size; at++) {
        uint32_t bits;
        memcpy(&bits, row + at, sizeof bits);
        sum += (uint64_t)bits * factors[at];
    }
    return (uint32_t)(sum ^ sum >> 32);
}
