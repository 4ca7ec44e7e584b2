/* Every model that predicts a word from what is round it. They differ only in which rows are
 * inputs (the window's, the document's, or both), and in how those are combined. */
#include <string.h>

#include "../train/worker.h"
#include "rows.h"
#include "subwords.h"
#include "tile.h"

FV_INLINE void widen(const cell *row, int64_t stride, float unit, float *floats) {
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        vec_store(floats + at, vec_mul(vec_load_cells(row + at), vec_fill(unit)));
    }
}

/* One of a centre's inputs and one of its outputs, for merge.h. */
FV_NOINLINE void take_sample(fv_worker *worker, void *const *inputs, int64_t n_inputs,
                             const fv_targets *targets) {
    const fv_job *job = worker->job;
    fv_samples *const samples = &worker->samples;
    int64_t n_outputs = 0;
    for (const fv_targets *tile = targets; tile->centre == targets->centre; tile++) {
        n_outputs += tile->count;
    }
    const uint64_t bits =
        fv_hash(fv_hash(worker->chunk.key, FV_DRAW_SAMPLES), (uint64_t)samples->count);
    int64_t output = fv_below(bits, (uint32_t)n_outputs);
    for (; output >= targets->count; targets++) output -= targets->count;
    const int64_t slot = (uint32_t)bits % (job->output_stride / job->stride) * job->stride;
    const float unit = cell_unit(job->fraction_bits);
    widen(inputs[(uint32_t)bits % n_inputs], job->output_stride, unit,
          samples->inputs + samples->count * job->output_stride);
    widen((cell *)targets->rows[output] + slot, job->stride, unit,
          samples->outputs + samples->count * job->stride);
    samples->wait = ++samples->count < FV_SAMPLES ? samples->spacing : -1;
}

/* Trains `inputs` against all of one centre's targets, and returns the next centre's. */
FV_INLINE const fv_targets *predict_centre(fv_worker *worker, tile_state *tile, void *const *inputs,
                                           int64_t n_inputs, const fv_targets *targets) {
    if (--worker->samples.wait == 0) take_sample(worker, inputs, n_inputs, targets);
    for (const int32_t centre = targets->centre; targets->centre == centre; targets++) {
        if (CELLS_ARE_FLOATS && worker->job->frozen)
            infer_step(tile, inputs[0], targets);
        else
            train_step(tile, inputs, n_inputs, targets);
        worker->of_chunk.decisions += n_inputs * targets->count;
    }
    worker->of_chunk.predictions += n_inputs;
    return targets;
}

/* Lists the rows of a centre's document's tags, and returns their number. */
FV_INLINE int64_t gather_tags(const fv_worker *worker, int32_t centre, void **rows) {
    const fv_job *job = worker->job;
    const int64_t *bounds = job->tags.starts + worker->chunk.documents[centre];
    for (int64_t k = bounds[0]; k < bounds[1]; k++) {
        *rows++ = fv_row(worker->views + FV_DOCUMENTS, job->tags.rows[k]);
    }
    return bounds[1] - bounds[0];
}

/* One input: the mean of the rows. Each that learns gets the whole gradient, as in word2vec.c.
 * Or their sum, whose gradient they share, as in gensim. That would overflow int16. */
FV_INLINE const fv_targets *predict_from_mean(fv_worker *worker, tile_state *tile,
                                              void *const *rows, int64_t n_rows, int64_t n_learning,
                                              const fv_targets *targets) {
    const int sums = CELLS_ARE_FLOATS && worker->job->combination == FV_SUM;
    compose_rows(rows, n_rows, tile->width, worker->mean, worker->origin);
    if (sums) scale_both(worker->mean, worker->origin, tile->width, (float)n_rows);
    targets = predict_centre(worker, tile, &worker->mean, 1, targets);
    if (sums) scale_both(worker->mean, worker->origin, tile->width, 1.0f / (float)n_rows);
    spread_change(rows, n_learning, tile->width, worker->mean, worker->origin);
    return targets;
}

