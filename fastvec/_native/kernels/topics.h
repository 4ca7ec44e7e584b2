/* LDA. With its own counts taken away, a token of word w in document d gets topic k in proportion
 * to
 *
 *     (n_dk + alpha_k) / (n_k + V beta)  *  (n_wk + beta)
 *
 * The first factor changes in two topics from one token to the next, so it is kept. All the
 * products are then taken, a cache line at a time: for hundreds of topics, that beats sparse
 * bookkeeping. */
#include <math.h>
#include <string.h>

#include "../cache_lines.h"
#include "../count/sparse.h"
#include "../count/topics.h"
#include "../random.h"
#include "../simd.h"

enum { LINE_VECTORS = FV_LINE_FLOATS / VEC_WIDTH, TOKENS_AHEAD = 3, MAX_FOLDING_STEPS = 200 };

/* Which of four weights, laid end to end, holds `place`. That becomes a place within the weight. */
FV_INLINE int pick_of_four(const float weights[4], float *place) {
    const float two = weights[0] + weights[1];
    const float starts[4] = {0.0f, weights[0], two, two + weights[2]};
    const int picked = (starts[1] <= *place) + (starts[2] <= *place) + (starts[3] <= *place);
    *place -= starts[picked];
    return picked;
}

/* The products are summed down sixteen lanes, whatever the instruction set. A draw picks a lane,
 * and then a line by that lane's running sums. Sets `total` to the sum of all the products. */
FV_INLINE int draw_topic(const float *factors, const int32_t *counts, float prior, int64_t stride,
                         float uniform, float *running, float *total) {
    vec sums[LINE_VECTORS];
    FV_UNROLL for (int k = 0; k < LINE_VECTORS; k++) sums[k] = vec_zero();
    for (int64_t line = 0; line < stride; line += FV_LINE_FLOATS) {
        FV_UNROLL for (int k = 0; k < LINE_VECTORS; k++) {
            const int64_t at = line + k * VEC_WIDTH;
            const vec smoothed = vec_add(vec_load_counts(counts + at), vec_fill(prior));
            sums[k] = vec_fma(vec_load(factors + at), smoothed, sums[k]);
            vec_store(running + at, sums[k]);
        }
    }
    const float *const lanes = running + stride - FV_LINE_FLOATS;
    float quads[4];
    FV_UNROLL for (int k = 0; k < 4; k++) {
        quads[k] = (lanes[4 * k] + lanes[4 * k + 1]) + (lanes[4 * k + 2] + lanes[4 * k + 3]);
    }
    *total = (quads[0] + quads[1]) + (quads[2] + quads[3]);
    float place = uniform * *total;
    const int quad = pick_of_four(quads, &place);
    const int lane = 4 * quad + pick_of_four(lanes + 4 * quad, &place);
    int n_lines = 0;
    for (const float *sum = running + lane; sum < lanes; sum += FV_LINE_FLOATS) {
        n_lines += *sum <= place;
    }
    return n_lines * FV_LINE_FLOATS + lane;
}

typedef struct {
    int32_t *word_counts, *document_counts;
    int64_t *totals;
    const float *document_prior;
    float *inverse_totals, *factors;
    float word_prior_sum;
} topic_counts;

FV_INLINE void count_token(const topic_counts *counts, int topic, int change) {
    counts->word_counts[topic] += change;
    const float in_document = (float)(counts->document_counts[topic] += change);
    const float inverse =
        1.0f / ((float)(counts->totals[topic] += change) + counts->word_prior_sum);
    counts->inverse_totals[topic] = inverse;
    counts->factors[topic] = (in_document + counts->document_prior[topic]) * inverse;
}

FV_INLINE int64_t first_at_least(const uint32_t *words, int64_t begin, int64_t end, uint32_t word) {
    int64_t n_below = 0;
    for (int64_t at = begin; at < end; at++) n_below += words[at] < word;
    return begin + n_below;
}

