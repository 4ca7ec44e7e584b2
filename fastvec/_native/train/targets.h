/* The plan: which output rows each centre is trained against, and with what signs.
 *
 * Negative sampling and hierarchical softmax differ only here. Planning a run of centres before
 * training any lets the kernel fetch their rows ahead of time.
 *
 * A job may spare negatives their steps. All five beside a word still move the inputs, but only
 * three or two of them, by turns, are moved themselves, each twice as far. They are random draws,
 * so the gradient is the same on average. */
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
    fv_sign_slots signs[2 << FV_TILE_OUTPUTS]; /* by a 1 bit, then a bit an output: 1 for + */
} fv_plan;

struct fv_worker;

/* The number of entries that `targets` needs. */
int64_t fv_plan_capacity(const fv_job *job);
void fv_init_plan(fv_plan *plan);
/* Plans the next run of the chunk's centres. Returns 0 when none is left. */
int fv_plan_targets(struct fv_worker *worker);

#endif
