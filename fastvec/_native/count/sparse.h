/* A sparse matrix, by rows. */
#ifndef FV_SPARSE_H
#define FV_SPARSE_H

#include <stdint.h>

/* Row k has columns[starts[k]:starts[k + 1]], and the values beside them. */
typedef struct {
    const int64_t *starts;
    const int32_t *columns;
    const float *values;
    int64_t n_rows;
} fv_sparse;

#endif
