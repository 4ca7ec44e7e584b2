/* Loops over one vector, for which a call of NumPy would cost more than the arithmetic. */
#ifndef FV_VECTOR_H
#define FV_VECTOR_H

#include <stdint.h>

/* Zeros stay zeros. A vector whose squares do not add up to a finite number becomes NaN. */
void fv_scale_to_unit(float *vector, int64_t size);

/* A hash of a row's bits: their sum, each number weighted by its column's odd factor. */
uint32_t fv_fingerprint(const float *row, const uint32_t *factors, int64_t size);

#endif