/* Returns the sum over tokens of -log P(its word | every other token and its topic). */
static double sample_topics(const fv_topic_model *shared, const fv_topic_block *block) {
    const fv_topic_model model = *shared;
    const int64_t stride = model.stride;
    float *const running = block->scratch;
    topic_counts counts = {
        .totals = block->totals,
        .document_prior = block->document_prior,
        .inverse_totals = running + stride,
        .factors = running + 2 * stride,
        .word_prior_sum = model.word_prior_sum,
    };
    double prior_sum = 0.0, log_likelihood = 0.0, likelihood = 1.0;
    for (int64_t topic = 0; topic < stride; topic++) {
        counts.inverse_totals[topic] = 1.0f / ((float)counts.totals[topic] + model.word_prior_sum);
        prior_sum += counts.document_prior[topic];
    }

    for (int64_t document = block->first_document; document < block->end_document; document++) {
        const int64_t opens = model.offsets[document], closes = model.offsets[document + 1];
        const int64_t begin = first_at_least(model.words, opens, closes, block->first_word);
        const int64_t end = first_at_least(model.words, begin, closes, block->end_word);
        if (begin == end) continue;
        const double share = 1.0 / ((double)(closes - opens - 1) + prior_sum);
        counts.document_counts = model.document_counts + document * stride;
        for (int64_t at = 0; at < stride; at += VEC_WIDTH) {
            const vec smoothed = vec_add(vec_load_counts(counts.document_counts + at),
                                         vec_load(counts.document_prior + at));
            vec_store(counts.factors + at, vec_mul(smoothed, vec_load(counts.inverse_totals + at)));
        }
        for (int64_t at = begin; at < end; at++) {
            const int32_t *upcoming =
                model.word_counts + model.words[FV_MIN(at + TOKENS_AHEAD, end - 1)] * stride;
            for (int64_t line = 0; line < stride; line += FV_LINE_FLOATS) {
                FV_PREFETCH_FOR_WRITE(upcoming + line);
            }
            const float uniform = (float)(fv_hash(block->key, (uint64_t)at) >> 40) * 0x1p-24f;
            counts.word_counts = model.word_counts + model.words[at] * stride;
            count_token(&counts, model.topics[at], -1);
            float total;
            const int drawn = draw_topic(counts.factors, counts.word_counts, model.word_prior,
                                         stride, uniform, running, &total);
            if (drawn < model.n_topics) model.topics[at] = (uint16_t)drawn; /* else by rounding */
            count_token(&counts, model.topics[at], 1);
            if ((likelihood *= total * share) < 1e-250) { /* one logarithm serves many tokens */
                log_likelihood += log(likelihood);
                likelihood = 1.0;
            }
        }
    }
    return -log_likelihood - log(likelihood);
}

/* Gives each new document its expected tokens by topic, plus the prior: the fixed point of
 *
 *     m_k = alpha_k + sum_w n_w phi_wk m_k / (phi_w . m)
 *
 * `word_rows` is phi, `sums` is one row of scratch, and all are padded with zeros. */
static void fold_in_topics(const fv_sparse *documents, const float *word_rows, const float *prior,
                           int64_t stride, float *sums, float *mixtures) {
    for (int64_t document = 0; document < documents->n_rows; document++) {
        float *const mixture = mixtures + document * stride;
        memcpy(mixture, prior, (size_t)stride * sizeof(float));
        for (int step = 0; step < MAX_FOLDING_STEPS; step++) {
            memset(sums, 0, (size_t)stride * sizeof(float));
            for (int64_t at = documents->starts[document]; at < documents->starts[document + 1];
                 at++) {
                const float *const row = word_rows + documents->columns[at] * stride;
                vec dot = vec_zero();
                for (int64_t k = 0; k < stride; k += VEC_WIDTH) {
                    dot = vec_fma(vec_load(row + k), vec_load(mixture + k), dot);
                }
                const vec weight = vec_fill(documents->values[at] / vec_total(dot));
                for (int64_t k = 0; k < stride; k += VEC_WIDTH) {
                    vec_store(sums + k, vec_fma(weight, vec_load(row + k), vec_load(sums + k)));
                }
            }
            vec moved = vec_zero(), size = vec_zero();
            for (int64_t k = 0; k < stride; k += VEC_WIDTH) {
                const vec old = vec_load(mixture + k);
                const vec next = vec_fma(old, vec_load(sums + k), vec_load(prior + k));
                moved = vec_add(moved, vec_abs(vec_sub(next, old)));
                size = vec_add(size, next);
                vec_store(mixture + k, next);
            }
            if (vec_total(moved) < 1e-3f * vec_total(size)) break;
        }
    }
}
