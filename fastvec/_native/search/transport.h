/* A query and a document, between which the Word Mover's Distance is to be bounded. */
#ifndef FV_TRANSPORT_H
#define FV_TRANSPORT_H

#include <stdint.h>

typedef struct {
    /* A row for each word and a column for each of the query's. `stride` is whole cache lines; the
     * spare columns repeat a real one, and have no mass. */
    const float *costs;
    const double *query_masses;
    int64_t stride;
    /* One document: its words, as rows of `costs`, and their masses. */
    const int32_t *words;
    const double *masses;
    int64_t n_words;
    float *scratch; /* of `fv_transport_room` floats */
} fv_transport;

/* Rows are rounded up to a whole vector, of at most 16. Each has weights and three numbers more,
 * and each column has four numbers. */
static inline int64_t fv_transport_room(int64_t n_words, int64_t stride) {
    return (n_words + 16) * (stride + 3) + 4 * stride;
}

#endif
