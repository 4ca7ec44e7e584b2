/* A chunk's negatives.
 *
 * They are drawn as one stream, which several readers pass along, equally spaced and taking turns.
 * So a row comes from memory once and is used several times, and new ones are needed at a steady
 * rate. The centres that share one are far apart: sharing between neighbours harms the vectors. */
#ifndef FV_NOISE_H
#define FV_NOISE_H

#include "chunk.h"

typedef struct {
    uint32_t *words;
    void **rows;              /* theirs */
    uint64_t length, spacing; /* of the stream, and between its readers */
    int reader_bits;
} fv_noise;

/* The negative that is the chunk's `turn`-th. */
FV_INLINE void *fv_noise_row(const fv_noise *noise, uint64_t turn) {
    const uint64_t reader = turn & ((1u << noise->reader_bits) - 1);
    return noise->rows[(turn >> noise->reader_bits) + reader * noise->spacing];
}

/* Lays out the stream for so many centres, but for its arrays. */
fv_noise fv_measure_noise(const fv_job *job, int64_t n_centres);
/* Fills `words`. */
void fv_draw_noise(const fv_job *job, const fv_chunk *chunk, fv_noise *noise);

#endif
