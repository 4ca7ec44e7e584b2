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

void fv_prepare_glove_rows(const int64_t *row_starts, int64_t begin, int64_t end, int32_t *columns,
                           void *values, double x_max, double exponent, uint64_t seed) {
    fv_glove_target *targets = values;
    const float log_x_max = (float)log(x_max);
    for (int64_t row = begin; row < end; row++) {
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

/* Takes a record from each cell in turn, so that one update need not wait for the one before. */
static int unpack_cells(const fv_glove_job *job, const int64_t *cells, int n_cells,
                        fv_glove_record *records) {
    uint32_t rows[FV_BATCH_CELLS];
    for (int k = 0; k < n_cells; k++) rows[k] = job->cell_rows[cells[k]];
    int count = 0;
    for (int offset = 0; offset < FV_CELL_RECORDS; offset++) {
        for (int k = 0; k < n_cells; k++) {
            const int64_t at = cells[k] * FV_CELL_RECORDS + offset;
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
    int64_t cells[FV_BATCH_CELLS];
    int n_cells;
} batch;

/* Up to a batch of the cells from place `*next` of the epoch's order. */
static batch choose_cells(const fv_glove_job *job, uint64_t key, int64_t *next, int64_t last) {
    batch chosen = {.n_cells = 0};
    for (; chosen.n_cells < FV_BATCH_CELLS && *next < last; ++*next) {
        chosen.cells[chosen.n_cells++] =
            (int64_t)fv_shuffled(key, (uint64_t)*next, (uint64_t)job->n_cells);
    }
    return chosen;
}

void fv_train_glove_chunks(const fv_glove_job *job, const fv_trainers *trainers, int64_t epoch,
                           int64_t begin, int64_t end, double *loss, int64_t *n_trained) {
    const uint64_t key = fv_hash(job->seed, (uint64_t)epoch);
    fv_glove_record records[FV_BATCH_CELLS * (FV_CELL_RECORDS + 1)] = {{0}};
    double total = *loss;
    int64_t trained = *n_trained;
    for (int64_t turn = begin; turn < end; turn++) {
        const int64_t last = FV_MIN((turn + 1) * job->chunk_cells, job->n_cells);
        int64_t next = turn * job->chunk_cells;
        for (batch coming = choose_cells(job, key, &next, last); coming.n_cells;) {
            const int64_t first_cell = coming.cells[0];
            const int count = unpack_cells(job, coming.cells, coming.n_cells, records);
            coming = choose_cells(job, key, &next, last);
            total += trainers->train_glove_records(job, records, count, coming.cells,
                                                   fv_hash(~key, (uint64_t)first_cell));
            trained += count;
        }
    }
    *loss = total;
    *n_trained = trained;
}
