/* Putting a thread's copies back.
 *
 * While a copy was trained from its origin, other threads moved the shared row by a drift d. Had
 * the chunk been trained after them, it would have begun at origin + d, and to first order it would
 * have ended at
 *
 *     copy + prod_t (I - r_t m_t m_t') d
 *
 * where m_t is the row that it met at step t, and r_t is the rate times the sigmoid's slope. So
 * that is what the row becomes. A row with few steps keeps all the drift, and the changes add up.
 * One with many forgets it, but only along the rows that it met. A plain sum would diverge, and a
 * mean would train each row only as far as one thread got.
 *
 * The product is estimated from a sample of the rows that the chunk met. Each stands for many
 * steps, so it is taken implicitly, which cannot overshoot. One more factor, the same in every
 * direction, stands for what the sample misses.
 *
 * In clustered data nearly all of a row's slope lies within its cluster, so equal shares of the
 * steps forget too little there, and many copies together overshoot. A drift that several copies
 * made is therefore worth a larger sample, each weighted by its slope with the row. */
#include <math.h>
#include <string.h>

#include "../cells.h"
#include "../train/worker.h"

#define SLOPE_A_NAT 0.33f /* the sigmoid's slope, over the loss */
#define CROWDED 1.5f      /* a drift of this many times a copy's own change is that of several */

enum {
    MERGE_ROWS_AHEAD = 4,
    MOST_DIRECTIONS = 64, /* that trained rows spread their variance over, however wide they are */
};

FV_INLINE float dot(const float *a, const float *b, int64_t stride) {
    vec sum = vec_zero();
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        sum = vec_fma(vec_load(a + at), vec_load(b + at), sum);
    }
    return vec_total(sum);
}

/* What the rows of a matrix met. */
typedef struct {
    const float *rows;
    int32_t count;
    float squares[FV_SAMPLES], mean_square;
    float variance; /* about their mean, in one direction */
    float unit;     /* of the cells that met them */
} met_rows;

static met_rows measure_met(const float *rows, int32_t count, int64_t stride, int64_t width,
                            float unit, float *sum) {
    met_rows met = {.rows = rows, .count = count, .unit = unit};
    if (count == 0) return met;
    memset(sum, 0, (size_t)stride * sizeof(float));
    for (int32_t k = 0; k < count; k++, rows += stride) {
        met.mean_square += (met.squares[k] = dot(rows, rows, stride)) / (float)count;
        for (int64_t at = 0; at < stride; at++) sum[at] += rows[at];
    }
    const float spread = met.mean_square - dot(sum, sum, stride) / (float)(count * count);
    met.variance = FV_MAX(0.0f, spread) / (float)FV_MIN(width, MOST_DIRECTIONS);
    return met;
}

/* The sigmoid's slope at the score of two rows. It stays above zero, to be divided by. */
FV_INLINE float slope_between(const cell *own, const float *other, int64_t stride, float unit) {
    vec sum = vec_zero();
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        sum = vec_fma(vec_load_cells(own + at), vec_load(other + at), sum);
    }
    const float odds = expf(-fminf(fabsf(vec_total(sum) * unit), 20));
    return odds / ((1 + odds) * (1 + odds));
}

/* `steps` is the sum of r_t. Where that is small, a few of the samples are enough. Without `copy`
 * they share the steps equally. */
FV_INLINE void decay(float *drift, const cell *copy, int64_t stride, const met_rows *met,
                     float steps, uint32_t row_number, uint32_t uses) {
    const float enough = steps * met->mean_square + 1 + (copy ? (float)uses / 2 : 0);
    const uint32_t count = (uint32_t)met->count, n = (uint32_t)fminf(enough, (float)count);
    uint32_t chosen[FV_SAMPLES];
    float slopes[FV_SAMPLES], total = 0;
    for (uint32_t k = 0, which = row_number % count; k < n; k++) {
        const float *const row = met->rows + (chosen[k] = which) * stride;
        total += slopes[k] = copy ? slope_between(copy, row, stride, met->unit) : 1;
        if (++which == count) which = 0;
    }
    for (uint32_t k = 0; k < n; k++) {
        const float *const row = met->rows + chosen[k] * stride;
        const float taken = steps * slopes[k];
        const float lost = taken / (total + taken * met->squares[chosen[k]]);
        const vec share = vec_fill(-dot(row, drift, stride) * lost);
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            vec_store(drift + at, vec_fma(share, vec_load(row + at), vec_load(drift + at)));
        }
    }
}

