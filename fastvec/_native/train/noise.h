/* A chunk's negatives.
 *
 * They are drawn as one stream. Several equally spaced readers pass along it, and supply the next
 * negative in rotation. So a row comes from memory once and is used several times, and new ones are
 * needed at a steady rate. The centres that share one are far apart, since sharing between
 * neighbours harms the vectors.
 *
 * The reported loss is slightly lower than with fresh draws, since the model has just met these. */
#ifndef FV_NOISE_H
#define FV_NOISE_H

#include "chunk.h"

typedef struct {
    uint32_t *words;
    void **rows;              /* the output row of each */
    uint64_t length, spacing; /* of the stream, and between its readers */
    int reader_bits;
} fv_noise;

/* The row of the chunk's negative with this number. */
FV_INLINE void *fv_noise_row(const fv_noise *noise, uint64_t number) {
    const uint64_t reader = number & ((1u << noise->reader_bits) - 1);
    return noise->rows[(number >> noise->reader_bits) + reader * noise->spacing];
}

/* The stream's length and spacing for so many centres. The arrays are left unset. */
fv_noise fv_measure_noise(const fv_job *job, int64_t n_centres);
/* Fills `words`. */
void fv_draw_noise(const fv_job *job, const fv_chunk *chunk, fv_noise *noise);

#endif
