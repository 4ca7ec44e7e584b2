/* A centre's "targets" are the output rows that it is trained against, each with a sign for a right
 * or a wrong answer. The "plan" lists them for a run of centres before any is trained, so that the
 * kernel can fetch the rows ahead of time. Negative sampling and hierarchical softmax differ only
 * here.
 *
 * With `spares_negatives`, a tile writes fewer rows. All five negatives beside a word still move
 * the inputs, but only three or two of them, alternately, are moved themselves, and each twice as
 * far. They are random draws, so the gradient is the same on average. */
#ifndef FV_TARGETS_H
#define FV_TARGETS_H

#include "job.h"

enum {
    FV_TILE_OUTPUTS = 6, /* six rows and their six deltas fill the sixteen registers of AVX2 */
    FV_TILE_SLOTS = 8,   /* an input's scores, padded so that they line up with vectors */
    FV_LOOKAHEAD = 3,    /* tiles between fetching a row and using it */
    FV_PLAN_LENGTH = 256,
};

/* The outputs of one tile. A centre has one or more in a row. */
typedef struct {
    void *rows[FV_TILE_OUTPUTS]; /* those past `count` are fetched too, so repeat a cached one */
    void *entering_input;        /* the input row that no earlier centre's window could reach */
    const float *signs;
    int16_t count, n_learning; /* all of them, or in a full tile the first 3 or 4 */
    int32_t centre;
} fv_targets;

/* An input's signs twice and then zeros, for vectors that span two inputs or overhang the last. */
typedef float fv_sign_slots[3 * FV_TILE_SLOTS];

typedef struct {
    fv_targets *targets; /* ended by one with a count of 0 */
    int32_t next_centre;
    /* The index is a leading 1, and then a bit for each output that is 1 for a right answer. */
    fv_sign_slots signs[2 << FV_TILE_OUTPUTS];
} fv_plan;

struct fv_worker;

/* The number of entries that `targets` needs. */
int64_t fv_plan_capacity(const fv_job *job);
void fv_init_plan(fv_plan *plan);
/* Plans the next run of the chunk's centres. Returns 0 when none is left. */
int fv_plan_targets(struct fv_worker *worker);

#endif