/* The decay is linear, so the drift can stay in the cells' own units. */
static void merge_view(const fv_view *view, uint32_t part, const met_rows *met, float steps_a_use,
                       float *drift) {
    const int64_t stride = view->row_bytes / (int64_t)sizeof(cell);
    const int64_t end = view->part_starts[part + 1];
    for (int64_t slot = view->part_starts[part]; slot < end; slot++) {
        const int64_t upcoming = FV_MIN(slot + MERGE_ROWS_AHEAD, end - 1);
        fv_fetch_row(fv_shared_row(view, view->held[upcoming].row), view->row_bytes);
        cell *const shared = fv_shared_row(view, view->held[slot].row);
        const cell *copy = (void *)(view->homes[1] + slot * view->row_bytes);
        const cell *origin = (void *)(view->origins + slot * view->row_bytes);
        vec sizes = vec_zero(), own_sizes = vec_zero();
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            const vec start = vec_load_cells(origin + at);
            const vec moved = vec_sub(vec_load_cells(shared + at), start);
            vec_store(drift + at, moved);
            sizes = vec_add(sizes, vec_abs(moved));
            own_sizes = vec_add(own_sizes, vec_abs(vec_sub(vec_load_cells(copy + at), start)));
        }
        const uint32_t uses = view->held[slot].uses;
        const float steps = steps_a_use * (float)uses, size = vec_total(sizes);
        if (size > 0) {
            const int is_crowded = size > CROWDED * vec_total(own_sizes);
            decay(drift, is_crowded ? copy : 0, stride, met, steps, view->held[slot].row, uses);
        }
        const vec kept = vec_fill(1 / (1 + steps * met->variance));
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            vec_store_cells(shared + at,
                            vec_fma(kept, vec_load(drift + at), vec_load_cells(copy + at)));
        }
    }
}

/* `scratch` is as wide as an output row. */
static void merge_copies(const fv_worker *worker, uint32_t part, float *scratch) {
    const fv_job *job = worker->job;
    const fv_totals totals = worker->of_chunk;
    if (totals.predictions == 0) return;
    const fv_samples samples = worker->samples;
    const int64_t size = job->vector_size, output_size = job->output_stride / job->stride * size;
    const float unit = cell_unit(job->fraction_bits);
    const met_rows inputs =
        measure_met(samples.inputs, samples.count, job->output_stride, output_size, unit, scratch);
    const met_rows outputs =
        measure_met(samples.outputs, samples.count, job->stride, size, unit, scratch);

    /* All the chunk's steps, shared out among the uses that train/uses.c counts. */
    const float steps = worker->chunk.rate * SLOPE_A_NAT * (float)totals.loss;
    const float n_centres = (float)(worker->chunk.centres.end - worker->chunk.centres.begin);
    const float a_prediction = steps / (float)totals.predictions;
    const float a_word = a_prediction * (float)worker->n_neighbours / n_centres;
    const float an_output = steps / (float)totals.decisions * (float)totals.predictions / n_centres;
    merge_view(worker->views + FV_INPUTS, part, &outputs, a_word, scratch);
    merge_view(worker->views + FV_COMPOSED, part, &outputs, a_word, scratch);
    merge_view(worker->views + FV_DOCUMENTS, part, &outputs, a_prediction, scratch);
    merge_view(worker->views + FV_OUTPUTS, part, &inputs, an_output, scratch);
    merge_view(worker->views + FV_NODES, part, &inputs, an_output, scratch);
}
