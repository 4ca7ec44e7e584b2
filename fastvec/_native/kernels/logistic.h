/* The logistic loss and its slope, a vector at a time.
 *
 * With margin z = sign * score, the loss is log(1 + e^-z) and its slope is -sigmoid(-z). Both are
 * written in terms of e^-|z|, which lies in (0, 1] and cannot overflow. The polynomials are minimax
 * fits of the relative error. */
#ifndef FV_LOGISTIC_H
#define FV_LOGISTIC_H

#include "../simd.h"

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

/* log(1 + x) for x in [0, 1], to 6e-5. */
FV_INLINE vec log_one_plus(vec x) {
    vec series = vec_fma(x, vec_fill(0.041346776f), vec_fill(-0.15742609f));
    series = vec_fma(x, series, vec_fill(0.30630017f));
    series = vec_fma(x, series, vec_fill(-0.49697763f));
    series = vec_fma(x, series, vec_fill(0.99994327f));
    return vec_mul(x, series);
}

/* Returns sigmoid(-margin) and sets `loss`, which is NaN if the margin is not finite. */
FV_INLINE vec logistic(vec margin, vec *loss) {
    const vec one = vec_fill(1.0f), size = vec_abs(margin), tail = exp_of_minus(size);
    *loss = vec_fma(vec_sub(size, margin), vec_fill(0.5f), log_one_plus(tail));
    return vec_div(vec_if_negative(margin, one, tail), vec_add(one, tail));
}

#endif
