/* Skip-gram and CBOW, which differ only in how a window's rows make the inputs of a step. */
#include "../train/worker.h"
#include "rows.h"
#include "tile.h"

/* Trains the centre that `targets` belongs to, and returns the targets of the next. */
FV_INLINE const fv_targets *train_centre(fv_worker *worker, tile_state *tile,
                                         const fv_targets *targets) {
    const int32_t centre = targets->centre;
    const fv_span span = worker->chunk.spans[centre];
    /* While the window's first row stands in for the centre's, the context is one run of rows. */
    float **const rows = worker->chunk.rows, *const centre_row = rows[centre];
    rows[centre] = rows[span.begin];
    float *const *context = rows + span.begin + 1;
    const int64_t n_rows = span.end - span.begin - 1;

    const int is_cbow = worker->job->architecture == FV_CBOW;
    float *const *inputs = is_cbow ? &worker->mean : context;
    const int64_t n_inputs = is_cbow ? 1 : n_rows;

    if (is_cbow) compose_rows(context, n_rows, tile->width, worker->mean, worker->origin);
    for (; targets->centre == centre; targets++) {
        train_step(tile, inputs, n_inputs, targets);
        worker->totals.decisions += n_inputs * targets->count;
    }
    /* Each row gets the whole gradient of the mean, not its share, as in word2vec.c. */
    if (is_cbow) spread_change(context, n_rows, tile->width, worker->mean, worker->origin, 1.0f);
    worker->totals.predictions += n_inputs;
    rows[centre] = centre_row;
    return targets;
}

static void train_word2vec_chunk(fv_worker *worker) {
    tile_state tile = {.rate = worker->chunk.rate,
                       .most_inputs = worker->job->tile_inputs,
                       .width = worker->job->width};
    while (fv_plan_targets(worker)) {
        tile.loss = vec_zero();
        for (const fv_targets *targets = worker->plan.targets; targets->count;) {
            targets = train_centre(worker, &tile, targets);
        }
        worker->totals.loss += vec_total(tile.loss);
    }
}
