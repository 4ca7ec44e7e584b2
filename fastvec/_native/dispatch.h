/* Which copy of the kernels this processor can run. */
#ifndef FV_DISPATCH_H
#define FV_DISPATCH_H

#include "count/sparse.h"
#include "count/topics.h"
#include "search/hnsw.h"
#include "search/transport.h"
#include "train/adam.h"
#include "train/changes.h"
#include "train/classifier.h"
#include "train/glove.h"
#include "train/worker.h"

/* The kernels that are compiled for each kind of cell. */
typedef struct fv_trainers {
    void (*train_window_chunk)(fv_worker *worker);
    void (*settle_words)(const fv_worker *worker, const uint32_t *words, int64_t count);
    void (*merge_copies)(const fv_worker *worker, uint32_t part, float *scratch);
    float (*train_glove_records)(const fv_glove_job *job, const fv_glove_record *records, int count,
                                 const int64_t *coming, uint64_t key);
} fv_trainers;

typedef struct fv_kernels {
    fv_trainers float32;
    void (*multiply_sparse)(const fv_sparse *sparse, const float *dense, int64_t stride,
                            float *product);
    double (*sample_topics)(const fv_topic_model *model, const fv_topic_block *block);
    void (*fold_in_topics)(const fv_sparse *documents, const float *word_rows, const float *prior,
                           int64_t stride, float *sums, float *mixtures);
    double (*bound_transport)(const fv_transport *pair, int n_rounds, double limit);
    float (*softmax_loss)(float *scores, int64_t size, int64_t target);
    void (*adam_step)(const fv_adam *step);
    void (*damp_changes)(const fv_stiffness *stiffness, float *sums, const float *steps,
                         const float *n_copies, int64_t n_rows);
    void (*scaled_products)(const float *queries, int64_t n_queries, const float *rows,
                            const float *scales, int64_t n_rows, int64_t size, float *panel,
                            float *products);
    void (*row_cosines)(const float *queries, int64_t n_queries, const void *matrix,
                        const float *offsets, const int64_t *picks, int64_t n_rows, int64_t size,
                        float *cosines);
    int (*find_neighbours)(const fv_hnsw *graph, const float *query, const fv_beam *beam,
                           int64_t *rows);
    void (*widen_halves)(const uint16_t *halves, int64_t size, float *floats);
    void (*add_rows)(void *const *rows, int64_t n_rows, int64_t width, float *sum);
    void (*dot_rows)(void *const *rows, int64_t n_rows, int64_t stride, const float *vector,
                     float *dots);
    int (*train_examples)(fv_learner *learner, int64_t epoch, int64_t begin, int64_t end);
    void (*nearest_centroids)(const float *points, int64_t n_points, int64_t width,
                              const float *centroids, int n_centroids, uint8_t *nearest);
} fv_kernels;

typedef struct {
    const char *name;
    const fv_kernels *kernels;
    const fv_trainers *int16;
} fv_isa;

enum { FV_MAX_ISAS = 3 };

/* Lists the usable instruction sets, fastest first, and returns their number. */
int fv_usable_isas(fv_isa isas[FV_MAX_ISAS]);

#endif
