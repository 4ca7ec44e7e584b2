/* Every kernel, compiled for the instruction set of the file that includes this one. */
#include "../dispatch.h"
#include "centroids.h"
#include "classifier.h"
#include "cosines.h"
#include "damp.h"
#include "halves.h"
#include "neighbours.h"
#include "network.h"
#include "products.h"
#include "sparse.h"
#include "topics.h"
#include "trainers.h"
#include "transport.h"

const fv_kernels FV_KERNELS = {
    .float32 = TRAINERS,
    .multiply_sparse = multiply_sparse,
    .sample_topics = sample_topics,
    .fold_in_topics = fold_in_topics,
    .bound_transport = bound_transport,
    .softmax_loss = softmax_loss,
    .adam_step = adam_step,
    .damp_changes = damp_changes,
    .scaled_products = scaled_products,
    .row_cosines = row_cosines,
    .find_neighbours = find_neighbours,
    .widen_halves = widen_halves,
    .add_rows = add_rows,
    .dot_rows = dot_rows,
    .train_examples = train_examples,
    .nearest_centroids = nearest_centroids,
};
