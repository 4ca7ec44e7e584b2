/* Everything that one training thread owns. */
#ifndef FV_WORKER_H
#define FV_WORKER_H

#include "chunk.h"
#include "copies.h"
#include "noise.h"
#include "targets.h"

typedef struct {
    double loss;
    int64_t predictions; /* inputs that were trained to predict a centre word */
    int64_t decisions;   /* logistic terms in the loss */
} fv_totals;

enum { FV_INPUTS, FV_COMPOSED, FV_DOCUMENTS, FV_OUTPUTS, FV_NODES, FV_N_VIEWS };
enum { FV_SAMPLES = 16 };

/* Some of the inputs and outputs that a chunk met, evenly spaced through it. */
typedef struct {
    float *inputs, *outputs; /* an output is cut to the width of an input row */
    int32_t count, spacing, wait;
} fv_samples;

typedef struct fv_worker {
    const fv_job *job;
    fv_view views[FV_N_VIEWS];
    fv_chunk chunk;
    fv_noise noise;
    fv_plan plan;
    void *mean, *origin; /* an input made of several rows, and what it was before the step */
    void **gathered;     /* room to list a centre's rows, or a word's */
    void *ring;          /* see kernels/subwords.h */
    char *stand_ins; /* a row for each position, which a fixed word trains in place of its own */
    float *scratch;  /* as wide as an output row */
    uint32_t *due;   /* room to list the composed words that a chunk settles */
    uint8_t *is_due;
    fv_samples samples;
    int64_t n_neighbours; /* in all the chunk's windows */
    fv_totals of_chunk, totals;
    void *memory;
} fv_worker;

struct fv_trainers;

/* Returns NULL if out of memory. `job` must outlive the worker. */
fv_worker *fv_new_worker(const fv_job *job);
void fv_free_worker(fv_worker *worker);

/* Counts the loaded chunk's uses of each row that may be copied. */
void fv_count_uses(fv_worker *worker);

/* These add to the worker's totals, and return -1 if out of memory. */

/* Trains the chunk that has this turn, and leaves its copies for the caller to merge. */
int fv_train_apart(fv_worker *worker, const struct fv_trainers *trainers, int64_t epoch,
                   int64_t turn);
/* Trains turns [begin, end), and merges the copies after each. The job must have one part. */
int fv_train_chunks(fv_worker *worker, const struct fv_trainers *trainers, int64_t epoch,
                    int64_t begin, int64_t end);

/* For a frozen job, which copies nothing: trains documents [begin, end) through all the epochs. */
void fv_infer_documents(fv_worker *worker, const struct fv_trainers *trainers, int64_t begin,
                        int64_t end);

#endif
