/* Trains one job without Python, so that kernels can be cross-compiled and run under emulation.
 *
 * Standard input holds arrays, each after its size in bytes, in the order read below. Standard
 * output gets the totals and then the matrices. The arguments are an instruction set and
 * perhaps "glove", "classifier" or "transport"; with none, it lists the instruction sets. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"

static void *read_array(size_t item_size, int64_t *count) {
    size_t size;
    if (fread(&size, sizeof size, 1, stdin) != 1) exit(2);
    if (count) *count = (int64_t)(size / item_size);
    void *items = size ? malloc(size) : NULL;
    if (size && (!items || fread(items, size, 1, stdin) != 1)) exit(2);
    return items;
}

static fv_job read_job(int64_t n_bytes[3]) {
    int64_t n_tokens, n_offsets, n_keep;
    const int64_t *sizes = read_array(8, NULL);
    const double *rates = read_array(8, NULL);
    fv_job job = {
        .combination = sizes[0] ? FV_AVERAGE : FV_SEPARATE,
        .window = (uint32_t)sizes[1],
        .shrink_windows = 1,
        .reach = (int32_t)sizes[2],
        .negative = (int32_t)sizes[3],
        .vector_size = sizes[4],
        .chunk_size = (int32_t)sizes[5],
        .epochs = sizes[6],
        .seed = (uint64_t)sizes[7],
        .tile_inputs = (int32_t)sizes[8],
        .n_words = (uint32_t)sizes[9],
        .stride = sizes[10],
        .output_stride = sizes[10],
        .noise_uses = (int32_t)sizes[11],
        .alpha = rates[0],
        .min_alpha = rates[1],
        .fraction_bits = (int)sizes[12],
        .spares_negatives = (int)sizes[13],
        .n_parts = 1,
    };
    job.ids = read_array(4, &n_tokens);
    job.offsets = read_array(8, &n_offsets);
    job.keep = read_array(4, &n_keep);
    job.noise = read_array(8, NULL);
    job.paths.starts = read_array(8, NULL);
    job.paths.rows = read_array(4, &job.paths.longest); /* or more */
    job.n_documents = n_offsets - 1;
    job.last_keep = (uint32_t)(n_keep - 1);
    job.n_chunks = (n_tokens - 1) / job.chunk_size + 1;
    fv_matrix *const matrices[] = {&job.inputs, &job.outputs, &job.nodes};
    for (int k = 0; k < 3; k++) {
        matrices[k]->rows = read_array(1, n_bytes + k);
        matrices[k]->n_copied = *(uint32_t *)read_array(4, NULL);
    }
    return job;
}

static const fv_trainers *trainers_of(const fv_isa *isa, int fraction_bits) {
    return fraction_bits ? isa->int16 : &isa->kernels->float32;
}

static int run_glove(const fv_isa *isa) {
    const int64_t *sizes = read_array(8, NULL);
    fv_glove_job job = {.vector_size = sizes[0],
                        .stride = sizes[1],
                        .chunk_segments = sizes[2],
                        .seed = (uint64_t)sizes[3],
                        .fraction_bits = (int)sizes[4]};
    job.alpha = *(float *)read_array(4, NULL);
    job.row_starts = read_array(8, NULL);
    job.segment_rows = read_array(4, &job.n_segments);
    job.columns = read_array(4, &job.n_records);
    job.targets = read_array(4, NULL);
    void *arrays[4];
    int64_t n_bytes[4];
    for (int k = 0; k < 4; k++) arrays[k] = read_array(1, n_bytes + k);
    job.words = (fv_glove_side){arrays[0], arrays[1]};
    job.contexts = (fv_glove_side){arrays[2], arrays[3]};

    fv_totals totals = {0};
    fv_train_glove_chunks(&job, trainers_of(isa, job.fraction_bits), 0, 0,
                          (job.n_segments - 1) / job.chunk_segments + 1, &totals.loss,
                          &totals.predictions);
    fwrite(&totals, sizeof totals, 1, stdout);
    for (int k = 0; k < 4; k++) fwrite(arrays[k], 1, (size_t)n_bytes[k], stdout);
    return 0;
}

