/* Merging copies of a row that were trained apart (Adasum; Maleki et al. 2021).
 *
 * Changes a and b become (1 - a.b / 2|a|^2) a + (1 - a.b / 2|b|^2) b. That is their sum if they are
 * at right angles, as a rare word's tend to be, and their mean if they are the same, as a common
 * word's are. More than two are merged in pairs, up a tree, so the order is fixed. */
#include "../simd.h"

FV_INLINE void merge_changes(float *first, const float *second, int64_t stride) {
    vec both = vec_zero(), firsts = vec_zero(), seconds = vec_zero();
    for (int64_t column = 0; column < stride; column += VEC_WIDTH) {
        const vec a = vec_load(first + column), b = vec_load(second + column);
        both = vec_fma(a, b, both);
        firsts = vec_fma(a, a, firsts);
        seconds = vec_fma(b, b, seconds);
    }
    /* Opposed changes are just added. The rule would magnify the smaller without bound. */
    const float overlap = FV_MAX(vec_total(both), 0.0f) / 2, tiny = 1e-30f;
    const vec first_share = vec_fill(1 - overlap / (vec_total(firsts) + tiny));
    const vec second_share = vec_fill(1 - overlap / (vec_total(seconds) + tiny));
    for (int64_t column = 0; column < stride; column += VEC_WIDTH) {
        const vec rest = vec_mul(second_share, vec_load(second + column));
        vec_store(first + column, vec_fma(first_share, vec_load(first + column), rest));
    }
}

/* Sets the listed rows of `base`, and of every copy, to the base plus the copies' merged changes.
 */
static void merge_rows(float *base, float *const *copies, int64_t n_copies, int64_t stride,
                       const int64_t *rows, int64_t n_rows) {
    enum { ROWS_AHEAD = 4 };
    for (int64_t k = 0; k < n_rows; k++) {
        const int64_t at = rows[k] * stride;
        const int64_t upcoming = rows[FV_MIN(k + ROWS_AHEAD, n_rows - 1)] * stride;
        for (int64_t copy = 0; copy < n_copies; copy++) {
            for (int64_t column = 0; column < stride; column += VEC_WIDTH) {
                float *const cell = copies[copy] + at + column;
                FV_PREFETCH_FOR_WRITE(copies[copy] + upcoming + column);
                FV_PREFETCH_FOR_WRITE(base + upcoming + column);
                vec_store(cell, vec_sub(vec_load(cell), vec_load(base + at + column)));
            }
        }
        for (int64_t gap = 1; gap < n_copies; gap *= 2) {
            for (int64_t copy = 0; copy + gap < n_copies; copy += 2 * gap) {
                merge_changes(copies[copy] + at, copies[copy + gap] + at, stride);
            }
        }
        for (int64_t column = at; column < at + stride; column += VEC_WIDTH) {
            const vec merged = vec_add(vec_load(base + column), vec_load(copies[0] + column));
            vec_store(base + column, merged);
            for (int64_t copy = 0; copy < n_copies; copy++)
                vec_store(copies[copy] + column, merged);
        }
    }
}
