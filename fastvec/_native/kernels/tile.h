/* The one update step. It knows rows and signs, and nothing of the model that chose them.
 *
 * Every input row x_i meets every output row o_j, whose sign s_j says whether the score should be
 * high (+1) or low (-1). With g_ij = rate * s_j * sigmoid(-s_j * x_i . o_j), one gradient step on
 * the sum of the logistic losses is
 *
 *     x_i += sum_j g_ij o_j        o_j += sum_i g_ij x_i
 *
 * A larger step is cut into "tiles" of up to ten inputs and six outputs, which are trained one
 * after another. A tile's size is the same for every instruction set, so that they all compute the
 * same function. Its loops run over columns, so no width of row needs code of its own.
 *
 * The outputs stay in registers while the inputs pass by. The other way round would suit
 * hierarchical softmax, but is slower for skip-gram. Prefetches are spread through the arithmetic,
 * since a core has only about two rows on the way at once, and waits if it asks for more. */
#include "../cells.h"
#include "../train/targets.h"
#include "logistic.h"

enum {
    PAIR_SLOTS = 2 * FV_TILE_SLOTS,
    TILE_BAND = VEC_REGISTERS / 16, /* a vector of each output and of its delta take twelve */
};

typedef struct {
    float gradients[FV_TILE_INPUTS * FV_TILE_SLOTS]; /* the scores, until they are replaced */
    logistic_loss loss;
    cells dither;
    float score_unit, rate; /* as a factor, with the extra bits */
    int extra_bits, most_inputs;
    int64_t width; /* of a row, without its padding */
} tile_state;

FV_INLINE void set_rate(tile_state *tile, float rate) {
    tile->extra_bits = extra_bits_for(rate);
    tile->rate = rate * (float)(1 << tile->extra_bits) * FACTOR_ONE;
}

/* Scores of `m` inputs, one or two: twelve sums at once hide the latency of the FMAs. */
FV_INLINE void score_inputs(void *const *inputs, const int m, void *const *outputs, const int n,
                            int64_t width, float *scores) {
    products sums[PAIR_SLOTS];
    FV_UNROLL for (int slot = 0; slot < PAIR_SLOTS; slot++) sums[slot] = products_zero();
    int64_t column = 0;
    do {
        const cells first = cells_load((cell *)inputs[0] + column);
        const cells second = cells_load((cell *)inputs[m - 1] + column);
        FV_UNROLL for (int j = 0; j < n; j++) {
            const cell *const row = (cell *)outputs[j] + column;
            const cells output = m == 2 ? cells_load_once(row) : cells_load(row);
            sums[j] = products_add(sums[j], first, output);
            if (m == 2)
                sums[FV_TILE_SLOTS + j] = products_add(sums[FV_TILE_SLOTS + j], second, output);
        }
    } while ((column += CELLS_WIDTH) < width);
    vec floats[PAIR_SLOTS];
    FV_UNROLL for (int slot = 0; slot < PAIR_SLOTS; slot++) {
        const int is_used = slot % FV_TILE_SLOTS < n && slot < m * FV_TILE_SLOTS;
        floats[slot] = is_used ? products_as_vec(sums[slot]) : vec_zero();
    }
    FV_UNROLL for (int slot = 0; slot < m * FV_TILE_SLOTS; slot += VEC_WIDTH) {
        vec_store(scores + slot, vec_sums(floats + slot));
    }
}

