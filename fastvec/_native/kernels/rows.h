/* Inputs that are the mean of several rows.
 *
 * The number of rows changes from call to call, so every loop over them ends in a mispredicted
 * branch. Taking a "band" of up to eight vectors' columns at a time leaves few such loops. */
#ifndef FV_ROWS_H
#define FV_ROWS_H

#include "../cells.h"

enum { BAND = 8 };

/* Calls `function(..., column, n)` on bands that cover `width`, with `n` a constant in each. */
#define FOR_EACH_BAND(width, function, ...)                                    \
    for (int64_t column = 0; column < (width); column += BAND * CELLS_WIDTH) { \
        switch (((width) - column - 1) / CELLS_WIDTH + 1) {                    \
        case 1: function(__VA_ARGS__, column, 1); break;                       \
        case 2: function(__VA_ARGS__, column, 2); break;                       \
        case 3: function(__VA_ARGS__, column, 3); break;                       \
        case 4: function(__VA_ARGS__, column, 4); break;                       \
        case 5: function(__VA_ARGS__, column, 5); break;                       \
        case 6: function(__VA_ARGS__, column, 6); break;                       \
        case 7: function(__VA_ARGS__, column, 7); break;                       \
        default: function(__VA_ARGS__, column, BAND);                          \
        }                                                                      \
    }

FV_INLINE void compose_band(void *const *rows, int64_t n_rows, cells share, cell *mean,
                            cell *origin, int64_t column, const int n) {
    cells sums[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) sums[k] = cells_zero();
    for (int64_t i = 0; i < n_rows; i++) {
        const cell *const row = (cell *)rows[i] + column;
        FV_UNROLL for (int k = 0; k < n; k++) {
            sums[k] = add_share(sums[k], share, cells_load(row + k * CELLS_WIDTH));
        }
    }
    FV_UNROLL for (int k = 0; k < n; k++) {
        cells_store(mean + column + k * CELLS_WIDTH, sums[k]);
        cells_store(origin + column + k * CELLS_WIDTH, sums[k]);
    }
}

/* Of very many rows, each one's share would round to nothing. */
static void compose_in_floats(void *const *rows, int64_t n_rows, int64_t width, cell *mean,
                              cell *origin) {
    for (int64_t column = 0; column < width; column += VEC_WIDTH) {
        vec sum = vec_zero();
        for (int64_t i = 0; i < n_rows; i++) {
            sum = vec_add(sum, vec_load_cells((cell *)rows[i] + column));
        }
        sum = vec_div(sum, vec_fill((float)n_rows));
        vec_store_cells(mean + column, sum);
        vec_store_cells(origin + column, sum);
    }
}

FV_INLINE void spread_band(void *const *rows, int64_t n_rows, const cell *moved, const cell *origin,
                           int64_t column, const int n) {
    cells change[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) {
        const int64_t at = column + k * CELLS_WIDTH;
        change[k] = cells_sub(cells_load(moved + at), cells_load(origin + at));
    }
    for (int64_t i = 0; i < n_rows; i++) {
        cell *const row = (cell *)rows[i] + column;
        FV_UNROLL for (int k = 0; k < n; k++) {
            cells_store(row + k * CELLS_WIDTH,
                        cells_add(cells_load(row + k * CELLS_WIDTH), change[k]));
        }
    }
}

/* Sets both `mean` and `origin` to the mean of the rows. Training moves the first. */
FV_NOINLINE void compose_rows(void *const *rows, int64_t n_rows, int64_t width, cell *mean,
                              cell *origin) {
    if (!CELLS_ARE_FLOATS && n_rows > MOST_SHARES) {
        compose_in_floats(rows, n_rows, width, mean, origin);
        return;
    }
    const cells share = cells_share(n_rows);
    FOR_EACH_BAND(width, compose_band, rows, n_rows, share, mean, origin)
}

FV_NOINLINE void scale_both(cell *mean, cell *origin, int64_t width, float factor) {
    for (int64_t at = 0; at < width; at += VEC_WIDTH) {
        vec_store_cells(mean + at, vec_mul(vec_load_cells(mean + at), vec_fill(factor)));
        vec_store_cells(origin + at, vec_mul(vec_load_cells(origin + at), vec_fill(factor)));
    }
}

/* Moves every row by the way that `moved` has come from `origin`. */
FV_NOINLINE void spread_change(void *const *rows, int64_t n_rows, int64_t width, const cell *moved,
                               const cell *origin) {
    FOR_EACH_BAND(width, spread_band, rows, n_rows, moved, origin)
}

#endif
