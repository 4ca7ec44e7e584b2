/* Counts a chunk's uses of each row that may be copied. */
#include "worker.h"

enum { BLOCK = 256 };

/* Most rows are not copied, so those that are are picked out first, without a branch. */
static void count_rows(fv_view *view, const uint32_t *rows, int64_t n_rows, uint32_t uses) {
    const uint32_t n_copied = view->shared.n_copied;
    for (int64_t first = 0; n_copied && first < n_rows; first += BLOCK) {
        uint32_t copied[BLOCK], *end = copied;
        for (int64_t k = first; k < FV_MIN(first + BLOCK, n_rows); k++) {
            *end = rows[k];
            end += rows[k] < n_copied;
        }
        uint32_t *const slots = view->slots, *next = view->used + view->n_used;
        for (const uint32_t *row = copied; row < end; row++) {
            const uint32_t before = slots[ *next = *row];
            slots[*row] = before + uses;
            next += before == 0;
        }
        view->n_used = (uint32_t)(next - view->used);
    }
}

static void count_listed(fv_view *view, const fv_row_lists *lists, int64_t item) {
    const int64_t *const bounds = lists->starts + item;
    count_rows(view, lists->rows + bounds[0], bounds[1] - bounds[0], 1);
}

/* A word is counted only at the lowest copied node of its path, and the counts are then summed up
 * the tree. Until the copies are taken, `held` has room for each used node's parent. */
static void count_paths(fv_view *view, const fv_row_lists *paths, const fv_chunk *chunk) {
    const uint32_t n_copied = view->shared.n_copied;
    uint32_t *const slots = view->slots, n_used = 0;
    for (int32_t at = chunk->centres.begin; at < chunk->centres.end; at++) {
        fv_fetch_lists(paths, chunk, at, 8);
        const int64_t *const bounds = paths->starts + chunk->words[at];
        const uint32_t *link = paths->rows + bounds[0], *const end = paths->rows + bounds[1];
        while (*link / 2 >= n_copied) link++; /* the root is node 0 */
        const uint32_t *known = link;
        while (known < end && slots[*known / 2] == 0) known++;
        for (; known > link; n_used++) { /* parents come before their children */
            view->held[n_used].row = known < end ? *known / 2 : n_copied;
            slots[view->used[n_used] = *--known / 2] = 1;
        }
        slots[*link / 2]++;
    }
    for (uint32_t k = view->n_used = n_used; k-- > 0;) {
        slots[view->held[k].row] += --slots[view->used[k]];
    }
    slots[n_copied] = 0; /* which stood in for the root's parent */
}

void fv_count_uses(fv_worker *worker) {
    const fv_job *job = worker->job;
    const fv_chunk *chunk = &worker->chunk;
    const fv_span filled = chunk->filled, centres = chunk->centres;
    fv_view *const views = worker->views;
    if (!job->subwords.starts)
        count_rows(views + FV_INPUTS, chunk->words + filled.begin, filled.end - filled.begin, 1);
    else if (job->inputs.n_copied)
        for (int32_t at = filled.begin; at < filled.end; at++)
            count_listed(views + FV_INPUTS, &job->subwords, chunk->words[at]);
    count_rows(views + FV_COMPOSED, chunk->words + filled.begin, filled.end - filled.begin, 1);
    count_rows(views + FV_OUTPUTS, worker->noise.words, (int64_t)worker->noise.length,
               (uint32_t)job->noise_uses);
    count_rows(views + FV_OUTPUTS, chunk->words + centres.begin, centres.end - centres.begin, 1);
    if (job->nodes.n_copied) count_paths(views + FV_NODES, &job->paths, chunk);
    for (int32_t at = centres.begin; job->documents.n_copied && at < centres.end; at++) {
        count_listed(views + FV_DOCUMENTS, &job->tags, chunk->documents[at]);
    }
    int64_t n_neighbours = 0;
    for (int32_t at = centres.begin; at < centres.end; at++) {
        n_neighbours += chunk->spans[at].end - chunk->spans[at].begin - 1;
    }
    worker->n_neighbours = n_neighbours;
}
