/* AdaGrad on GloVe's loss, f(X) (w . c + b + b' - log X)^2 / 2, with Stanford's conventions: the
 * rate scales a vector's gradient before it is squared and summed, and biases have rate 1. */
#include <math.h>

#include "../simd.h"
#include "../train/glove.h"

#define GRADIENT_LIMIT 100.0f

FV_INLINE float dot(const float *a, const float *b, int64_t stride) {
    enum { CHAINS = FV_LINE_FLOATS / VEC_WIDTH };
    vec sums[VEC_WIDTH];
    FV_UNROLL for (int k = 0; k < VEC_WIDTH; k++) sums[k] = vec_zero();
    for (int64_t column = 0; column < stride; column += FV_LINE_FLOATS) {
        FV_UNROLL for (int k = 0; k < CHAINS; k++) {
            const int64_t at = column + k * VEC_WIDTH;
            sums[k] = vec_fma(vec_load(a + at), vec_load(b + at), sums[k]);
        }
    }
    FV_UNROLL for (int k = 1; k < CHAINS; k++) {
        sums[0] = vec_add(sums[0], sums[k]);
        sums[k] = vec_zero();
    }
    float lanes[VEC_WIDTH];
    vec_store(lanes, vec_sums(sums));
    return lanes[0];
}

FV_INLINE void descend(float *values, float *squares, vec value, vec step) {
    const vec sum = vec_load(squares);
    vec_store(values, vec_fma(step, vec_inverse_sqrt(sum), value));
    vec_store(squares, vec_fma(step, step, sum));
}

FV_INLINE void descend_bias(float *bias, float gradient) {
    bias[0] -= gradient / sqrtf(bias[1]);
    bias[1] += gradient * gradient;
}

/* `records` is followed by FV_RECORDS_AHEAD more, which are only fetched. Returns the loss. */
static float train_glove_records(const fv_glove_job *shared, const fv_glove_record *records,
                                 int count) {
    const fv_glove_job job = *shared;
    const int64_t stride = job.stride;
    float loss = 0.0f;
    for (const fv_glove_record *record = records; record < records + count; record++) {
        float *word = job.words.rows + 2 * stride * record->word;
        float *context = job.contexts.rows + 2 * stride * record->context;
        float *word_bias = job.words.biases + 2 * (int64_t)record->word;
        float *context_bias = job.contexts.biases + 2 * (int64_t)record->context;
        const fv_glove_record *upcoming = record + FV_RECORDS_AHEAD;
        const float *next_context = job.contexts.rows + 2 * stride * upcoming->context;
        FV_PREFETCH_FOR_WRITE(job.contexts.biases + 2 * (int64_t)upcoming->context);
        /* A word's row is new to the cache only in the first round of a batch. */
        for (int64_t column = 0; upcoming - records < FV_BATCH_CELLS && column < 2 * stride;
             column += FV_LINE_FLOATS) {
            FV_PREFETCH_FOR_WRITE(job.words.rows + 2 * stride * upcoming->word + column);
        }

        const float error =
            dot(word, context, stride) + *word_bias + *context_bias - record->log_count;
        const float slope = record->weight * error;
        loss += 0.5f * slope * error;
        const float clipped = FV_MAX(FV_MIN(slope, GRADIENT_LIMIT), -GRADIENT_LIMIT);
        const vec scale = vec_fill(-job.rate * clipped);
        for (int64_t column = 0; column < job.width; column += VEC_WIDTH) {
            FV_PREFETCH_FOR_WRITE(next_context + 2 * column);
            if (2 * VEC_WIDTH > FV_LINE_FLOATS)
                FV_PREFETCH_FOR_WRITE(next_context + 2 * column + FV_LINE_FLOATS);
            const vec w = vec_load(word + column), c = vec_load(context + column);
            descend(word + column, word + stride + column, w, vec_mul(scale, c));
            descend(context + column, context + stride + column, c, vec_mul(scale, w));
        }
        FV_PREFETCH_FOR_WRITE(next_context + 2 * stride - 1);
        descend_bias(word_bias, clipped);
        descend_bias(context_bias, clipped);
    }
    return loss;
}
