#include "worker.h"

#include <stdlib.h>
#include <string.h>

#include "../dispatch.h"

enum { LINE_BYTES = FV_LINE_FLOATS * sizeof(float) };

/* Hands out whole cache lines of one block. Without a block it only measures. */
typedef struct {
    char *block;
    size_t used;
} line_arena;

static void *take(line_arena *arena, int64_t count, size_t item_size) {
    void *start = arena->block ? arena->block + arena->used : NULL;
    arena->used += ((size_t)count * item_size + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    return start;
}

static fv_view take_view(line_arena *arena, fv_matrix shared, int64_t stride) {
    fv_view view = {.shared = shared, .stride = stride};
    view.copies = take(arena, shared.n_hot * stride, sizeof(float));
    view.origins = take(arena, shared.n_hot * stride, sizeof(float));
    return view;
}

static fv_worker *lay_out(line_arena *arena, const fv_job *job) {
    fv_worker measured, *worker = take(arena, 1, sizeof *worker);
    fv_worker *const filled = worker ? worker : &measured;
    const int64_t n_window = 2 * (int64_t)job->reach + 1, n_positions = job->chunk_size + n_window;
    filled->job = job;
    filled->inputs = take_view(arena, job->inputs, job->stride);
    filled->outputs = take_view(arena, job->outputs, job->output_stride);
    filled->nodes = take_view(arena, job->nodes, job->output_stride);
    filled->chunk.words = take(arena, n_positions, sizeof(uint32_t));
    filled->chunk.rows = take(arena, n_positions, sizeof(float *));
    filled->chunk.spans = take(arena, n_positions, sizeof(fv_span));
    filled->chunk.documents = take(arena, job->documents ? n_positions : 0, sizeof(int64_t));
    filled->plan.targets = take(arena, fv_plan_capacity(job), sizeof(fv_targets));
    filled->noise.rows =
        take(arena, (int64_t)fv_measure_noise(job, job->chunk_size).length, sizeof(float *));
    filled->mean = take(arena, job->output_stride, sizeof(float));
    filled->origin = take(arena, job->output_stride, sizeof(float));
    filled->gathered =
        take(arena, n_window + job->tags.longest + job->subwords.longest, sizeof(float *));
    filled->ring =
        take(arena, job->subwords.starts ? 2 * n_window * job->stride : 0, sizeof(float));
    const int has_stand_ins = job->fixed_words && !job->subwords.starts;
    filled->stand_ins = take(arena, has_stand_ins ? n_positions * job->stride : 0, sizeof(float));
    return worker;
}

fv_worker *fv_new_worker(const fv_job *job) {
    line_arena sizes = {NULL, 0};
    lay_out(&sizes, job);
    char *memory = calloc(sizes.used + LINE_BYTES, 1);
    if (!memory) return NULL;
    line_arena aligned = {memory + (LINE_BYTES - (uintptr_t)memory % LINE_BYTES), 0};
    fv_worker *worker = lay_out(&aligned, job);
    worker->memory = memory;
    fv_init_plan(&worker->plan);
    return worker;
}

void fv_free_worker(fv_worker *worker) {
    if (worker) free(worker->memory);
}

static void replace_fixed_rows(fv_worker *worker) {
    const fv_job *job = worker->job;
    float *spare = worker->stand_ins;
    for (int32_t at = worker->chunk.filled.begin; at < worker->chunk.filled.end; at++) {
        if (!job->fixed_words[worker->chunk.words[at]]) continue;
        memcpy(spare, worker->chunk.rows[at], (size_t)job->stride * sizeof(float));
        worker->chunk.rows[at] = spare;
        spare += job->stride;
    }
}

void fv_train_chunks(fv_worker *worker, const fv_kernels *kernels, int64_t epoch, int64_t begin,
                     int64_t end) {
    const fv_view *const views[] = {&worker->inputs, &worker->outputs, &worker->nodes};
    fv_chunk *chunk = &worker->chunk;
    /* Otherwise a word has no row, or gets one from the kernel; any address serves to prefetch. */
    const int words_are_rows = worker->job->inputs.rows && !worker->job->subwords.starts;
    for (int64_t turn = begin; turn < end; turn++) {
        fv_load_chunk(worker->job, epoch, turn, chunk);
        for (int32_t at = chunk->filled.begin; at < chunk->filled.end; at++) {
            chunk->rows[at] =
                words_are_rows ? fv_row(&worker->inputs, chunk->words[at]) : worker->mean;
        }
        fv_draw_noise(worker->job, chunk, &worker->outputs, &worker->noise);
        worker->plan.next_centre = chunk->centres.begin;
        for (int k = 0; k < 3; k++) fv_copy_hot_rows(views[k]);
        if (words_are_rows && worker->job->fixed_words) replace_fixed_rows(worker);
        kernels->train_window_chunk(worker);
        for (int k = 0; k < 3; k++) fv_merge_hot_rows(views[k], worker->job->merge_weight);
    }
}
