/* Which copy of the kernels this processor can run. */
#ifndef FV_DISPATCH_H
#define FV_DISPATCH_H

#include "train/worker.h"

typedef struct fv_kernels {
    void (*train_word2vec_chunk)(fv_worker *worker);
} fv_kernels;

typedef struct {
    const char *name;
    const fv_kernels *kernels;
} fv_isa;

enum { FV_MAX_ISAS = 3 };

/* Lists the usable instruction sets, fastest first, and returns their number. */
int fv_usable_isas(fv_isa isas[FV_MAX_ISAS]);

#endif