/* Unused slots have sign 0, and so no gradient and no loss. */
FV_INLINE void scores_to_gradients(tile_state *tile, int m, const float *restrict signs) {
    const vec rate = vec_fill(tile->rate), unit = vec_fill(tile->score_unit);
    const int64_t n_slots = (int64_t)m * FV_TILE_SLOTS;
    make_room_in_loss(&tile->loss, m * FV_TILE_SLOTS);
    loss_terms terms = tile->loss.terms;
    for (int64_t slot = 0; slot < n_slots; slot += VEC_WIDTH) {
        const int overhangs = VEC_WIDTH > FV_TILE_SLOTS && slot + VEC_WIDTH > n_slots;
        const int64_t place = VEC_WIDTH < FV_TILE_SLOTS ? slot % FV_TILE_SLOTS : 0;
        const vec sign = vec_load(signs + (overhangs ? FV_TILE_SLOTS : place));
        const vec margin = vec_mul(vec_mul(sign, unit), vec_load(tile->gradients + slot));
        const vec error = logistic(margin, vec_abs(sign), &terms);
        vec_store(tile->gradients + slot, vec_to_factors(vec_mul(error, vec_mul(sign, rate))));
    }
    tile->loss.terms = terms;
}

/* Walks all the rows a band at a time, with the outputs and their deltas in registers, so that
 * each row is written once. The rows of a later tile are fetched along the way. */
FV_INLINE void move_band(const tile_state *tile, void *const *inputs, const int m,
                         cell *const *outputs, const int n, const int n_learning,
                         const fv_targets *upcoming, cells start, int bits, int64_t column,
                         const int band) {
    FV_UNROLL for (int k = 0; k < band * CELLS_WIDTH; k += LINE_CELLS) {
        if (column % LINE_CELLS) break;
        FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) {
            FV_PREFETCH_FOR_WRITE((cell *)upcoming->rows[j] + column + k);
        }
        FV_PREFETCH_FOR_WRITE((cell *)upcoming->entering_input + column + k);
    }
    cells output[FV_TILE_OUTPUTS][TILE_BAND], delta[FV_TILE_OUTPUTS][TILE_BAND];
    FV_UNROLL for (int j = 0; j < n; j++) {
        FV_UNROLL for (int k = 0; k < band; k++) {
            output[j][k] = cells_load(outputs[j] + column + k * CELLS_WIDTH);
            delta[j][k] = start;
        }
    }
    for (int64_t i = 0; i < m; i++) {
        cell *const row = (cell *)inputs[i] + column;
        cells input[TILE_BAND], moved[TILE_BAND];
        FV_UNROLL for (int k = 0; k < band; k++) {
            input[k] = cells_load_once(row + k * CELLS_WIDTH);
            moved[k] = CELLS_ARE_FLOATS ? input[k] : start;
        }
        FV_UNROLL for (int j = 0; j < n; j++) {
            const cells gradient = cells_factor(tile->gradients[i * FV_TILE_SLOTS + j]);
            FV_UNROLL for (int k = 0; k < band; k++) {
                moved[k] = cells_fma(gradient, output[j][k], moved[k]);
                if (j < n_learning) delta[j][k] = cells_fma(gradient, input[k], delta[j][k]);
            }
        }
        FV_UNROLL for (int k = 0; k < band; k++) {
            if (!CELLS_ARE_FLOATS) moved[k] = take_step(input[k], moved[k], bits);
            cells_store(row + k * CELLS_WIDTH, moved[k]);
        }
    }
    /* Loaded afresh, so that a row which is in the tile twice gets both deltas. */
    FV_UNROLL for (int j = 0; j < n_learning; j++) {
        FV_UNROLL for (int k = 0; k < band; k++) {
            cell *const row = outputs[j] + column + k * CELLS_WIDTH;
            const cells once = take_step(cells_load(row), delta[j][k], bits);
            const int stands_for_two = j > 0 && n_learning < n;
            cells_store(row, stands_for_two ? take_step(once, delta[j][k], bits) : once);
        }
    }
}

