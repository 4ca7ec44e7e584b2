/* A chunk's negatives.
 *
 * They are drawn as one stream, which sixteen readers pass along, equally spaced and taking turns.
 * So each row comes from memory once and is used sixteen times, and new ones are needed at a steady
 * rate. The centres that share one are far apart: sharing between neighbours harms the vectors. */
#ifndef FV_NOISE_H
#define FV_NOISE_H

#include "chunk.h"
#include "replica.h"

enum { FV_NOISE_READERS = 16, FV_NOISE_CENTRES_APART = 32 };

typedef struct {
    float **rows;
    int64_t length, spacing; /* of the stream, and between its readers */
} fv_noise;

/* The negative that is the chunk's `turn`-th. */
FV_INLINE float *fv_noise_row(const fv_noise *noise, uint64_t turn) {
    return noise
        ->rows[turn / FV_NOISE_READERS + turn % FV_NOISE_READERS * (uint64_t)noise->spacing];
}

/* Lays out the stream for so many centres, but for its `rows`. */
fv_noise fv_measure_noise(const fv_job *job, int64_t n_centres);
void fv_draw_noise(const fv_job *job, const fv_chunk *chunk, const fv_replica *outputs,
                   fv_noise *noise);

#endif
