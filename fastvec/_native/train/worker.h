/* Everything that one training thread owns. */
#ifndef FV_WORKER_H
#define FV_WORKER_H

#include "chunk.h"
#include "noise.h"
#include "hot_rows.h"
#include "targets.h"

typedef struct {
    double loss;
    int64_t predictions; /* inputs that were trained to predict a centre word */
    int64_t decisions;   /* logistic terms in the loss */
} fv_totals;

typedef struct fv_worker {
    const fv_job *job;
    fv_view inputs, outputs, nodes;
    fv_chunk chunk;
    fv_noise noise;
    fv_plan plan;
    float *mean, *origin; /* an input made of several rows, and what it was before the step */
    float **gathered;     /* room to list a centre's rows, or a word's */
    float *ring;          /* see kernels/subwords.h */
    float *stand_ins; /* a row for each position, which a fixed word trains in place of its own */
    fv_totals totals;
    void *memory;
} fv_worker;

struct fv_kernels;

/* Returns NULL if out of memory. `job` must outlive the worker. */
fv_worker *fv_new_worker(const fv_job *job);
void fv_free_worker(fv_worker *worker);

/* Trains turns [begin, end) of an epoch, and adds to the worker's totals. */
void fv_train_chunks(fv_worker *worker, const struct fv_kernels *kernels, int64_t epoch,
                     int64_t begin, int64_t end);

/* For a frozen job: trains documents [begin, end), each through all the epochs. */
void fv_infer_documents(fv_worker *worker, const struct fv_kernels *kernels, int64_t begin,
                        int64_t end);

#endif
