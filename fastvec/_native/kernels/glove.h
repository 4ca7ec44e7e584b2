/* AdaGrad on GloVe's loss, f(X) (w . c + b + b' - log X)^2 / 2, with Stanford's conventions: the
 * rate scales a vector's gradient before it is squared and summed, and biases have rate 1.
 *
 * A vector has one sum, of the mean of its squared gradients, and not one for each number. That
 * halves the memory that a record touches. Records are taken in rounds, whose products are all
 * found first, so that none waits for the one before. */
#include <math.h>

#include "../simd.h"
#include "../train/glove.h"

#define GRADIENT_LIMIT 100.0f

enum { WORD_BY_CONTEXT, WORD_BY_WORD, CONTEXT_BY_CONTEXT, N_PRODUCTS };

FV_INLINE void multiply_round(const fv_glove_job *job, const fv_glove_record *records, int count,
                              float products[N_PRODUCTS][FV_BATCH_CELLS]) {
    vec sums[N_PRODUCTS][FV_BATCH_CELLS];
    for (int k = 0; k < FV_BATCH_CELLS; k++) {
        const fv_glove_record *record = records + FV_MIN(k, count - 1);
        const float *word = job->words.rows + job->stride * record->word;
        const float *context = job->contexts.rows + job->stride * record->context;
        vec across = vec_zero(), of_word = vec_zero(), of_context = vec_zero();
        for (int64_t column = 0; column < job->vector_size; column += VEC_WIDTH) {
            const vec w = vec_load_once(word + column), c = vec_load_once(context + column);
            across = vec_fma(w, c, across);
            of_word = vec_fma(w, w, of_word);
            of_context = vec_fma(c, c, of_context);
        }
        sums[WORD_BY_CONTEXT][k] = across;
        sums[WORD_BY_WORD][k] = of_word;
        sums[CONTEXT_BY_CONTEXT][k] = of_context;
    }
    for (int which = 0; which < N_PRODUCTS; which++) {
        for (int k = 0; k < FV_BATCH_CELLS; k += VEC_WIDTH) {
            vec_store(products[which] + k, vec_sums(sums[which] + k));
        }
    }
}

/* Moves a word's bias, and returns how much of the other side's vector to add to its own. */
FV_INLINE float descend(fv_glove_scalars *own, float slope, float rate, float others_mean_square) {
    const float step = -rate * slope, share = step / sqrtf(own->vector_squares);
    own->vector_squares += step * step * others_mean_square;
    own->bias -= slope / sqrtf(own->bias_squares);
    own->bias_squares += slope * slope;
    return share;
}

FV_INLINE float train_round(const fv_glove_job *job, const fv_glove_record *records, int count) {
    float products[N_PRODUCTS][FV_BATCH_CELLS], loss = 0.0f;
    const float a_number = 1.0f / (float)job->vector_size;
    multiply_round(job, records, count, products);
    for (int k = 0; k < count; k++) {
        const fv_glove_record record = records[k], upcoming = records[k + FV_BATCH_CELLS];
        fv_glove_scalars *of_word = job->words.scalars + record.word;
        fv_glove_scalars *of_context = job->contexts.scalars + record.context;
        FV_PREFETCH_FOR_WRITE(job->words.scalars + upcoming.word);
        FV_PREFETCH_FOR_WRITE(job->contexts.scalars + upcoming.context);
        const float error =
            products[WORD_BY_CONTEXT][k] + of_word->bias + of_context->bias - record.log_count;
        loss += 0.5f * record.weight * error * error;
        const float slope = FV_MAX(FV_MIN(record.weight * error, GRADIENT_LIMIT), -GRADIENT_LIMIT);
        const vec to_word = vec_fill(
            descend(of_word, slope, job->alpha, products[CONTEXT_BY_CONTEXT][k] * a_number));
        const vec to_context =
            vec_fill(descend(of_context, slope, job->alpha, products[WORD_BY_WORD][k] * a_number));

        float *word = job->words.rows + job->stride * record.word;
        float *context = job->contexts.rows + job->stride * record.context;
        const float *next_word = job->words.rows + job->stride * upcoming.word;
        const float *next_context = job->contexts.rows + job->stride * upcoming.context;
        for (int64_t column = 0; column < job->vector_size; column += VEC_WIDTH) {
            if (column % FV_LINE_FLOATS == 0) {
                FV_PREFETCH_FOR_WRITE(next_word + column);
                FV_PREFETCH_FOR_WRITE(next_context + column);
            }
            const vec w = vec_load_once(word + column), c = vec_load_once(context + column);
            vec_store(word + column, vec_fma(to_word, c, w));
            vec_store(context + column, vec_fma(to_context, w, c));
        }
    }
    return loss;
}

/* `records` is followed by a round more, which is only fetched. Returns the loss. */
static float train_glove_records(const fv_glove_job *shared, const fv_glove_record *records,
                                 int count) {
    const fv_glove_job job = *shared;
    float loss = 0.0f;
    for (int first = 0; first < count; first += FV_BATCH_CELLS) {
        loss += train_round(&job, records + first, FV_MIN(count - first, FV_BATCH_CELLS));
    }
    return loss;
}
