/* Counts a chunk's uses of each row that may be copied. */
#include "worker.h"

static void count_listed(fv_view *view, const fv_row_lists *lists, int64_t item) {
    for (int64_t k = lists->starts[item]; k < lists->starts[item + 1]; k++) {
        fv_count_use(view, lists->rows[k], 1);
    }
}

/* Nodes are numbered from the root, so the copied ones end the path. */
static void count_path(fv_view *nodes, const fv_row_lists *paths, uint32_t word) {
    for (int64_t k = paths->starts[word + 1] - 1; k >= paths->starts[word]; k--) {
        if (paths->rows[k] / 2 >= nodes->shared.n_copied) break;
        fv_count_use(nodes, paths->rows[k] / 2, 1);
    }
}

void fv_count_uses(fv_worker *worker) {
    const fv_job *job = worker->job;
    const fv_chunk *chunk = &worker->chunk;
    fv_view *const views = worker->views;
    for (int32_t at = chunk->filled.begin; job->inputs.n_copied && at < chunk->filled.end; at++) {
        if (job->subwords.starts)
            count_listed(views + FV_INPUTS, &job->subwords, chunk->words[at]);
        else
            fv_count_use(views + FV_INPUTS, chunk->words[at], 1);
    }
    for (int32_t at = chunk->filled.begin; job->composed.n_copied && at < chunk->filled.end; at++) {
        fv_count_use(views + FV_COMPOSED, FV_MIN(chunk->words[at], job->n_composed - 1), 1);
    }
    for (uint64_t k = 0; job->outputs.n_copied && k < worker->noise.length; k++) {
        fv_count_use(views + FV_OUTPUTS, worker->noise.words[k], (uint32_t)job->noise_uses);
    }
    int64_t n_neighbours = 0;
    for (int32_t at = chunk->centres.begin; at < chunk->centres.end; at++) {
        n_neighbours += chunk->spans[at].end - chunk->spans[at].begin - 1;
        if (job->outputs.n_copied) fv_count_use(views + FV_OUTPUTS, chunk->words[at], 1);
        if (job->nodes.n_copied) {
            fv_fetch_lists(&job->paths, chunk, at, 8);
            count_path(views + FV_NODES, &job->paths, chunk->words[at]);
        }
        if (job->documents.n_copied)
            count_listed(views + FV_DOCUMENTS, &job->tags, chunk->documents[at]);
    }
    worker->n_neighbours = n_neighbours;
}
