#include "classifier.h"

#include <stdlib.h>

fv_learner *fv_new_learner(const fv_classifier_job *job) {
    const int64_t n_labels = fv_padded_labels(job), screens = job->least_probability > 0.0f;
    const int64_t n_active = n_labels + (job->negative / FV_LINE_FLOATS + 1) * FV_LINE_FLOATS;
    const int64_t own_bytes = (int64_t)(sizeof(fv_learner) / FV_LINE_BYTES + 1) * FV_LINE_BYTES;
    const int64_t n_floats = (FV_EXAMPLES_A_BATCH + 2) * job->stride + 6 * n_active +
                             (FV_EXAMPLES_A_BATCH + 1 + screens * job->width) * n_labels;
    void *const memory = calloc((size_t)(own_bytes + 2 * FV_LINE_BYTES + 4 * n_floats), 1);
    if (!memory) return NULL;
    fv_learner *const learner = fv_next_line(memory);
    *learner = (fv_learner){.job = job, .screen_age = job->screen_life, .memory = memory};
    learner->hidden = (float *)((char *)learner + own_bytes);
    learner->change = learner->hidden + FV_EXAMPLES_A_BATCH * job->stride;
    learner->zeros = learner->change + job->stride;
    learner->scores = learner->zeros + job->stride;
    learner->weights = learner->scores + n_active;
    learner->active = (void **)(learner->weights + n_active);
    learner->taken = (uint32_t *)(learner->active + n_active);
    learner->groups = (fv_label_group *)(learner->taken + n_active);
    learner->screened = (float *)(learner->taken + 2 * n_active);
    learner->chances = learner->screened + FV_EXAMPLES_A_BATCH * n_labels;
    learner->screen = learner->chances + n_labels;
    return learner;
}

void fv_free_learner(fv_learner *learner) {
    if (!learner) return;
    free(learner->rows.memory);
    free(learner->hashes.memory);
    free(learner->memory);
}

static void *room_for(fv_buffer *buffer, int64_t count, size_t size) {
    const int64_t n_bytes = (count + 1) * (int64_t)size;
    if (n_bytes > buffer->n_bytes) {
        void *const grown = realloc(buffer->memory, (size_t)(n_bytes + n_bytes / 2));
        if (!grown) return NULL;
        *buffer = (fv_buffer){grown, n_bytes + n_bytes / 2};
    }
    return buffer->memory;
}

FV_INLINE uint32_t id_at(const fv_texts *texts, int64_t at, int64_t end) {
    return at < end ? texts->ids[at] : texts->end;
}

uint32_t *fv_text_buckets(const fv_texts *texts, int64_t text, fv_buffer *room, int64_t *count) {
    const int64_t begin = texts->offsets[text], end = texts->offsets[text + 1];
    uint32_t *const hashes = room_for(room, (end - begin + 1) * texts->dictionary->word_ngrams, 4);
    if (!hashes) return NULL;
    int64_t n_hashes = 0, n_buckets = 0;
    for (int64_t at = begin; at <= end; at++) {
        const uint32_t id = id_at(texts, at, end);
        hashes[n_hashes] = texts->hashes[id];
        n_hashes += !texts->is_label[id];
    }
    uint32_t *const buckets = hashes + n_hashes;
    for (int64_t at = 0; at < n_hashes; at++) {
        n_buckets +=
            fv_run_buckets(texts->dictionary, hashes + at, n_hashes - at, buckets + n_buckets);
    }
    *count = n_buckets;
    return buckets;
}

void fv_fetch_texts(const fv_texts *texts, const int64_t *numbers, int count) {
    const int64_t *const offsets = texts->offsets, *const starts = texts->rows.starts;
    /* Each pass needs what the one before it has asked for. */
    for (int k = 0; k < count; k++) FV_PREFETCH(texts->ids + offsets[numbers[k]]);
    for (int k = 0; k < count; k++) {
        for (int64_t at = offsets[numbers[k]]; at < offsets[numbers[k] + 1]; at++) {
            FV_PREFETCH(starts + texts->ids[at]);
            if (texts->dictionary->word_ngrams > 1) FV_PREFETCH(texts->hashes + texts->ids[at]);
        }
    }
    for (int k = 0; k < count; k++) {
        for (int64_t at = offsets[numbers[k]]; at < offsets[numbers[k] + 1]; at++) {
            FV_PREFETCH(texts->rows.rows + starts[texts->ids[at]]);
            FV_PREFETCH(texts->rows.rows + starts[texts->ids[at] + 1]);
        }
    }
}

int64_t fv_list_inputs(fv_learner *learner, int64_t text, int64_t first) {
    const fv_texts *const texts = &learner->job->texts;
    const int64_t begin = texts->offsets[text], end = texts->offsets[text + 1];
    const int64_t *const starts = texts->rows.starts, stride = learner->job->stride;
    uint32_t *runs = NULL;
    int64_t n_runs = 0, count = 0;
    for (int64_t at = begin; at <= end; at++) {
        const uint32_t id = id_at(texts, at, end);
        count += starts[id + 1] - starts[id];
    }
    if (texts->dictionary->word_ngrams > 1) {
        if (!(runs = fv_text_buckets(texts, text, &learner->hashes, &n_runs))) return -1;
        n_runs = fv_rows_of_buckets(texts->dictionary, runs, n_runs);
    }
    void **listed = room_for(&learner->rows, first + count + n_runs, sizeof *listed);
    if (!listed) return -1;
    listed += first;
    float *const inputs = learner->job->inputs;
    for (int64_t at = begin; at <= end; at++) {
        const uint32_t id = id_at(texts, at, end);
        for (int64_t k = starts[id], last = starts[id + 1]; k < last; k++) {
            *listed++ = inputs + texts->rows.rows[k] * stride;
        }
    }
    for (int64_t k = 0; k < n_runs; k++) *listed++ = inputs + runs[k] * stride;
    return count + n_runs;
}
