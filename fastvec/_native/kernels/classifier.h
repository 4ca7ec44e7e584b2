/* Training a classifier: plain SGD, a text at a time, on rows that all the threads share.
 *
 * The hidden vector is the mean of the text's input rows. The loss picks some output rows, the
 * right ones first. Each of those moves along the hidden vector, and the input rows share equally
 * in the hidden vector's gradient.
 *
 * Most texts are soon learned. So one whose gradient was tiny is next visited only by chance, and a
 * step that is tiny is taken only by chance. Either then counts for that much more, so the
 * gradient is right on average. */
#include "screen.h"
#include "sums.h"

/* A longer text's rows each move so little that a few steps leave its hidden vector as it was. */
enum { SHORT_TEXT_ROWS = 64 };
enum { DRAW_OF_LABEL, DRAW_OF_SCREEN, DRAW_OF_STEP, DRAW_OF_VISIT, FIRST_NOISE_DRAW };

typedef struct {
    int64_t first_row, n_rows; /* among the batch's */
    const uint32_t *labels;
    int64_t n_labels;
    uint8_t *rest;
    uint64_t key;
    float rate;
} example;

/* In (0, 1]. */
FV_INLINE float draw_share(uint64_t key, uint64_t draw) {
    return (float)((fv_hash(key, draw) >> 40) + 1) / (1 << 24);
}

FV_INLINE void compose_text(const fv_learner *learner, const example *text, float *hidden) {
    const int64_t stride = learner->job->stride;
    const vec share = vec_fill(1.0f / (float)text->n_rows);
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) vec_store(hidden + at, vec_zero());
    add_rows((void **)learner->rows.memory + text->first_row, text->n_rows, stride, hidden);
    for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
        vec_store(hidden + at, vec_mul(vec_load(hidden + at), share));
    }
}

/* Sets the active rows, and returns their number. A weight says how many times a row counts, and is
 * negative where the answer is yes. */
FV_INLINE int64_t choose_outputs(fv_learner *learner, const example *text, float *screened) {
    const fv_classifier_job *const job = learner->job;
    const uint32_t *labels = text->labels;
    int64_t n_right = text->n_labels, count = 0;
    if (job->loss != FV_ONE_VS_ALL) {
        labels += fv_below(fv_hash(text->key, DRAW_OF_LABEL), (uint32_t)n_right);
        n_right = 1;
    }
    if (job->loss == FV_HIERARCHICAL) {
        for (int64_t at = job->paths.starts[*labels]; at < job->paths.starts[*labels + 1]; at++) {
            const uint32_t link = job->paths.rows[at];
            learner->active[count] = job->outputs + (job->n_labels - 2 - link / 2) * job->stride;
            learner->weights[count++] = link % 2 ? -1.0f : 1.0f;
        }
        return count;
    }
    for (; count < n_right; count++) {
        learner->active[count] = job->outputs + labels[count] * job->stride;
        learner->weights[count] = -1.0f;
    }
    if (job->loss == FV_NEGATIVE) {
        for (uint64_t draw = FIRST_NOISE_DRAW; count <= job->negative; draw++) {
            const uint32_t label =
                fv_draw_alias(job->noise, job->n_labels, fv_hash(text->key, draw));
            learner->active[count] = job->outputs + label * job->stride;
            learner->weights[count] = 1.0f;
            count += label != *labels;
        }
        return count;
    }
    if (job->least_probability > 0.0f) {
        set_chances(job, screened, learner->chances);
    } else {
        for (uint32_t label = 0; label < job->n_labels; label++) learner->chances[label] = 1.0f;
    }
    for (int64_t k = 0; k < n_right; k++) learner->chances[labels[k]] = 0.0f;
    return take_labels(learner, fv_hash(text->key, DRAW_OF_SCREEN), count);
}

/* Both replace the scores with the loss's gradient, and return the loss. */

FV_INLINE float weighted_softmax_loss(float *scores, const float *weights, int64_t count) {
    for (int64_t k = 1; k < count; k++) scores[k] += weights[k] > 1.0f ? logf(weights[k]) : 0.0f;
    return softmax_loss(scores, count, 0);
}

FV_INLINE float weighted_logistic_loss(float *scores, const float *weights, int64_t count) {
    float loss = 0.0f;
    for (int64_t k = 0; k < count; k++) {
        const float error = weights[k] < 0.0f ? -scores[k] : scores[k], tail = expf(-fabsf(error));
        const float slope = (error > 0.0f ? 1.0f : tail) / (1.0f + tail);
        loss += fabsf(weights[k]) * (FV_MAX(0.0f, error) + logf(1.0f + tail));
        /* Only a label that has grown likely since it was screened can pass the limit. */
        scores[k] = FV_MIN(weights[k] * slope, 1.0f);
    }
    return loss;
}

