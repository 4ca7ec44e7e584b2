/* GloVe's records, each a pair of words and its count, and the order in which they are trained.
 *
 * The records stay in their sparse rows, at eight bytes each. Each row is shuffled once, and every
 * epoch takes "segments" of sixteen neighbouring records in a new random order. So one side of a
 * record is nearly always in the cache, and yet no word is trained for long at a stretch. */
#ifndef FV_GLOVE_H
#define FV_GLOVE_H

#include "job.h"

enum {
    FV_SEGMENT_RECORDS = 16,
    FV_BATCH_SEGMENTS = 16,
    FV_LOG_STEPS = 2048, /* log X is kept in steps of 1 / 2048, up from FV_LOWEST_LOG */
    FV_LOWEST_LOG = -8,
};

/* Takes the place of a float32 count X. */
typedef struct {
    uint16_t log_count;
    uint16_t weight; /* f(X), out of 65535 */
} fv_glove_target;

typedef struct {
    float bias;
    float bias_squares, vector_squares; /* AdaGrad's sums */
    float unused;                       /* so that no word's straddle two cache lines */
} fv_glove_scalars;

typedef struct {
    void *rows;
    fv_glove_scalars *scalars;
} fv_glove_side;

typedef struct {
    const int64_t *row_starts;
    const uint32_t *segment_rows; /* the row of each segment's first record */
    const int32_t *columns;
    const fv_glove_target *targets;
    int64_t n_records, n_segments, chunk_segments;
    fv_glove_side words, contexts;
    int fraction_bits; /* as in job.h */
    int64_t vector_size, stride;
    float alpha;
    uint64_t seed;
} fv_glove_job;

typedef struct {
    int32_t word, context;
    float log_count, weight;
} fv_glove_record;

/* Shuffles the records of each row, and turns their counts into targets in place. */
void fv_prepare_glove_rows(const int64_t *row_starts, int64_t n_rows, int32_t *columns,
                           void *values, double x_max, double exponent, uint64_t seed);

struct fv_trainers;

/* Trains turns [begin, end) of an epoch, and adds to `loss` and `n_trained`. */
void fv_train_glove_chunks(const fv_glove_job *job, const struct fv_trainers *trainers,
                           int64_t epoch, int64_t begin, int64_t end, double *loss,
                           int64_t *n_trained);

#endif
