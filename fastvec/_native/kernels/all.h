/* Every kernel, compiled for the instruction set of the file that includes this one. */
#include "../dispatch.h"
#include "damp.h"
#include "glove.h"
#include "halves.h"
#include "merge.h"
#include "network.h"
#include "products.h"
#include "sparse.h"
#include "topics.h"
#include "window.h"

const fv_kernels FV_KERNELS = {
    .train_window_chunk = train_window_chunk,
    .merge_copies = merge_copies,
    .train_glove_records = train_glove_records,
    .multiply_sparse = multiply_sparse,
    .sample_topics = sample_topics,
    .fold_in_topics = fold_in_topics,
    .softmax_loss = softmax_loss,
    .adam_step = adam_step,
    .damp_changes = damp_changes,
    .scaled_products = scaled_products,
    .widen_halves = widen_halves,
};
