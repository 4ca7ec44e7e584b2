/* The parts of the neural language model other than its matrix products. No array is padded. */
#ifndef FV_NETWORK_H
#define FV_NETWORK_H

#include <math.h>
#include <string.h>

#include "../train/adam.h"
#include "logistic.h"

/* The next vector of `n_left` floats, filled up with `spare`. */
FV_INLINE vec load_some(const float *source, int64_t n_left, float spare) {
    if (n_left >= VEC_WIDTH) return vec_load(source);
    float lanes[VEC_WIDTH];
    vec_store(lanes, vec_fill(spare));
    memcpy(lanes, source, (size_t)n_left * sizeof(float));
    return vec_load(lanes);
}

FV_INLINE void store_some(float *target, int64_t n_left, vec x) {
    float lanes[VEC_WIDTH];
    vec_store(n_left >= VEC_WIDTH ? target : lanes, x);
    if (n_left < VEC_WIDTH) memcpy(target, lanes, (size_t)n_left * sizeof(float));
}

FV_INLINE float largest_of(const float *scores, int64_t size) {
    vec lowest = vec_fill(-scores[0]);
    for (int64_t at = 0; at < size; at += VEC_WIDTH) {
        lowest = vec_min(lowest, vec_sub(vec_zero(), load_some(scores + at, size - at, scores[0])));
    }
    float lanes[VEC_WIDTH], largest = scores[0];
    vec_store(lanes, lowest);
    for (int lane = 0; lane < VEC_WIDTH; lane++) largest = FV_MAX(largest, -lanes[lane]);
    return largest;
}

/* Returns -log softmax(scores)[target], and replaces the scores with its gradient. */
static float softmax_loss(float *scores, int64_t size, int64_t target) {
    const float largest = largest_of(scores, size), margin = largest - scores[target];
    vec sums = vec_zero();
    for (int64_t at = 0; at < size; at += VEC_WIDTH) {
        const vec score = load_some(scores + at, size - at, -INFINITY);
        const vec power = exp_of_minus(vec_sub(vec_fill(largest), score));
        sums = vec_add(sums, power);
        store_some(scores + at, size - at, power);
    }
    const float total = vec_total(sums);
    for (int64_t at = 0; at < size; at += VEC_WIDTH) {
        const vec power = load_some(scores + at, size - at, 0.0f);
        store_some(scores + at, size - at, vec_mul(power, vec_fill(1.0f / total)));
    }
    scores[target] -= 1.0f;
    return margin + logf(total);
}

FV_INLINE vec move_towards(vec average, vec value, float share) {
    return vec_fma(vec_fill(share), vec_sub(value, average), average);
}

static void adam_step(const fv_adam *shared) {
    const fv_adam step = *shared;
    /* Keeps the averages of an unused word's row from fading into denormals, which are slow. */
    const vec trace = vec_fill(1e-18f), epsilon_squared = vec_fill(1e-16f);
    for (int64_t at = 0, left = step.size; left > 0; at += VEC_WIDTH, left -= VEC_WIDTH) {
        const vec gradient = vec_add(load_some(step.gradient + at, left, 0.0f), trace);
        const vec mean =
            move_towards(load_some(step.means + at, left, 0.0f), gradient, step.mean_share);
        const vec square =
            move_towards(load_some(step.squares + at, left, 0.0f),
                         vec_fma(gradient, gradient, epsilon_squared), step.square_share);
        const vec shrunk = vec_mul(load_some(step.weights + at, left, 0.0f), vec_fill(step.shrink));
        const vec move = vec_mul(mean, vec_inverse_sqrt(square));
        store_some(step.means + at, left, mean);
        store_some(step.squares + at, left, square);
        store_some(step.weights + at, left, vec_fma(move, vec_fill(-step.rate), shrunk));
    }
}

#endif