FV_INLINE void apply_gradients(tile_state *tile, void *const *inputs, const int m,
                               const fv_targets *targets, const int n, const int n_learning) {
    /* A local copy stays in registers, since no store to a row can be suspected of changing it. */
    cell *outputs[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < n; j++) outputs[j] = targets->rows[j];
    const fv_targets *const upcoming = targets + FV_LOOKAHEAD;
    const int bits = tile->extra_bits;
    const cells start = step_start(tile->dither = next_dither(tile->dither), bits);
    const int64_t width = tile->width;
    int64_t column = 0;
    for (; column + (TILE_BAND - 1) * CELLS_WIDTH < width; column += TILE_BAND * CELLS_WIDTH) {
        move_band(tile, inputs, m, outputs, n, n_learning, upcoming, start, bits, column,
                  TILE_BAND);
    }
    if (column < width)
        move_band(tile, inputs, m, outputs, n, n_learning, upcoming, start, bits, column, 1);
}

/* The same for one input of floats, when the outputs do not learn. They are shared, so are only
 * read. */
FV_INLINE void move_input(const tile_state *tile, cell *input, const fv_targets *targets,
                          const int n) {
    cells gradients[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < n; j++) gradients[j] = cells_factor(tile->gradients[j]);
    for (int64_t column = 0; column < tile->width; column += CELLS_WIDTH) {
        cells moved = cells_load(input + column);
        FV_PREFETCH((cell *)targets[FV_LOOKAHEAD].entering_input + column);
        FV_UNROLL for (int j = 0; j < n; j++) {
            FV_PREFETCH((cell *)targets[FV_LOOKAHEAD].rows[j] + column);
            moved = cells_fma(gradients[j], cells_load((cell *)targets->rows[j] + column), moved);
        }
        cells_store(input + column, moved);
    }
}

FV_INLINE void train_tile(tile_state *tile, void *const *inputs, int m, const fv_targets *targets,
                          const int n, const int frozen) {
    int i = 0;
    for (; i + 2 <= m; i += 2) {
        score_inputs(inputs + i, 2, targets->rows, n, tile->width,
                     tile->gradients + i * FV_TILE_SLOTS);
    }
    if (i < m) {
        score_inputs(inputs + i, 1, targets->rows, n, tile->width,
                     tile->gradients + i * FV_TILE_SLOTS);
    }
    scores_to_gradients(tile, m, targets->signs);
    if (frozen)
        move_input(tile, inputs[0], targets, n);
    else if (n < FV_TILE_OUTPUTS || targets->n_learning == n)
        apply_gradients(tile, inputs, m, targets, n, n);
    else if (targets->n_learning == 3)
        apply_gradients(tile, inputs, m, targets, n, 3);
    else
        apply_gradients(tile, inputs, m, targets, n, 4);
}

/* Compiles the tile apart for each number of outputs. */
FV_INLINE void train_any_tile(tile_state *tile, void *const *inputs, int m,
                              const fv_targets *targets, const int frozen) {
    switch (targets->count) {
    case 1: train_tile(tile, inputs, m, targets, 1, frozen); break;
    case 2: train_tile(tile, inputs, m, targets, 2, frozen); break;
    case 3: train_tile(tile, inputs, m, targets, 3, frozen); break;
    case 4: train_tile(tile, inputs, m, targets, 4, frozen); break;
    case 5: train_tile(tile, inputs, m, targets, 5, frozen); break;
    default: train_tile(tile, inputs, m, targets, FV_TILE_OUTPUTS, frozen);
    }
}

/* Trains any number of inputs against one tile's targets. */
FV_NOINLINE void train_step(tile_state *tile, void *const *inputs, int64_t n_inputs,
                            const fv_targets *targets) {
    if (n_inputs == 1) {
        void *const input = inputs[0];
        train_any_tile(tile, &input, 1, targets, 0);
        return;
    }
    for (int64_t first = 0; first < n_inputs; first += tile->most_inputs) {
        const int m = (int)FV_MIN(n_inputs - first, tile->most_inputs);
        train_any_tile(tile, inputs + first, m, targets, 0);
    }
}

FV_NOINLINE void infer_step(tile_state *tile, void *input, const fv_targets *targets) {
    train_any_tile(tile, &input, 1, targets, 1);
}
