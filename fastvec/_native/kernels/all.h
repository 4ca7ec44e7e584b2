/* Every kernel, compiled for the instruction set of the file that includes this one. */
#include "../dispatch.h"
#include "word2vec.h"

const fv_kernels FV_KERNELS = {
    .train_word2vec_chunk = train_word2vec_chunk,
};
