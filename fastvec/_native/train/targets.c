#include "worker.h"

int64_t fv_plan_capacity(const fv_job *job) {
    const int64_t most_for_a_centre = (job->negative + job->paths.longest) / FV_TILE_OUTPUTS + 3;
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

/* Bit j of `labels` is 1 if output j should score high. */
FV_INLINE void close_tile(const fv_worker *worker, fv_targets *tile, int32_t centre, int32_t count,
                          uint32_t labels) {
    const fv_chunk *chunk = &worker->chunk;
    tile->entering_input = chunk->rows[FV_MIN(centre + worker->job->reach, chunk->filled.end - 1)];
    tile->signs = worker->plan.signs[1u << count | (labels & ((1u << count) - 1))];
    tile->count = count;
    tile->centre = centre;
}

/* The word's branch at each node from its leaf up to the root. */
FV_INLINE fv_targets *add_path(const fv_worker *worker, fv_targets *tile, int32_t centre) {
    const fv_row_lists paths = worker->job->paths;
    const fv_view nodes = worker->views[FV_NODES];
    fv_fetch_lists(&paths, &worker->chunk, centre, 8);
    const int64_t *bounds = paths.starts + worker->chunk.words[centre], end = bounds[1];
    for (int64_t first = bounds[0]; first < end; first += FV_TILE_OUTPUTS) {
        uint32_t labels = 0;
        FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) {
            const uint32_t link = paths.rows[FV_MIN(first + j, end - 1)];
            tile->rows[j] = fv_row(&nodes, link / 2);
            labels |= link % 2 << j;
        }
        close_tile(worker, tile++, centre, (int32_t)FV_MIN(end - first, FV_TILE_OUTPUTS), labels);
    }
    return tile;
}

/* The word itself, then noise. A draw of the word itself is passed over. */
FV_INLINE fv_targets *add_samples(const fv_worker *worker, fv_targets *tile, int32_t centre) {
    const fv_noise noise = worker->noise;
    const int64_t negative = worker->job->negative;
    const int64_t first = (centre - worker->chunk.centres.begin) * negative;
    void *const own = tile->rows[0] =
        fv_row(worker->views + FV_OUTPUTS, worker->chunk.words[centre]);
    int32_t count = 1;
    uint32_t labels = 1;
    for (int64_t turn = first; turn < first + negative; turn++) {
        void *const row = fv_noise_row(&noise, (uint64_t)turn);
        if (row == own) continue;
        if (count == FV_TILE_OUTPUTS) {
            close_tile(worker, tile++, centre, count, labels);
            count = 0, labels = 0;
        }
        tile->rows[count++] = row;
    }
    for (int32_t j = count; j < FV_TILE_OUTPUTS; j++) tile->rows[j] = own;
    close_tile(worker, tile++, centre, count, labels);
    return tile;
}

int fv_plan_targets(fv_worker *worker) {
    const fv_job *job = worker->job;
    const fv_chunk *chunk = &worker->chunk;
    fv_targets *const first = worker->plan.targets, *tile = first;
    int32_t centre = worker->plan.next_centre;
    for (; centre < chunk->centres.end && tile < first + FV_PLAN_LENGTH; centre++) {
        const fv_span span = chunk->spans[centre];
        if (span.end - span.begin == 1 && !job->documents.rows) continue;
        if (job->paths.starts) tile = add_path(worker, tile, centre);
        if (job->negative) tile = add_samples(worker, tile, centre);
    }
    worker->plan.next_centre = centre;
    if (tile == first) return 0;
    for (int k = 0; k < FV_LOOKAHEAD; k++) {
        tile[k] = tile[-1];
        tile[k].count = 0;
        tile[k].centre = -1;
    }
    return 1;
}
