/* AdaGrad on GloVe's loss, f(X) (w . c + b + b' - log X)^2 / 2, with Stanford's conventions: the
 * rate scales a vector's gradient before it is squared and summed, and biases have rate 1.
 *
 * A vector has one sum, of the mean of its squared gradients, and not one for each number. That
 * halves the memory that a record touches. Records are taken in rounds, whose products are all
 * found first, so that none waits for the one before. */
#include <math.h>

#include "../cells.h"
#include "../train/glove.h"

#define GRADIENT_LIMIT 100.0f

enum { WORD_BY_CONTEXT, WORD_BY_WORD, CONTEXT_BY_CONTEXT, N_PRODUCTS };

FV_INLINE cell *row_of(const fv_glove_job *job, const fv_glove_side *side, int32_t word) {
    return (cell *)side->rows + job->stride * word;
}

FV_INLINE void multiply_round(const fv_glove_job *job, const fv_glove_record *records, int count,
                              float found[N_PRODUCTS][FV_BATCH_CELLS]) {
    vec sums[N_PRODUCTS][FV_BATCH_CELLS];
    for (int k = 0; k < FV_BATCH_CELLS; k++) {
        const fv_glove_record *record = records + FV_MIN(k, count - 1);
        const cell *word = row_of(job, &job->words, record->word);
        const cell *context = row_of(job, &job->contexts, record->context);
        products across = products_zero(), of_word = across, of_context = across;
        for (int64_t column = 0; column < job->vector_size; column += CELLS_WIDTH) {
            const cells w = cells_load_once(word + column), c = cells_load_once(context + column);
            across = products_add(across, w, c);
            of_word = products_add(of_word, w, w);
            of_context = products_add(of_context, c, c);
        }
        sums[WORD_BY_CONTEXT][k] = products_as_vec(across);
        sums[WORD_BY_WORD][k] = products_as_vec(of_word);
        sums[CONTEXT_BY_CONTEXT][k] = products_as_vec(of_context);
    }
    const vec unit = vec_fill(cell_unit(2 * job->fraction_bits));
    for (int which = 0; which < N_PRODUCTS; which++) {
        for (int k = 0; k < FV_BATCH_CELLS; k += VEC_WIDTH) {
            vec_store(found[which] + k, vec_mul(vec_sums(sums[which] + k), unit));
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

FV_INLINE void move_rows(const fv_glove_job *job, fv_glove_record record, fv_glove_record upcoming,
                         float to_word, float to_context, cells dither) {
    const int bits = extra_bits_for(FV_MAX(fabsf(to_word), fabsf(to_context)));
    const float scale = (float)(1 << bits) * FACTOR_ONE;
    const cells of_context = cells_number(to_word * scale),
                of_word = cells_number(to_context * scale);
    const cells start = step_start(dither, bits);
    cell *const word = row_of(job, &job->words, record.word);
    cell *const context = row_of(job, &job->contexts, record.context);
    const cell *next_word = row_of(job, &job->words, upcoming.word);
    const cell *next_context = row_of(job, &job->contexts, upcoming.context);
    for (int64_t column = 0; column < job->vector_size; column += CELLS_WIDTH) {
        if (column % LINE_CELLS == 0) {
            FV_PREFETCH_FOR_WRITE(next_word + column);
            FV_PREFETCH_FOR_WRITE(next_context + column);
        }
        const cells w = cells_load_once(word + column), c = cells_load_once(context + column);
        cells_store(word + column, take_one_step(w, of_context, c, start, bits));
        cells_store(context + column, take_one_step(c, of_word, w, start, bits));
    }
}

FV_INLINE float train_round(const fv_glove_job *job, const fv_glove_record *records, int count,
                            cells *dither) {
    float found[N_PRODUCTS][FV_BATCH_CELLS], loss = 0.0f;
    const float a_number = 1.0f / (float)job->vector_size;
    multiply_round(job, records, count, found);
    for (int k = 0; k < count; k++) {
        const fv_glove_record record = records[k], upcoming = records[k + FV_BATCH_CELLS];
        fv_glove_scalars *of_word = job->words.scalars + record.word;
        fv_glove_scalars *of_context = job->contexts.scalars + record.context;
        FV_PREFETCH_FOR_WRITE(job->words.scalars + upcoming.word);
        FV_PREFETCH_FOR_WRITE(job->contexts.scalars + upcoming.context);
        const float error =
            found[WORD_BY_CONTEXT][k] + of_word->bias + of_context->bias - record.log_count;
        loss += 0.5f * record.weight * error * error;
        const float slope = FV_MAX(FV_MIN(record.weight * error, GRADIENT_LIMIT), -GRADIENT_LIMIT);
        const float to_word =
            descend(of_word, slope, job->alpha, found[CONTEXT_BY_CONTEXT][k] * a_number);
        const float to_context =
            descend(of_context, slope, job->alpha, found[WORD_BY_WORD][k] * a_number);
        move_rows(job, record, upcoming, to_word, to_context, *dither = next_dither(*dither));
    }
    return loss;
}

/* `records` is followed by a round more, which is only fetched. Returns the loss. */
static float train_glove_records(const fv_glove_job *shared, const fv_glove_record *records,
                                 int count, uint64_t key) {
    const fv_glove_job job = *shared;
    cells dither = first_dither(key);
    float loss = 0.0f;
    for (int first = 0; first < count; first += FV_BATCH_CELLS) {
        loss += train_round(&job, records + first, FV_MIN(count - first, FV_BATCH_CELLS), &dither);
    }
    return loss;
}
