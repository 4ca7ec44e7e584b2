/* Scales down the sum of the changes that several replicas made to a row. engine/stiffness.py has
 * the maths. */
#include "../simd.h"
#include "../train/changes.h"

/* (1 - e^-x) / x, with e^x as a cubic. */
FV_INLINE float settling(float x) {
    const float rest = 1 + x * (0.5f + x * (1.0f / 6));
    return rest / (1 + x * rest);
}

static void damp_changes(const fv_stiffness *stiffness, float *sums, const float *steps,
                         const float *n_copies, int64_t n_rows) {
    const int64_t stride = stiffness->stride;
    for (int64_t row = 0; row < n_rows; row++, sums += stride) {
        if (n_copies[row] < 2) continue;
        float shares[FV_DIRECTIONS + 1], extras[FV_DIRECTIONS];
        for (int k = 0; k <= FV_DIRECTIONS; k++) {
            const float x = steps[row] * stiffness->values[k];
            shares[k] = settling(x) / settling(x / n_copies[row]);
        }
        for (int k = 0; k < FV_DIRECTIONS; k++) {
            const float *const direction = stiffness->directions + k * stride;
            vec along = vec_zero();
            for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
                along = vec_fma(vec_load(sums + at), vec_load(direction + at), along);
            }
            extras[k] = (shares[k] - shares[FV_DIRECTIONS]) * vec_total(along);
        }
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            vec result = vec_mul(vec_fill(shares[FV_DIRECTIONS]), vec_load(sums + at));
            for (int k = 0; k < FV_DIRECTIONS; k++) {
                const vec direction = vec_load(stiffness->directions + k * stride + at);
                result = vec_fma(vec_fill(extras[k]), direction, result);
            }
            vec_store(sums + at, result);
        }
    }
}
