/* Every kernel, compiled for the instruction set of the file that includes this one. */
#include "../dispatch.h"
#include "glove.h"
#include "window.h"

const fv_kernels FV_KERNELS = {
    .train_window_chunk = train_window_chunk,
    .train_glove_records = train_glove_records,
};
