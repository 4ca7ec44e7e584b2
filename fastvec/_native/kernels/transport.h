/* Lower bounds on the cost of moving a document's words (rows) onto a query's (columns).
 *
 * Any prices with row_i + column_j <= cost_ij give one: the total of mass times price. Rounds of
 * Sinkhorn's steps, each less smooth than the last, guess the columns' prices. Taking minima then
 * makes the prices feasible, so a poor guess can only make the bound loose. */
#include <math.h>
#include <string.h>

#include "../search/transport.h"
#include "logistic.h"

/* Tuned on reviews and news. The first smoothing is a share of the first bound. */
enum { SINKHORN_STEPS = 12 };
static const float FIRST_SMOOTHING = 0.15f, COOLING = 0.6f;

typedef struct {
    int64_t n_rows; /* the words, and rows of no mass up to a whole vector */
    float *weights, *row_masses, *row_prices, *row_scales;
    float *column_masses, *column_prices, *column_scales, *guesses;
} transport_work;

static transport_work lay_out_transport(const fv_transport *pair) {
    const int64_t n_rows = (pair->n_words + VEC_WIDTH - 1) / VEC_WIDTH * VEC_WIDTH;
    const int64_t stride = pair->stride;
    float *const columns = pair->scratch + n_rows * stride, *const rows = columns + 4 * stride;
    return (transport_work){.n_rows = n_rows,
                            .weights = pair->scratch,
                            .row_masses = rows,
                            .row_prices = rows + n_rows,
                            .row_scales = rows + 2 * n_rows,
                            .column_masses = columns,
                            .column_prices = columns + stride,
                            .column_scales = columns + 2 * stride,
                            .guesses = columns + 3 * stride};
}

/* Sets the rows' highest prices that the guesses allow, then the columns' that those allow. */
static double feasible_total(const fv_transport *pair, const transport_work *work) {
    const int64_t stride = pair->stride;
    const float *const guesses = work->guesses;
    float *const prices = work->column_prices;
    double total = 0.0, size = 0.0;
    for (int64_t row = 0; row < pair->n_words; row++) {
        const float *const costs = pair->costs + pair->words[row] * stride;
        vec least = vec_sub(vec_load(costs), vec_load(guesses));
        for (int64_t at = VEC_WIDTH; at < stride; at += VEC_WIDTH) {
            least = vec_min(least, vec_sub(vec_load(costs + at), vec_load(guesses + at)));
        }
        float lanes[VEC_WIDTH];
        vec_store(lanes, least);
        FV_UNROLL for (int k = VEC_WIDTH - 1; k > 0; k--) {
            lanes[k / 2] = FV_MIN(lanes[k / 2], lanes[k]);
        }
        work->row_prices[row] = lanes[0];
        total += pair->masses[row] * lanes[0];
        size += pair->masses[row] * fabsf(lanes[0]);
    }
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        vec least = vec_fill(INFINITY);
        for (int64_t row = 0; row < pair->n_words; row++) {
            const vec cost = vec_load(pair->costs + pair->words[row] * stride + at);
            least = vec_min(least, vec_sub(cost, vec_fill(work->row_prices[row])));
        }
        vec_store(prices + at, least);
    }
    for (int64_t column = 0; column < stride; column++) {
        total += pair->query_masses[column] * prices[column];
        size += pair->query_masses[column] * fabsf(prices[column]);
    }
    return total - 1e-6 * size; /* more than rounding can have added */
}

static void start_guessing(const fv_transport *pair, const transport_work *work) {
    for (int64_t column = 0; column < pair->stride; column++) {
        work->column_masses[column] = (float)pair->query_masses[column];
        work->guesses[column] = work->column_prices[column];
    }
    for (int64_t row = 0; row < work->n_rows; row++) {
        work->row_masses[row] = row < pair->n_words ? (float)pair->masses[row] : 0.0f;
    }
    for (int64_t at = pair->n_words * pair->stride; at < work->n_rows * pair->stride; at++) {
        work->weights[at] = 1.0f;
    }
}

/* Scales the rows of the weights to their masses, and then the columns to theirs. */
static void sinkhorn_step(const transport_work *work, int64_t stride) {
    for (int64_t first = 0; first < work->n_rows; first += VEC_WIDTH) {
        const float *const weights = work->weights + first * stride;
        vec sums[VEC_WIDTH];
        FV_UNROLL for (int k = 0; k < VEC_WIDTH; k++) sums[k] = vec_zero();
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            const vec scales = vec_load(work->column_scales + at);
            FV_UNROLL for (int k = 0; k < VEC_WIDTH; k++) {
                sums[k] = vec_fma(vec_load(weights + k * stride + at), scales, sums[k]);
            }
        }
        vec_store(work->row_scales + first,
                  vec_div(vec_load(work->row_masses + first), vec_sums(sums)));
    }
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        vec sums[4] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
        for (int64_t row = 0; row < work->n_rows; row += 4) {
            FV_UNROLL for (int k = 0; k < 4; k++) {
                const vec weights = vec_load(work->weights + (row + k) * stride + at);
                sums[k] = vec_fma(weights, vec_fill(work->row_scales[row + k]), sums[k]);
            }
        }
        const vec sum = vec_add(vec_add(sums[0], sums[1]), vec_add(sums[2], sums[3]));
        vec_store(work->column_scales + at, vec_div(vec_load(work->column_masses + at), sum));
    }
}

static void improve_guesses(const fv_transport *pair, const transport_work *work, float smoothing) {
    const int64_t stride = pair->stride;
    const vec sharpness = vec_fill(1.0f / smoothing);
    for (int64_t row = 0; row < pair->n_words; row++) {
        const float *const costs = pair->costs + pair->words[row] * stride;
        const vec price = vec_fill(work->row_prices[row]);
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            const vec net = vec_sub(vec_load(costs + at), vec_load(work->guesses + at));
            const vec excess = vec_abs(vec_sub(net, price)); /* below zero only by rounding */
            vec_store(work->weights + row * stride + at, exp_of_minus(vec_mul(excess, sharpness)));
        }
    }
    for (int64_t column = 0; column < stride; column++) {
        work->column_scales[column] = work->column_masses[column] > 0.0f;
    }
    for (int step = 0; step < SINKHORN_STEPS; step++) sinkhorn_step(work, stride);
    for (int64_t column = 0; column < stride; column++) {
        /* A spare column's guess falls, so that it is never a row's minimum. */
        work->guesses[column] += smoothing * logf(FV_MAX(work->column_scales[column], 1e-30f));
    }
}

/* The best bound of `n_rounds` rounds, or the first that is over `limit`. With no rounds, each row
 * goes to its nearest column, and each column adds the least surcharge at which it is reached. */
static double bound_transport(const fv_transport *pair, int n_rounds, double limit) {
    const transport_work work = lay_out_transport(pair);
    memset(work.guesses, 0, (size_t)pair->stride * sizeof(float));
    double best = fmax(feasible_total(pair, &work), 0.0); /* fmax drops the NaN of an overflow */
    float smoothing = FIRST_SMOOTHING * (float)best;
    for (int round = 0; round < n_rounds && best <= limit && smoothing > 1e-30f; round++) {
        if (round == 0) start_guessing(pair, &work);
        improve_guesses(pair, &work, smoothing);
        best = fmax(feasible_total(pair, &work), best);
        smoothing *= COOLING;
    }
    return best;
}
