#include "worker.h"

int64_t fv_plan_capacity(const fv_job *job) {
    const int64_t most_for_a_centre = (job->negative + FV_MAX_DEPTH) / FV_TILE_OUTPUTS + 2;
    return FV_PLAN_LENGTH + most_for_a_centre + FV_LOOKAHEAD;
}

void fv_init_plan(fv_plan *plan) {
    for (int count = 1; count <= FV_TILE_OUTPUTS; count++) {
        for (int labels = 0; labels < 1 << count; labels++) {
            float *slots = plan->signs[1 << count | labels];
            for (int j = 0; j < count; j++) {
                slots[j] = slots[FV_TILE_SLOTS + j] = labels >> j & 1 ? 1.0f : -1.0f;
            }
        }
    }
}

void fv_restart_plan(fv_worker *worker) {
    worker->plan.next_centre = worker->chunk.centres.begin;
    worker->plan.n_sampled = 0;
}

FV_NOINLINE void fill_pool(fv_worker *worker) {
    const fv_alias *noise = worker->job->noise;
    const uint32_t n_words = worker->job->n_words;
    const uint64_t pools_key = fv_hash(worker->chunk.key, FV_DRAW_NEGATIVES);
    const uint64_t key = fv_hash(pools_key, (uint64_t)worker->plan.n_sampled);
    const int64_t centres_left =
        worker->chunk.centres.end - worker->chunk.centres.begin - worker->plan.n_sampled;
    const uint64_t size =
        (uint64_t)(FV_MIN(fv_pool_centres(worker->job), centres_left) * worker->job->negative);
    uint32_t *pool = worker->plan.pool;
    for (uint64_t k = 0; k < size; k++) FV_PREFETCH(noise + fv_below(fv_hash(key, k), n_words));
    for (uint64_t k = 0; k < size; k++) pool[k] = fv_draw_alias(noise, n_words, fv_hash(key, k));
}

/* Fills tiles a row at a time. */
typedef struct {
    fv_targets *tile;
    int32_t count, labels, centre;
    float *entering_input;
    fv_sign_slots *signs;
} tile_writer;

FV_INLINE void close_tile(tile_writer *writer) {
    fv_targets *tile = writer->tile++;
    for (int j = writer->count; j < FV_TILE_OUTPUTS; j++) tile->rows[j] = tile->rows[0];
    tile->entering_input = writer->entering_input;
    tile->signs = writer->signs[1 << writer->count | writer->labels];
    tile->count = writer->count;
    tile->centre = writer->centre;
    writer->count = writer->labels = 0;
}

FV_INLINE void add_target(tile_writer *writer, float *row, uint32_t label) {
    if (writer->count == FV_TILE_OUTPUTS) close_tile(writer);
    writer->labels |= (int32_t)label << writer->count;
    writer->tile->rows[writer->count++] = row;
}

/* The word's branch at each node from its leaf up to the root. */
FV_INLINE void add_path(const fv_worker *worker, tile_writer *writer, uint32_t word) {
    for (uint32_t link = worker->job->word_links[word];; link = worker->job->node_links[link / 2]) {
        add_target(writer, fv_row(&worker->nodes, link / 2), link % 2);
        if (link / 2 == 0) break;
    }
}

/* The word itself, then noise. A draw of the word itself is passed over. */
FV_INLINE void add_samples(fv_worker *worker, tile_writer *writer, uint32_t word) {
    const fv_replica outputs = worker->outputs;
    const int64_t turn = worker->plan.n_sampled, negative = worker->job->negative;
    if (turn % FV_POOL_LIFE == 0) fill_pool(worker);
    worker->plan.n_sampled++;
    const uint32_t *noise =
        worker->plan.pool + (turn & (fv_pool_centres(worker->job) - 1)) * negative;
    add_target(writer, fv_row(&outputs, word), 1);
    for (int64_t k = 0; k < negative; k++) {
        if (noise[k] != word) add_target(writer, fv_row(&outputs, noise[k]), 0);
    }
}

int fv_plan_targets(fv_worker *worker) {
    const fv_job *job = worker->job;
    const fv_chunk *chunk = &worker->chunk;
    fv_plan *plan = &worker->plan;
    tile_writer writer = {.tile = plan->targets, .centre = plan->next_centre, .signs = plan->signs};
    for (; writer.centre < chunk->centres.end && writer.tile < plan->targets + FV_PLAN_LENGTH;
         writer.centre++) {
        const fv_span span = chunk->spans[writer.centre];
        if (span.end - span.begin == 1 && !job->documents) continue;
        writer.entering_input =
            chunk->rows[FV_MIN(writer.centre + job->reach, chunk->filled.end - 1)];
        if (job->word_links) add_path(worker, &writer, chunk->words[writer.centre]);
        if (job->negative) add_samples(worker, &writer, chunk->words[writer.centre]);
        close_tile(&writer);
    }
    plan->next_centre = writer.centre;
    if (writer.tile == plan->targets) return 0;
    for (int k = 0; k < FV_LOOKAHEAD; k++) {
        writer.tile[k] = writer.tile[-1];
        writer.tile[k].count = 0;
        writer.tile[k].centre = -1;
    }
    return 1;
}
