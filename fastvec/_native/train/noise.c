#include "noise.h"

enum { DRAWS_AHEAD = 24 };

fv_noise fv_measure_noise(const fv_job *job, int64_t n_centres) {
    const int64_t a_reader = (n_centres * job->negative + FV_NOISE_READERS - 1) / FV_NOISE_READERS;
    const int64_t apart = (int64_t)job->negative * FV_NOISE_CENTRES_APART / FV_NOISE_READERS;
    const int64_t spacing = FV_MIN(apart, a_reader);
    return (fv_noise){.length = a_reader + (FV_NOISE_READERS - 1) * spacing, .spacing = spacing};
}

void fv_draw_noise(const fv_job *job, const fv_chunk *chunk, const fv_replica *outputs,
                   fv_noise *noise) {
    float **const rows = noise->rows;
    *noise = fv_measure_noise(job, chunk->centres.end - chunk->centres.begin);
    noise->rows = rows;
    const uint64_t key = fv_hash(chunk->key, FV_DRAW_NEGATIVES);
    for (uint64_t k = 0; k < (uint64_t)noise->length; k++) {
        FV_PREFETCH(job->noise + fv_below(fv_hash(key, k + DRAWS_AHEAD), job->n_words));
        rows[k] = fv_row(outputs, fv_draw_alias(job->noise, job->n_words, fv_hash(key, k)));
    }
}
