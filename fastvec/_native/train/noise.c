#include "noise.h"

enum { CENTRES_APART = 32, DRAWS_AHEAD = 24 };

fv_noise fv_measure_noise(const fv_job *job, int64_t n_centres) {
    const uint64_t readers = (uint64_t)job->noise_uses, negative = (uint64_t)job->negative;
    const uint64_t a_reader = ((uint64_t)n_centres * negative + readers - 1) / readers;
    /* Document vectors suffer more from sharing, so their centres are kept further apart. */
    const uint64_t least = job->documents.rows ? 2 * CENTRES_APART : CENTRES_APART;
    const uint64_t apart = FV_MAX(least, 3 * (uint64_t)job->window);
    const uint64_t spacing = FV_MIN((apart * negative + readers - 1) / readers, a_reader);
    return (fv_noise){.length = a_reader + (readers - 1) * spacing,
                      .spacing = spacing,
                      .reader_bits = fv_trailing_zeros(readers)};
}

void fv_draw_noise(const fv_job *job, const fv_chunk *chunk, fv_noise *noise) {
    fv_noise drawn = fv_measure_noise(job, chunk->centres.end - chunk->centres.begin);
    drawn.words = noise->words, drawn.rows = noise->rows;
    const uint64_t key = fv_hash(chunk->key, FV_DRAW_NEGATIVES);
    for (uint64_t k = 0; k < drawn.length; k++) {
        FV_PREFETCH(job->noise + fv_below(fv_hash(key, k + DRAWS_AHEAD), job->n_words));
        drawn.words[k] = fv_draw_alias(job->noise, job->n_words, fv_hash(key, k));
    }
    *noise = drawn;
}
