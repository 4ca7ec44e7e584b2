#include "glove.h"

#include <math.h>
#include <string.h>

#include "../dispatch.h"

static fv_glove_target target_of(float count, float log_x_max, float exponent) {
    const float log_count = logf(count), steps = (log_count - FV_LOWEST_LOG) * FV_LOG_STEPS;
    const float weight = log_count < log_x_max ? expf(exponent * (log_count - log_x_max)) : 1.0f;
    return (fv_glove_target){(uint16_t)fminf(fmaxf(steps + 0.5f, 0.0f), 65535.0f),
                             (uint16_t)fminf(fmaxf(weight * 65535.0f + 0.5f, 1.0f), 65535.0f)};
}

void fv_prepare_glove_rows(const int64_t *row_starts, int64_t n_rows, int32_t *columns,
                           void *values, double x_max, double exponent, uint64_t seed) {
    fv_glove_target *targets = values;
    const float log_x_max = (float)log(x_max);
    for (int64_t row = 0; row < n_rows; row++) {
        /* Fisher and Yates's shuffle, inside out. */
        for (int64_t first = row_starts[row], at = first; at < row_starts[row + 1]; at++) {
            const int64_t other =
                first + fv_below(fv_hash(seed, (uint64_t)at), (uint32_t)(at - first + 1));
            const int32_t column = columns[at];
            float count;
            memcpy(&count, targets + at, sizeof count);
            columns[at] = columns[other];
            targets[at] = targets[other];
            columns[other] = column;
            targets[other] = target_of(count, log_x_max, (float)exponent);
        }
    }
}

/* Takes a record from each segment in turn, so that one update need not wait for the one before. */
static int unpack_segments(const fv_glove_job *job, const int64_t *segments, int n_segments,
                           fv_glove_record *records) {
    uint32_t rows[FV_BATCH_SEGMENTS];
    for (int k = 0; k < n_segments; k++) rows[k] = job->segment_rows[segments[k]];
    int count = 0;
    for (int offset = 0; offset < FV_SEGMENT_RECORDS; offset++) {
        for (int k = 0; k < n_segments; k++) {
            const int64_t at = segments[k] * FV_SEGMENT_RECORDS + offset;
            if (at >= job->n_records) continue;
            while (job->row_starts[rows[k] + 1] <= at) rows[k]++;
            const fv_glove_target target = job->targets[at];
            records[count++] =
                (fv_glove_record){(int32_t)rows[k], job->columns[at],
                                  (float)target.log_count / FV_LOG_STEPS + FV_LOWEST_LOG,
                                  (float)target.weight * (1.0f / 65535.0f)};
        }
    }
    return count;
}

typedef struct {
    int64_t segments[FV_BATCH_SEGMENTS];
    int n_segments;
} batch;

/* Up to a batch of the segments from place `*next` of the epoch's order. */
static batch choose_segments(const fv_glove_job *job, uint64_t key, int64_t *next, int64_t last) {
    batch chosen = {.n_segments = 0};
    for (; chosen.n_segments < FV_BATCH_SEGMENTS && *next < last; ++*next) {
        chosen.segments[chosen.n_segments++] =
            (int64_t)fv_shuffled(key, (uint64_t)*next, (uint64_t)job->n_segments);
    }
    return chosen;
}

void fv_train_glove_chunks(const fv_glove_job *job, const fv_trainers *trainers, int64_t epoch,
                           int64_t begin, int64_t end, double *loss, int64_t *n_trained) {
    const uint64_t key = fv_hash(job->seed, (uint64_t)epoch);
    fv_glove_record records[FV_BATCH_SEGMENTS * (FV_SEGMENT_RECORDS + 1)] = {{0}};
    double total = *loss;
    int64_t trained = *n_trained;
    for (int64_t turn = begin; turn < end; turn++) {
        const int64_t last = FV_MIN((turn + 1) * job->chunk_segments, job->n_segments);
        int64_t next = turn * job->chunk_segments;
        for (batch coming = choose_segments(job, key, &next, last); coming.n_segments;) {
            const int64_t first_segment = coming.segments[0];
            const int count = unpack_segments(job, coming.segments, coming.n_segments, records);
            coming = choose_segments(job, key, &next, last);
            total += trainers->train_glove_records(job, records, count, coming.segments,
                                                   fv_hash(~key, (uint64_t)first_segment));
            trained += count;
        }
    }
    *loss = total;
    *n_trained = trained;
}
