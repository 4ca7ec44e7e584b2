/* Which copy of the kernels this processor can run. */
#ifndef FV_DISPATCH_H
#define FV_DISPATCH_H

#include "train/glove.h"
#include "train/worker.h"

typedef struct fv_kernels {
    void (*train_window_chunk)(fv_worker *worker);
    float (*train_glove_records)(const fv_glove_job *job, const fv_glove_record *records,
                                 int count);
} fv_kernels;

typedef struct {
    const char *name;
    const fv_kernels *kernels;
} fv_isa;

enum { FV_MAX_ISAS = 3 };

/* Lists the usable instruction sets, fastest first, and returns their number. */
int fv_usable_isas(fv_isa isas[FV_MAX_ISAS]);

#endif
