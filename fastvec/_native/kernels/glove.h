/* AdaGrad on GloVe's loss, f(X) (w . c + b + b' - log X)^2 / 2, with Stanford's conventions: the
 * rate scales a vector's gradient before it is squared and summed, and biases have rate 1.
 *
 * A vector has one sum, of the mean of its squared gradients, and not one for each number. That
 * halves the memory that a record touches, and scores no lower. Records are taken in rounds, whose
 * products are all found first, so that none waits for the one before. The next round's contexts
 * are fetched all through this one: every other line amid the products, and the rest amid the
 * steps. */
#include <math.h>

#include "../cells.h"
#include "../train/glove.h"

#define GRADIENT_LIMIT 100.0f

enum { WORD_BY_CONTEXT, WORD_BY_WORD, CONTEXT_BY_CONTEXT, N_PRODUCTS };

FV_INLINE cell *row_of(const fv_glove_job *job, const fv_glove_side *side, int32_t word) {
    return (cell *)side->rows + job->stride * word;
}

FV_INLINE void multiply_round(const fv_glove_job *job, const fv_glove_record *records, int count,
                              float found[N_PRODUCTS][FV_BATCH_SEGMENTS]) {
    vec sums[N_PRODUCTS][FV_BATCH_SEGMENTS];
    for (int k = 0; k < FV_BATCH_SEGMENTS; k++) {
        const fv_glove_record *record = records + FV_MIN(k, count - 1);
        const cell *word = row_of(job, &job->words, record->word);
        const cell *context = row_of(job, &job->contexts, record->context);
        const cell *upcoming = row_of(job, &job->contexts, records[k + FV_BATCH_SEGMENTS].context);
        products across = products_zero(), of_word = across, of_context = across;
        for (int64_t column = 0; column < job->vector_size; column += CELLS_WIDTH) {
            const cells w = cells_load_once(word + column), c = cells_load_once(context + column);
            if (column % (2 * LINE_CELLS) == 0) FV_PREFETCH_FOR_WRITE(upcoming + column);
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
        for (int k = 0; k < FV_BATCH_SEGMENTS; k += VEC_WIDTH) {
            vec_store(found[which] + k, vec_mul(vec_sums(sums[which] + k), unit));
        }
    }
}

/* How much of each side's vector to add to the other's, as factors with these extra bits. */
typedef struct {
    float to_word, to_context;
    int bits;
} glove_step;

/* Moves a record's biases and sums, and adds to `loss`. */
FV_INLINE glove_step descend(const fv_glove_job *job, fv_glove_record record, float product,
                             float word_square, float context_square, float *loss) {
    fv_glove_scalars *const word = job->words.scalars + record.word;
    fv_glove_scalars *const context = job->contexts.scalars + record.context;
    const float error = product + word->bias + context->bias - record.log_count;
    *loss += 0.5f * record.weight * error * error;
    const float slope = FV_MAX(FV_MIN(record.weight * error, GRADIENT_LIMIT), -GRADIENT_LIMIT);
    const float step = job->alpha * slope, a_number = step * step / (float)job->vector_size;
    float shares[4] = {word->bias_squares, word->vector_squares, context->bias_squares,
                       context->vector_squares};
    for (int k = 0; k < 4; k++) shares[k] = -slope / sqrtf(shares[k]);
    word->bias += shares[0];
    word->bias_squares += slope * slope;
    word->vector_squares += a_number * context_square;
    context->bias += shares[2];
    context->bias_squares += slope * slope;
    context->vector_squares += a_number * word_square;
    const int bits = extra_bits_for(job->alpha * FV_MAX(fabsf(shares[1]), fabsf(shares[3])));
    const float scale = job->alpha * FACTOR_ONE * (float)(1 << bits);
    return (glove_step){shares[1] * scale, shares[3] * scale, bits};
}

FV_INLINE void move_rows(const fv_glove_job *job, fv_glove_record record, fv_glove_record upcoming,
                         glove_step step, cells dither) {
    const int bits = step.bits;
    const cells of_context = cells_number(step.to_word), of_word = cells_number(step.to_context);
    const cells start = step_start(dither, bits);
    cell *const word = row_of(job, &job->words, record.word);
    cell *const context = row_of(job, &job->contexts, record.context);
    const cell *next_word = row_of(job, &job->words, upcoming.word);
    const cell *next_context = row_of(job, &job->contexts, upcoming.context);
    for (int64_t column = 0; column < job->vector_size; column += CELLS_WIDTH) {
        if (column % LINE_CELLS == 0) FV_PREFETCH_FOR_WRITE(next_word + column);
        if (column % (2 * LINE_CELLS) == LINE_CELLS) FV_PREFETCH_FOR_WRITE(next_context + column);
        const cells w = cells_load_once(word + column), c = cells_load_once(context + column);
        cells_store(word + column, take_one_step(w, of_context, c, start, bits));
        cells_store(context + column, take_one_step(c, of_word, w, start, bits));
    }
}

FV_INLINE float train_round(const fv_glove_job *job, const fv_glove_record *records, int count,
                            cells *dither) {
    float found[N_PRODUCTS][FV_BATCH_SEGMENTS], loss = 0.0f;
    glove_step steps[FV_BATCH_SEGMENTS];
    multiply_round(job, records, count, found);
    for (int k = 0; k < count; k++) {
        const fv_glove_record upcoming = records[k + FV_BATCH_SEGMENTS];
        FV_PREFETCH_FOR_WRITE(job->words.scalars + upcoming.word);
        FV_PREFETCH_FOR_WRITE(job->contexts.scalars + upcoming.context);
        steps[k] = descend(job, records[k], found[WORD_BY_CONTEXT][k], found[WORD_BY_WORD][k],
                           found[CONTEXT_BY_CONTEXT][k], &loss);
    }
    for (int k = 0; k < count; k++) {
        *dither = next_dither(*dither);
        move_rows(job, records[k], records[k + FV_BATCH_SEGMENTS], steps[k], *dither);
    }
    return loss;
}

FV_INLINE void fetch_segment(const fv_glove_job *job, int64_t number) {
    const int64_t ends[] = {number * FV_SEGMENT_RECORDS,
                            FV_MIN((number + 1) * FV_SEGMENT_RECORDS, job->n_records) - 1};
    FV_PREFETCH_FAR(job->segment_rows + number);
    for (int k = 0; k < 2; k++) {
        FV_PREFETCH_FAR(job->columns + ends[k]);
        FV_PREFETCH_FAR(job->targets + ends[k]);
    }
}

/* `records` is followed by a round more, which is only fetched, as is one of the `coming` segments
 * in each round. Returns the loss. */
static float train_glove_records(const fv_glove_job *shared, const fv_glove_record *records,
                                 int count, const int64_t *coming, uint64_t key) {
    const fv_glove_job job = *shared;
    cells dither = first_dither(key);
    float loss = 0.0f;
    for (int first = 0; first < count; first += FV_BATCH_SEGMENTS) {
        fetch_segment(&job, *coming++);
        loss +=
            train_round(&job, records + first, FV_MIN(count - first, FV_BATCH_SEGMENTS), &dither);
    }
    return loss;
}