FV_INLINE void step_band(const fv_learner *learner, int64_t count, const float *hidden, float rate,
                         float share, int64_t column, const int n) {
    vec change[BAND];
    FV_UNROLL for (int k = 0; k < n; k++) change[k] = vec_zero();
    for (int64_t i = 0; i < count; i++) {
        float *const row = (float *)learner->active[i] + column;
        const vec step = vec_fill(-rate * learner->scores[i]);
        FV_UNROLL for (int k = 0; k < n; k++) {
            const vec old = vec_load_once(row + k * VEC_WIDTH);
            change[k] = vec_fma(step, old, change[k]);
            vec_store(row + k * VEC_WIDTH,
                      vec_fma(step, vec_load(hidden + column + k * VEC_WIDTH), old));
        }
    }
    FV_UNROLL for (int k = 0; k < n; k++) {
        vec_store(learner->change + column + k * VEC_WIDTH, vec_mul(change[k], vec_fill(share)));
    }
}

FV_NOINLINE void train_example(fv_learner *learner, const example *text, const float *hidden,
                               float *screened) {
    const fv_classifier_job *const job = learner->job;
    const int64_t count = choose_outputs(learner, text, screened);
    float *const scores = learner->scores;
    dot_rows(learner->active, count, job->stride, hidden, scores);
    const int is_softmax = job->loss == FV_SOFTMAX;
    const float loss = is_softmax ? weighted_softmax_loss(scores, learner->weights, count)
                                  : weighted_logistic_loss(scores, learner->weights, count);
    const float weight = *text->rest;
    learner->totals.loss += weight * loss;
    learner->totals.decisions += is_softmax ? 1 : count;

    float size = 0.0f;
    for (int64_t k = 0; k < count; k++) size = FV_MAX(size, fabsf(scores[k]));
    const int is_tiny = size * (float)job->longest_rest < job->least_gradient;
    *text->rest = (uint8_t)(is_tiny ? job->longest_rest : 1);
    /* A text that has gone wrong while it rested takes no larger step than any other can. */
    const float scale = weight * size > 1.0f ? 1.0f / size : weight;
    float rate = text->rate * scale;
    size *= scale;
    if (size < job->least_gradient) {
        if (size < job->least_gradient * draw_share(text->key, DRAW_OF_STEP)) return;
        rate *= job->least_gradient / size;
    }
    FOR_EACH_BAND(job->stride, step_band, learner, count, hidden, rate, 1.0f / (float)text->n_rows)
    spread_change((void **)learner->rows.memory + text->first_row, text->n_rows, job->stride,
                  learner->change, learner->zeros);
}

/* Fills a batch with the next texts that are to be visited, from place `*next` of the epoch's order
 * on. Returns their number, or -1 if out of memory. */
FV_INLINE int list_batch(fv_learner *learner, int64_t epoch, int64_t *next, int64_t end,
                         example *batch) {
    const fv_classifier_job *const job = learner->job;
    const uint64_t key = fv_hash(job->seed, (uint64_t)epoch), n_all = (uint64_t)job->texts.count;
    int64_t texts[FV_EXAMPLES_A_BATCH], n_listed = 0;
    int n_texts = 0, count = 0;
    for (; n_texts < FV_EXAMPLES_A_BATCH && *next < end; ++*next) {
        const uint64_t text = fv_shuffled(fv_hash(key, n_all), (uint64_t)*next, n_all),
                       own_key = fv_hash(key, text);
        const int64_t *const span = job->labels.starts + text;
        learner->totals.predictions += span[1] > span[0];
        if (span[1] == span[0] || fv_below(fv_hash(own_key, DRAW_OF_VISIT), job->rests[text]))
            continue;
        const double done = ((double)epoch + (double)*next / (double)n_all) / (double)job->epochs;
        batch[n_texts] = (example){0,
                                   0,
                                   job->labels.rows + span[0],
                                   span[1] - span[0],
                                   job->rests + text,
                                   own_key,
                                   (float)(job->alpha * (1 - done))};
        texts[n_texts++] = (int64_t)text;
    }
    fv_fetch_texts(&job->texts, texts, n_texts);
    for (int k = 0; k < n_texts; k++) {
        batch[k].first_row = n_listed;
        if ((batch[k].n_rows = fv_list_inputs(learner, texts[k], n_listed)) < 0) return -1;
        n_listed += batch[k].n_rows;
        if (batch[k].n_rows) batch[count++] = batch[k];
    }
    return count;
}

/* Trains the texts at places [begin, end) of an epoch's order. Returns -1 if out of memory. */
static int train_examples(fv_learner *learner, int64_t epoch, int64_t begin, int64_t end) {
    const fv_classifier_job *const job = learner->job;
    const int screens = job->least_probability > 0.0f;
    while (begin < end) {
        example batch[FV_EXAMPLES_A_BATCH];
        const int count = list_batch(learner, epoch, &begin, end, batch);
        if (count < 0) return -1;
        for (int k = 0; screens && k < count; k++) {
            compose_text(learner, batch + k, learner->hidden + k * job->stride);
        }
        if (screens && count) screen_batch(learner, count);
        for (int k = 0; k < count; k++) {
            float *const hidden = learner->hidden + k * job->stride;
            if (!screens || batch[k].n_rows < SHORT_TEXT_ROWS)
                compose_text(learner, batch + k, hidden);
            train_example(learner, batch + k, hidden,
                          learner->screened + k * fv_padded_labels(job));
        }
    }
    return 0;
}
