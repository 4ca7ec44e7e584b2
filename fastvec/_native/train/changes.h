/* The changes that copies of a matrix exchange. They travel as bfloat16: a float's high half. */
#ifndef FV_CHANGES_H
#define FV_CHANGES_H

#include <stdint.h>

enum { FV_DIRECTIONS = 15 };

typedef struct {
    const float *directions; /* FV_DIRECTIONS rows, orthonormal or zero */
    const float *values;     /* one for each of those, and one for all other directions */
    int64_t stride;
} fv_stiffness;

/* Packs each listed row of `matrix` less that of `base`, which may be NULL, unless they are equal.
 * `places` gets their places in the list. Returns their number. */
int64_t fv_pack_changes(const float *matrix, const float *base, int64_t stride, const int64_t *rows,
                        int64_t n_rows, int64_t *places, uint16_t *packed);

/* Adds to the listed rows of the first matrix, and copies the results to the others. */
void fv_add_changes(float *const *matrices, int64_t n_matrices, int64_t stride, const int64_t *rows,
                    int64_t n_rows, const uint16_t *packed);

#endif
