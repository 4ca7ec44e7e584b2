#include "vector.h"

#include <math.h>
#include <string.h>

enum { LANES = 8 };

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

uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size) {
    uint64_t sum = 0; /* in 32 bits, two changes of sign would cancel */
    for (int64_t at = 0; at < size; at++) {
        uint32_t bits;
        memcpy(&bits, row + at, sizeof bits);
        sum += (uint64_t)bits * factors[at];
    }
    return (uint32_t)(sum ^ sum >> 32);
}
