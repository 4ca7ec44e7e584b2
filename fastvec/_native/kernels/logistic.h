/* The logistic loss and its slope, a vector at a time.
 *
 * With margin z = sign * score, the loss is log(1 + e^-z) and its slope is -sigmoid(-z). Both are
 * written in terms of e^-|z|, which lies in (0, 1] and cannot overflow. The polynomial is a minimax
 * fit of the relative error. It needs no table, and the loss is true for any score. */
#ifndef FV_LOGISTIC_H
#define FV_LOGISTIC_H

#include <math.h>

#include "../simd.h"

/* In a lane, so that a float holds their product, and a double that of all the lanes. */
enum { MOST_FACTORS = FV_MIN(120, 1000 / VEC_WIDTH) };

/* e^-x for x >= 0, to 3e-6. */
FV_INLINE vec exp_of_minus(vec x) {
    /* Without this floor, gradients of sure predictions would be denormal, and slow. */
    const vec power = vec_mul(vec_min(x, vec_fill(30.0f)), vec_fill(-1.44269504f));
    /* Adding 1.5 * 2^23 rounds to a whole number, left in the low bits with the exponent's bias. */
    const vec rounder = vec_fill(12582912.0f + 127.0f);
    const vec whole = vec_add(power, rounder);
    const vec fraction = vec_sub(power, vec_sub(whole, rounder));
    vec series = vec_fma(fraction, vec_fill(0.0095700963f), vec_fill(0.055917856f));
    series = vec_fma(fraction, series, vec_fill(0.24024745f));
    series = vec_fma(fraction, series, vec_fill(0.69312182f));
    series = vec_fma(fraction, series, vec_fill(0.99999926f));
    return vec_mul(series, vec_shift_to_exponent(whole));
}

/* A sum of losses is kept as the sum of max(-z, 0), and the product of 1 + e^-|z|, so that a
 * logarithm is seldom needed. */
typedef struct {
    vec twice_hinges, product_less_one;
} loss_terms;

typedef struct {
    loss_terms terms;
    int n_factors; /* each is at most 2 */
    double total;
} logistic_loss;

FV_NOINLINE void close_loss(logistic_loss *loss) {
    float lanes[VEC_WIDTH];
    vec_store(lanes, loss->terms.product_less_one);
    double product_less_one = 0;
    for (int lane = 0; lane < VEC_WIDTH; lane++) {
        product_less_one = product_less_one * (1.0 + lanes[lane]) + lanes[lane];
    }
    loss->total += log1p(product_less_one) + 0.5 * vec_total(loss->terms.twice_hinges);
    loss->terms = (loss_terms){vec_zero(), vec_zero()};
    loss->n_factors = 0;
}

FV_INLINE void make_room_in_loss(logistic_loss *loss, int n_slots) {
    const int n_vectors = (n_slots + VEC_WIDTH - 1) / VEC_WIDTH;
    if (loss->n_factors + n_vectors > MOST_FACTORS) close_loss(loss);
    loss->n_factors += n_vectors;
}

/* Returns sigmoid(-margin) and adds to the loss, which becomes NaN if the margin is not finite.
 * `is_used` is 1 or 0. */
FV_INLINE vec logistic(vec margin, vec is_used, loss_terms *loss) {
    const vec one = vec_fill(1.0f), size = vec_abs(margin);
    const vec tail = vec_mul(exp_of_minus(size), is_used), factor = vec_add(one, tail);
    loss->twice_hinges = vec_add(loss->twice_hinges, vec_sub(size, margin));
    loss->product_less_one = vec_fma(loss->product_less_one, factor, tail);
    return vec_div(vec_if_negative(margin, one, tail), factor);
}

#endif
