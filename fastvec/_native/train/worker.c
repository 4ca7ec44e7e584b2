#include "worker.h"

#include <stdlib.h>
#include <string.h>

#include "../dispatch.h"

/* Hands out whole cache lines of one block. Without a block it only measures. */
typedef struct {
    char *block;
    size_t used;
} line_arena;

static void *take(line_arena *arena, int64_t count, size_t item_size) {
    void *start = arena->block ? arena->block + arena->used : NULL;
    arena->used += ((size_t)count * item_size + FV_LINE_BYTES - 1) / FV_LINE_BYTES * FV_LINE_BYTES;
    return start;
}

static fv_view take_view(line_arena *arena, const fv_job *job, fv_matrix shared, int64_t stride,
                         int64_t most_uses) {
    const int64_t most_copies = FV_MIN(shared.n_copied, most_uses);
    fv_view view = {.shared = shared, .homes = {shared.rows}, .row_bytes = fv_bytes(job, stride)};
    view.slots = take(arena, (int64_t)shared.n_copied + 1, sizeof(uint32_t));
    view.used = take(arena, most_copies + 1, sizeof(uint32_t));
    view.held = take(arena, most_copies, sizeof(fv_copy));
    view.part_starts = take(arena, job->n_parts + 2, sizeof(uint32_t));
    return view;
}

static fv_worker *lay_out(line_arena *arena, const fv_job *job) {
    fv_worker measured, *worker = take(arena, 1, sizeof *worker);
    fv_worker *const filled = worker ? worker : &measured;
    const int64_t n_window = 2 * (int64_t)job->reach + 1, n_positions = job->chunk_size + n_window;
    const size_t cell_size = (size_t)fv_bytes(job, 1);
    filled->job = job;
    const int64_t n_draws = (int64_t)fv_measure_noise(job, job->chunk_size).length;
    fv_view *const views = filled->views;
    views[FV_INPUTS] = take_view(arena, job, job->inputs, job->stride,
                                 n_positions * FV_MAX(job->subwords.longest, 1));
    views[FV_COMPOSED] = take_view(arena, job, job->composed, job->stride, n_positions);
    views[FV_DOCUMENTS] =
        take_view(arena, job, job->documents, job->stride, n_positions * job->tags.longest);
    views[FV_OUTPUTS] =
        take_view(arena, job, job->outputs, job->output_stride, n_positions + n_draws);
    views[FV_NODES] =
        take_view(arena, job, job->nodes, job->output_stride, n_positions * job->paths.longest);
    filled->samples.inputs = take(arena, FV_SAMPLES * job->output_stride, sizeof(float));
    filled->samples.outputs = take(arena, FV_SAMPLES * job->stride, sizeof(float));
    filled->chunk.words = take(arena, n_positions, sizeof(uint32_t));
    filled->chunk.rows = take(arena, n_positions, sizeof(void *));
    filled->chunk.spans = take(arena, n_positions, sizeof(fv_span));
    filled->chunk.documents = take(arena, job->documents.rows ? n_positions : 0, sizeof(int64_t));
    filled->plan.targets = take(arena, fv_plan_capacity(job), sizeof(fv_targets));
    filled->noise.words = take(arena, n_draws, sizeof(uint32_t));
    filled->noise.rows = take(arena, n_draws, sizeof(void *));
    filled->scratch = take(arena, job->output_stride, sizeof(float));
    filled->mean = take(arena, job->output_stride, cell_size);
    filled->origin = take(arena, job->output_stride, cell_size);
    filled->gathered =
        take(arena, n_window + job->tags.longest + job->subwords.longest, sizeof(void *));
    filled->ring = take(arena, job->subwords.starts ? 2 * n_window * job->stride : 0, cell_size);
    filled->due = take(arena, job->n_composed ? n_positions : 0, sizeof(uint32_t));
    filled->is_due = take(arena, (int64_t)job->n_composed + 1, 1);
    const int has_stand_ins = job->fixed_words && !job->subwords.starts;
    filled->stand_ins = take(arena, has_stand_ins ? n_positions * job->stride : 0, cell_size);
    return worker;
}

fv_worker *fv_new_worker(const fv_job *job) {
    line_arena sizes = {NULL, 0};
    lay_out(&sizes, job);
    char *memory = calloc(sizes.used + FV_LINE_BYTES, 1);
    if (!memory) return NULL;
    line_arena aligned = {fv_next_line(memory), 0};
    fv_worker *worker = lay_out(&aligned, job);
    worker->memory = memory;
    fv_init_plan(&worker->plan);
    return worker;
}

void fv_free_worker(fv_worker *worker) {
    if (!worker) return;
    for (int k = 0; k < FV_N_VIEWS; k++) free(worker->views[k].memory);
    free(worker->memory);
}

