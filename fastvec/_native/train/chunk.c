#include "chunk.h"

/* Subsampling depends on a token's position alone, so two chunks agree about their common edge. */
FV_INLINE int survives(const fv_job *job, uint64_t key, int64_t position) {
    const uint32_t id = job->ids[position], chance = job->keep[FV_MIN(id, job->last_keep)];
    return (id < job->n_words) & (fv_hash(key, (uint64_t)position) >> 33 < chance);
}

static int64_t document_at(const fv_job *job, int64_t position) {
    int64_t low = 0, high = job->n_documents - 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (job->offsets[middle + 1] > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Appends the survivors of [begin, end). It has no branch, which would often be mispredicted. */
static void keep_survivors(const fv_job *job, uint64_t key, int64_t begin, int64_t end,
                           fv_chunk *chunk) {
    const fv_job local = *job; /* the compiler cannot know that `words` is no part of `job` */
    uint32_t *next = chunk->words + chunk->filled.end;
    for (int64_t position = begin; position < end; position++) {
        *next = local.ids[position];
        next += survives(&local, key, position);
    }
    chunk->filled.end = chunk->centres.end = (int32_t)(next - chunk->words);
}

static void borrow_before(const fv_job *job, uint64_t key, int64_t position, int64_t limit,
                          fv_chunk *chunk) {
    while (--position >= limit && chunk->filled.begin > 0) {
        if (survives(job, key, position)) chunk->words[--chunk->filled.begin] = job->ids[position];
    }
}

static void borrow_after(const fv_job *job, uint64_t key, int64_t position, int64_t limit,
                         fv_chunk *chunk) {
    for (; position < limit && chunk->filled.end < chunk->centres.end + job->reach; position++) {
        if (survives(job, key, position)) chunk->words[chunk->filled.end++] = job->ids[position];
    }
}

/* A radius uniform in 1..window makes near words count for more. */
static void draw_windows(const fv_job *job, int32_t first_centre, int32_t limit, fv_chunk *chunk) {
    const uint64_t key = fv_hash(chunk->key, FV_DRAW_RADII);
    const fv_span document = {limit, chunk->filled.end};
    const int32_t first = chunk->centres.begin, end = chunk->centres.end, reach = job->reach;
    const uint32_t window = job->window;
    const int shrinks = job->combination != FV_CONCATENATE && job->shrink_windows;
    const int32_t left = job->side != FV_RIGHT, right = job->side != FV_LEFT;
    for (int32_t centre = first_centre; centre < end; centre++) {
        const uint64_t bits = fv_hash(key, (uint64_t)(centre - first));
        const int32_t radius = shrinks ? FV_MIN(1 + (int32_t)fv_below(bits, window), reach) : reach;
        chunk->spans[centre] = (fv_span){FV_MAX(centre - left * radius, document.begin),
                                         FV_MIN(centre + right * radius + 1, document.end)};
    }
}

void fv_load_chunk(const fv_job *job, int64_t epoch, int64_t turn, fv_chunk *chunk) {
    const uint64_t epoch_key = fv_hash(job->seed, (uint64_t)epoch);
    const uint64_t keep_key = fv_hash(epoch_key, FV_DRAW_KEEP);
    const uint64_t number =
        fv_shuffled(fv_hash(epoch_key, FV_DRAW_ORDER), (uint64_t)turn, (uint64_t)job->n_chunks);
    const double progress =
        ((double)epoch + (double)turn / (double)job->n_chunks) / (double)job->epochs;
    chunk->key = fv_hash(fv_hash(epoch_key, FV_DRAW_CHUNKS), number);
    chunk->rate = (float)(job->alpha + (job->min_alpha - job->alpha) * progress);
    chunk->centres = chunk->filled = (fv_span){job->reach, job->reach};

    const int64_t begin = (int64_t)number * job->chunk_size;
    const int64_t end = FV_MIN(begin + job->chunk_size, job->offsets[job->n_documents]);
    for (int64_t document = document_at(job, begin); job->offsets[document] < end; document++) {
        const int64_t opens = job->offsets[document], closes = job->offsets[document + 1];
        const int32_t first_centre = chunk->filled.end;
        keep_survivors(job, keep_key, FV_MAX(opens, begin), FV_MIN(closes, end), chunk);
        if (chunk->filled.end == first_centre) continue;
        if (opens < begin) borrow_before(job, keep_key, begin, opens, chunk);
        if (closes > end) borrow_after(job, keep_key, end, closes, chunk);
        draw_windows(job, first_centre, opens < begin ? chunk->filled.begin : first_centre, chunk);
        for (int32_t at = first_centre; job->documents.rows && at < chunk->centres.end; at++) {
            chunk->documents[at] = document;
        }
    }
}
