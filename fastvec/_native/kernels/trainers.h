/* The kernels that train rows, compiled for the cells of the file that includes this one. */
#include "../dispatch.h"
#include "glove.h"
#include "merge.h"
#include "window.h"

#define TRAINERS                               \
    {.train_window_chunk = train_window_chunk, \
     .settle_words = settle_words,             \
     .merge_copies = merge_copies,             \
     .train_glove_records = train_glove_records}

#ifdef FV_INT16
const fv_trainers FV_INT16 = TRAINERS;
#endif