static void replace_fixed_rows(fv_worker *worker) {
    const fv_job *job = worker->job;
    const size_t size = (size_t)fv_bytes(job, job->stride);
    char *spare = worker->stand_ins;
    for (int32_t at = worker->chunk.filled.begin; at < worker->chunk.filled.end; at++) {
        if (!job->fixed_words[worker->chunk.words[at]]) continue;
        memcpy(spare, worker->chunk.rows[at], size);
        worker->chunk.rows[at] = spare;
        spare += size;
    }
}

static int takes_copies(const fv_job *job) {
    return job->inputs.n_copied || job->composed.n_copied || job->documents.n_copied ||
           job->outputs.n_copied || job->nodes.n_copied;
}

static int take_copies(fv_worker *worker) {
    for (int k = 0; k < FV_N_VIEWS; k++) fv_drop_copies(worker->views + k);
    fv_count_uses(worker);
    for (int k = 0; k < FV_N_VIEWS; k++) {
        if (fv_take_copies(worker->views + k, worker->job->n_parts) < 0) return -1;
    }
    const int32_t n_centres = worker->chunk.centres.end - worker->chunk.centres.begin;
    worker->samples.count = 0;
    worker->samples.spacing = (n_centres + FV_SAMPLES - 1) / FV_SAMPLES;
    worker->samples.wait = (worker->samples.spacing + 1) / 2;
    return 0;
}

static void find_rows(fv_worker *worker) {
    const fv_job *job = worker->job;
    const fv_view inputs = worker->views[FV_INPUTS], outputs = worker->views[FV_OUTPUTS];
    const fv_chunk chunk = worker->chunk;
    const fv_noise noise = worker->noise;
    /* Otherwise a word has no row, or gets one from the kernel; any address serves to prefetch. */
    const int words_are_rows = job->inputs.rows && !job->subwords.starts;
    for (int32_t at = chunk.filled.begin; at < chunk.filled.end; at++) {
        chunk.rows[at] = words_are_rows ? fv_row(&inputs, chunk.words[at]) : worker->mean;
    }
    for (int32_t at = chunk.filled.begin; job->n_composed && at < chunk.filled.end; at++) {
        const uint32_t word = chunk.words[at]; /* a rarer one's is replaced by the kernel */
        chunk.rows[at] = fv_row(worker->views + FV_COMPOSED, FV_MIN(word, job->n_composed - 1));
    }
    for (uint64_t k = 0; k < noise.length; k++) noise.rows[k] = fv_row(&outputs, noise.words[k]);
    if (words_are_rows && job->fixed_words) replace_fixed_rows(worker);
}

/* Each use has a chance of settling its word, so no count of uses need be shared. */
static void settle_some(fv_worker *worker, const fv_trainers *trainers) {
    const fv_job *job = worker->job;
    const fv_chunk chunk = worker->chunk;
    const uint64_t key = fv_hash(chunk.key, FV_DRAW_SETTLING);
    int64_t count = 0;
    for (int32_t at = chunk.centres.begin; at < chunk.centres.end; at++) {
        const uint32_t word = worker->due[count] = FV_MIN(chunk.words[at], job->n_composed);
        const uint64_t bits = fv_hash(key, (uint64_t)(at - chunk.centres.begin));
        const uint8_t is_drawn =
            (word < job->n_composed) & (fv_below(bits, job->uses_a_settling) == 0);
        count += is_drawn & !worker->is_due[word];
        worker->is_due[word] |= is_drawn;
    }
    for (int64_t k = 0; k < count; k++) worker->is_due[worker->due[k]] = 0;
    trainers->settle_words(worker, worker->due, count);
}

int fv_train_apart(fv_worker *worker, const fv_trainers *trainers, int64_t epoch, int64_t turn) {
    fv_load_chunk(worker->job, epoch, turn, &worker->chunk);
    fv_draw_noise(worker->job, &worker->chunk, &worker->noise);
    if (worker->job->n_composed) settle_some(worker, trainers);
    worker->samples.wait = -1;
    if (takes_copies(worker->job) && take_copies(worker) < 0) return -1;
    find_rows(worker);
    worker->plan.next_centre = worker->chunk.centres.begin;
    worker->of_chunk = (fv_totals){0};
    trainers->train_window_chunk(worker);
    worker->totals.loss += worker->of_chunk.loss;
    worker->totals.predictions += worker->of_chunk.predictions;
    worker->totals.decisions += worker->of_chunk.decisions;
    return 0;
}

int fv_train_chunks(fv_worker *worker, const fv_trainers *trainers, int64_t epoch, int64_t begin,
                    int64_t end) {
    for (int64_t turn = begin; turn < end; turn++) {
        if (fv_train_apart(worker, trainers, epoch, turn) < 0) return -1;
        if (takes_copies(worker->job)) trainers->merge_copies(worker, 0, worker->scratch);
    }
    return 0;
}