/* One input: the window's rows side by side, with the mean of the tags in the centre's place and
 * zeros past the ends of the document. */
static const fv_targets *predict_from_slots(fv_worker *worker, tile_state *tile,
                                            const fv_targets *targets) {
    const fv_job *job = worker->job;
    const int32_t centre = targets->centre;
    const fv_span span = worker->chunk.spans[centre];
    const int64_t n_tags = gather_tags(worker, centre, worker->gathered);
    const int64_t first_slot = (span.begin - centre + (int64_t)job->window) * job->stride;

    cell *const mean = worker->mean, *const origin = worker->origin;
    memset(mean, 0, (size_t)job->output_stride * sizeof(cell));
    for (int64_t at = span.begin, slot = first_slot; at < span.end; at++, slot += job->stride) {
        void *const *rows = at == centre ? worker->gathered : worker->chunk.rows + at;
        compose_rows(rows, at == centre ? n_tags : 1, job->vector_size, mean + slot, origin + slot);
    }
    targets = predict_centre(worker, tile, &worker->mean, 1, targets);
    for (int64_t at = span.begin, slot = first_slot; at < span.end; at++, slot += job->stride) {
        void *const *rows = at == centre ? worker->gathered : worker->chunk.rows + at;
        spread_change(rows, at == centre ? n_tags : !job->frozen, job->vector_size, mean + slot,
                      origin + slot);
    }
    return targets;
}

FV_INLINE const fv_targets *train_centre(fv_worker *worker, tile_state *tile,
                                         const fv_targets *targets) {
    const fv_job *job = worker->job;
    if (job->combination == FV_CONCATENATE) return predict_from_slots(worker, tile, targets);

    const int32_t centre = targets->centre;
    const fv_span span = worker->chunk.spans[centre];
    /* While the window's first row stands in for the centre's, the context is one run of rows, and
     * a single tag's can go before it. */
    void **const window = worker->chunk.rows, *const centre_row = window[centre];
    void *const first_row = window[centre] = window[span.begin];
    void *const *rows = window + span.begin + 1;
    int64_t n_rows = span.end - span.begin - 1, n_tags = 0;
    if (job->tags.longest == 1) {
        const uint32_t tag = job->tags.rows[job->tags.starts[0] + worker->chunk.documents[centre]];
        window[span.begin] = fv_row(worker->views + FV_DOCUMENTS, tag);
        rows--, n_rows++, n_tags = 1;
    } else if (job->documents.rows) {
        n_tags = gather_tags(worker, centre, worker->gathered);
        for (int64_t i = 0; i < n_rows; i++) worker->gathered[n_tags + i] = rows[i];
        rows = worker->gathered;
        n_rows += n_tags;
    }
    targets =
        job->combination != FV_SEPARATE
            ? predict_from_mean(worker, tile, rows, n_rows, job->frozen ? n_tags : n_rows, targets)
            : predict_centre(worker, tile, rows, n_rows, targets);
    window[span.begin] = first_row;
    window[centre] = centre_row;
    return targets;
}

static void train_window_chunk(fv_worker *worker) {
    const fv_job *job = worker->job;
    tile_state tile = {
        .dither = first_dither(fv_hash(worker->chunk.key, FV_DRAW_DITHER)),
        .score_unit = cell_unit(2 * job->fraction_bits),
        .most_inputs = job->tile_inputs,
        .width = job->output_stride - job->stride + job->vector_size,
    };
    set_rate(&tile, worker->chunk.rate);
    int32_t n_entered = 0;
    while (fv_plan_targets(worker)) {
        for (const fv_targets *targets = worker->plan.targets; targets->count;) {
            if (job->subwords.starts) n_entered = slide_ring(worker, n_entered, targets->centre);
            targets = train_centre(worker, &tile, targets);
        }
    }
    close_loss(&tile.loss);
    worker->of_chunk.loss = tile.loss.total;
    if (job->subwords.starts) empty_ring(worker, n_entered);
}
