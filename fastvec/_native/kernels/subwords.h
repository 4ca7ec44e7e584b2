/* Words that are the mean of several rows: their own and their character n-grams'.
 *
 * A word is composed once, into a slot of a ring, when the first window can reach it. It is trained
 * there like any row, and when the last window has passed, its change goes to all its parts. Words
 * are counted here from the start of the chunk's filled positions.
 *
 * A common word keeps its composed row instead, which all threads share. Only every few uses is it
 * settled: its change goes to its parts, and it is composed again. */
#include "../train/worker.h"
#include "rows.h"

enum { WORDS_AHEAD = 2 };

/* Lists a word's rows in `gathered`, and returns their number. */
FV_INLINE int64_t gather_parts(const fv_worker *worker, uint32_t word) {
    const fv_job *job = worker->job;
    const int64_t *bounds = job->subwords.starts + word;
    for (int64_t k = bounds[0]; k < bounds[1]; k++) {
        worker->gathered[k - bounds[0]] = fv_row(worker->views + FV_INPUTS, job->subwords.rows[k]);
    }
    return bounds[1] - bounds[0];
}

/* A processor waits once it has a few rows on the way, so they are asked for a third at a time. */
FV_INLINE void fetch_parts(const fv_worker *worker, uint32_t word, int64_t third) {
    const fv_view *inputs = worker->views + FV_INPUTS;
    const fv_row_lists parts = worker->job->subwords;
    for (int64_t k = parts.starts[word] + third; k < parts.starts[word + 1]; k += 3) {
        fv_fetch_row(fv_row(inputs, parts.rows[k]), inputs->row_bytes);
    }
}

static void settle_words(const fv_worker *worker, const uint32_t *words, int64_t count) {
    const fv_job *job = worker->job;
    const int64_t width = job->vector_size, n_bytes = job->stride * (int64_t)sizeof(cell);
    cell *const now = worker->mean, *const before = worker->origin;
    for (int64_t k = 0; k < count; k++) {
        const uint32_t upcoming = words[FV_MIN(k + 1, count - 1)];
        FV_PREFETCH(job->subwords.rows + job->subwords.starts[words[FV_MIN(k + 4, count - 1)]]);
        fv_fetch_row((cell *)job->composed.rows + upcoming * job->stride, n_bytes);
        fv_fetch_row((cell *)job->composed_origins + upcoming * job->stride, n_bytes);
        void *const own[2] = {(cell *)job->composed.rows + words[k] * job->stride,
                              (cell *)job->composed_origins + words[k] * job->stride};
        /* The change is claimed first, so that another thread does not hand it over too. */
        memcpy(before, own[1], (size_t)n_bytes);
        memcpy(now, own[0], (size_t)n_bytes);
        memcpy(own[1], now, (size_t)n_bytes);
        fetch_parts(worker, upcoming, 0);
        const int64_t n_parts = gather_parts(worker, words[k]);
        spread_change(worker->gathered, n_parts, width, now, before);
        fetch_parts(worker, upcoming, 1);
        compose_rows(worker->gathered, n_parts, width, before, before);
        fetch_parts(worker, upcoming, 2);
        spread_change(own, 2, width, before, now);
    }
}

FV_INLINE int32_t ring_size(const fv_job *job) { return 2 * job->reach + 1; }

/* A slot is two rows: the word, and what it was when it was composed. */
FV_INLINE cell *ring_slot(const fv_worker *worker, int32_t number) {
    return (cell *)worker->ring + number % ring_size(worker->job) * 2 * worker->job->stride;
}

static void retire_word(const fv_worker *worker, int32_t number) {
    const fv_job *job = worker->job;
    const uint32_t word = worker->chunk.words[worker->chunk.filled.begin + number];
    if (word < job->n_composed || (job->fixed_words && job->fixed_words[word])) return;
    const cell *slot = ring_slot(worker, number);
    spread_change(worker->gathered, gather_parts(worker, word), job->vector_size, slot,
                  slot + job->stride);
}

/* Composes every word that `centre` can reach, and returns how many have entered the ring. */
FV_NOINLINE int32_t slide_ring(fv_worker *worker, int32_t n_entered, int32_t centre) {
    const fv_job *job = worker->job;
    const int32_t end = FV_MIN(centre + job->reach + 1, worker->chunk.filled.end);
    for (int32_t at = worker->chunk.filled.begin + n_entered; at < end; at++, n_entered++) {
        const uint32_t word = worker->chunk.words[at];
        const uint32_t upcoming = fv_word_near(&worker->chunk, at + WORDS_AHEAD);
        const int fetches = upcoming >= job->n_composed;
        fv_fetch_lists(&job->subwords, &worker->chunk, at, 2 * WORDS_AHEAD);
        if (fetches) fetch_parts(worker, upcoming, 0);
        if (n_entered >= ring_size(job)) retire_word(worker, n_entered - ring_size(job));
        if (fetches) fetch_parts(worker, upcoming, 1);
        if (word >= job->n_composed) {
            cell *slot = worker->chunk.rows[at] = ring_slot(worker, n_entered);
            compose_rows(worker->gathered, gather_parts(worker, word), job->vector_size, slot,
                         slot + job->stride);
        }
        if (fetches) fetch_parts(worker, upcoming, 2);
    }
    return n_entered;
}

static void empty_ring(const fv_worker *worker, int32_t n_entered) {
    for (int32_t number = FV_MAX(0, n_entered - ring_size(worker->job)); number < n_entered;
         number++) {
        retire_word(worker, number);
    }
}
