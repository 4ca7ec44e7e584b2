/* Words that are the mean of several rows: their own and their character n-grams'.
 *
 * A word is composed once, into a slot of a ring, when the first window can reach it. It is trained
 * there like any row, and when the last window has passed, its change goes to all its parts. Words
 * are counted here from the start of the chunk's filled positions. */
#include "../train/worker.h"
#include "rows.h"

enum { WORDS_AHEAD = 2 };

/* Lists a word's rows in `gathered`, and returns their number. */
FV_INLINE int64_t gather_parts(const fv_worker *worker, int32_t number) {
    const fv_job *job = worker->job;
    const int64_t *bounds =
        job->subwords.starts + worker->chunk.words[worker->chunk.filled.begin + number];
    for (int64_t k = bounds[0]; k < bounds[1]; k++) {
        worker->gathered[k - bounds[0]] = fv_row(worker->views + FV_INPUTS, job->subwords.rows[k]);
    }
    return bounds[1] - bounds[0];
}

FV_INLINE int32_t ring_size(const fv_job *job) { return 2 * job->reach + 1; }

/* A slot is two rows: the word, and what it was when it was composed. */
FV_INLINE float *ring_slot(const fv_worker *worker, int32_t number) {
    return worker->ring + number % ring_size(worker->job) * 2 * worker->job->stride;
}

static void retire_word(const fv_worker *worker, int32_t number) {
    const uint8_t *is_fixed = worker->job->fixed_words;
    if (is_fixed && is_fixed[worker->chunk.words[worker->chunk.filled.begin + number]]) return;
    const float *slot = ring_slot(worker, number);
    const int64_t n_parts = gather_parts(worker, number);
    spread_change(worker->gathered, n_parts, worker->job->vector_size, slot,
                  slot + worker->job->stride);
}

/* A processor waits once it has a few rows on the way, so they are asked for a third at a time. */
FV_INLINE void fetch_parts(const fv_worker *worker, int32_t position, int64_t third) {
    const fv_job *job = worker->job;
    const int64_t *bounds =
        job->subwords.starts + fv_word_near(&worker->chunk, position + WORDS_AHEAD);
    for (int64_t k = bounds[0] + third; k < bounds[1]; k += 3) {
        fv_fetch_row(fv_row(worker->views + FV_INPUTS, job->subwords.rows[k]), job->stride);
    }
}

/* Composes every word that `centre` can reach, and returns how many have been composed. */
FV_NOINLINE int32_t slide_ring(fv_worker *worker, int32_t n_composed, int32_t centre) {
    const fv_job *job = worker->job;
    const int32_t end = FV_MIN(centre + job->reach + 1, worker->chunk.filled.end);
    for (int32_t at = worker->chunk.filled.begin + n_composed; at < end; at++, n_composed++) {
        fv_fetch_lists(&job->subwords, &worker->chunk, at, 2 * WORDS_AHEAD);
        fetch_parts(worker, at, 0);
        if (n_composed >= ring_size(job)) retire_word(worker, n_composed - ring_size(job));
        fetch_parts(worker, at, 1);
        float *slot = worker->chunk.rows[at] = ring_slot(worker, n_composed);
        compose_rows(worker->gathered, gather_parts(worker, n_composed), job->vector_size, slot,
                     slot + job->stride);
        fetch_parts(worker, at, 2);
    }
    return n_composed;
}

static void empty_ring(const fv_worker *worker, int32_t n_composed) {
    for (int32_t number = FV_MAX(0, n_composed - ring_size(worker->job)); number < n_composed;
         number++) {
        retire_word(worker, number);
    }
}