static int run_classifier(const fv_kernels *kernels) {
    const int64_t *sizes = read_array(8, NULL);
    const double *rates = read_array(8, NULL);
    const fv_dictionary dictionary = {.word_ngrams = 1};
    fv_classifier_job job = {
        .texts = {.end = (uint32_t)sizes[0], .dictionary = &dictionary},
        .width = sizes[1],
        .stride = sizes[2],
        .n_labels = (uint32_t)sizes[3],
        .loss = (fv_loss)sizes[4],
        .screen_life = sizes[5],
        .epochs = sizes[6],
        .seed = (uint64_t)sizes[7],
        .longest_rest = (int32_t)sizes[8],
        .alpha = rates[0],
        .least_probability = (float)rates[1],
        .least_gradient = (float)rates[2],
    };
    int64_t n_bytes[2];
    job.texts.ids = read_array(4, NULL);
    job.texts.offsets = read_array(8, &job.texts.count);
    if (!(job.rests = malloc((size_t)--job.texts.count))) return 2;
    memset(job.rests, 1, (size_t)job.texts.count);
    fv_row_lists *const lists[] = {&job.texts.rows, &job.labels};
    for (int k = 0; k < 2; k++) {
        lists[k]->starts = read_array(8, NULL);
        lists[k]->rows = read_array(4, NULL);
    }
    job.inputs = read_array(1, n_bytes);
    job.outputs = read_array(1, n_bytes + 1);
    fv_learner *const learner = fv_new_learner(&job);
    for (int64_t epoch = 0; epoch < job.epochs; epoch++) {
        if (!learner || kernels->train_examples(learner, epoch, 0, job.texts.count) < 0) return 2;
    }
    fwrite(&learner->totals, sizeof learner->totals, 1, stdout);
    fwrite(job.inputs, 1, (size_t)n_bytes[0], stdout);
    fwrite(job.outputs, 1, (size_t)n_bytes[1], stdout);
    return 0;
}

static int run_transport(const fv_kernels *kernels) {
    const int n_rounds = *(int32_t *)read_array(4, NULL);
    fv_transport pair = {.costs = read_array(4, NULL)};
    pair.query_masses = read_array(8, &pair.stride);
    pair.words = read_array(4, &pair.n_words);
    pair.masses = read_array(8, NULL);
    pair.scratch = malloc((size_t)fv_transport_room(pair.n_words, pair.stride) * sizeof(float));
    if (!pair.scratch) return 2;
    const fv_totals totals = {.loss = kernels->bound_transport(&pair, n_rounds, INFINITY)};
    fwrite(&totals, sizeof totals, 1, stdout);
    return 0;
}

int main(int argc, char **argv) {
    fv_isa isas[FV_MAX_ISAS];
    const fv_isa *isa = NULL;
    for (int k = 0, count = fv_usable_isas(isas); k < count; k++) {
        if (argc < 2)
            puts(isas[k].name);
        else if (strcmp(argv[1], isas[k].name) == 0)
            isa = isas + k;
    }
    if (!isa) return argc < 2 ? 0 : 2;
    if (argc > 2 && strcmp(argv[2], "transport") == 0) return run_transport(isa->kernels);
    if (argc > 2 && strcmp(argv[2], "classifier") == 0) return run_classifier(isa->kernels);
    if (argc > 2) return run_glove(isa);

    int64_t n_bytes[3];
    const fv_job job = read_job(n_bytes);
    fv_worker *worker = fv_new_worker(&job);
    if (!worker) return 2;
    for (int64_t epoch = 0; epoch < job.epochs; epoch++) {
        fv_train_chunks(worker, trainers_of(isa, job.fraction_bits), epoch, 0, job.n_chunks);
    }
    fwrite(&worker->totals, sizeof worker->totals, 1, stdout);
    const void *const matrices[] = {job.inputs.rows, job.outputs.rows, job.nodes.rows};
    for (int k = 0; k < 3; k++) {
        if (matrices[k]) fwrite(matrices[k], 1, (size_t)n_bytes[k], stdout);
    }
    return 0;
}
