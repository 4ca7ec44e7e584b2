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

/* What planning reads, in a local copy that no store to a tile can be suspected of changing. */
typedef struct {
    fv_chunk chunk;
    fv_noise noise;
    fv_view outputs, nodes;
    fv_row_lists paths;
    const fv_plan *plan;
    int32_t reach, negative, spares_negatives;
} planner;

/* Bit j of `labels` is 1 if output j should score high. */
FV_INLINE void close_tile(const planner *own, fv_targets *tile, int32_t centre, int32_t count,
                          int32_t n_learning, uint32_t labels) {
    tile->entering_input = own->chunk.rows[FV_MIN(centre + own->reach, own->chunk.filled.end - 1)];
    tile->signs = own->plan->signs[1u << count | (labels & ((1u << count) - 1))];
    tile->count = (int16_t)count;
    tile->n_learning = (int16_t)n_learning;
    tile->centre = centre;
}

/* The word's branch at each node from its leaf up to the root. */
FV_INLINE fv_targets *add_path(const planner *own, fv_targets *tile, int32_t centre) {
    fv_fetch_lists(&own->paths, &own->chunk, centre, 8);
    const int64_t *bounds = own->paths.starts + own->chunk.words[centre];
    const uint32_t *links = own->paths.rows + bounds[0], *const end = own->paths.rows + bounds[1];
    for (; links < end; links += FV_MIN(end - links, FV_TILE_OUTPUTS)) {
        const int32_t count = (int32_t)FV_MIN(end - links, FV_TILE_OUTPUTS);
        uint32_t labels = 0;
        FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) {
            const uint32_t link = links[FV_MIN(j, count - 1)];
            tile->rows[j] = fv_row(&own->nodes, link / 2);
            labels |= link % 2 << j;
        }
        close_tile(own, tile++, centre, count, count, labels);
    }
    return tile;
}

FV_INLINE void close_samples(const planner *own, fv_targets *tile, int32_t centre, int32_t count,
                             uint32_t labels) {
    const int spares = own->spares_negatives && labels && count == FV_TILE_OUTPUTS;
    close_tile(own, tile, centre, count,
               spares ? 4 - (centre - own->chunk.centres.begin) % 2 : count, labels);
}

/* The word itself, then noise. A draw of the word itself is passed over. */
FV_INLINE fv_targets *add_samples(const planner *own, fv_targets *tile, int32_t centre) {
    const int64_t first = (int64_t)(centre - own->chunk.centres.begin) * own->negative;
    void *const word = tile->rows[0] = fv_row(&own->outputs, own->chunk.words[centre]);
    int32_t count = 1;
    uint32_t labels = 1;
    for (int64_t turn = first; turn < first + own->negative; turn++) {
        void *const row = fv_noise_row(&own->noise, (uint64_t)turn);
        if (row == word) continue;
        if (count == FV_TILE_OUTPUTS) {
            close_samples(own, tile++, centre, count, labels);
            count = 0, labels = 0;
        }
        tile->rows[count++] = row;
    }
    for (int32_t j = count; j < FV_TILE_OUTPUTS; j++) tile->rows[j] = word;
    close_samples(own, tile++, centre, count, labels);
    return tile;
}

int fv_plan_targets(fv_worker *worker) {
    const fv_job *job = worker->job;
    const planner own = {worker->chunk,
                         worker->noise,
                         worker->views[FV_OUTPUTS],
                         worker->views[FV_NODES],
                         job->paths,
                         &worker->plan,
                         job->reach,
                         job->negative,
                         job->spares_negatives};
    const int has_tags = job->documents.rows != 0;
    fv_targets *const first = worker->plan.targets, *tile = first;
    int32_t centre = worker->plan.next_centre;
    for (; centre < own.chunk.centres.end && tile < first + FV_PLAN_LENGTH; centre++) {
        const fv_span span = own.chunk.spans[centre];
        if (span.end - span.begin == 1 && !has_tags) continue;
        if (own.paths.starts) tile = add_path(&own, tile, centre);
        if (own.negative) tile = add_samples(&own, tile, centre);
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
