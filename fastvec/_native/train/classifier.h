/* A classifier's run: what its threads share, and what each has for itself. */
#ifndef FV_TRAIN_CLASSIFIER_H
#define FV_TRAIN_CLASSIFIER_H

#include "../classify/dictionary.h"
#include "worker.h"

typedef enum { FV_HIERARCHICAL = 1, FV_NEGATIVE, FV_SOFTMAX, FV_ONE_VS_ALL } fv_loss;

enum {
    FV_EXAMPLES_A_BATCH = 6,
    FV_GROUP_LABELS = 16,
    FV_LABELS_A_BLOCK = 64 /* arrays with a number for each label are padded to these */
};

/* Texts as ids. Each also has the id `end`, which is not in `ids`. */
typedef struct {
    const uint32_t *ids;
    const int64_t *offsets;
    int64_t count;
    uint32_t end;
    const uint32_t *hashes; /* by id */
    const uint8_t *is_label;
    fv_row_lists rows; /* by id, and perhaps none */
    const fv_dictionary *dictionary;
} fv_texts;

typedef struct {
    fv_texts texts;
    fv_row_lists labels; /* of each text, and perhaps none */
    float *inputs, *outputs;
    int64_t width, stride;
    uint32_t n_labels;
    fv_loss loss;
    fv_row_lists paths; /* as huffman.h has them; its node k has the row n_labels - 2 - k */
    const fv_alias *noise;
    int32_t negative;
    /* A label that is less likely than this takes part in a step only by chance. With 0 all do. */
    float least_probability;
    int64_t screen_life;  /* in examples; see kernels/screen.h */
    float least_gradient; /* a step that is smaller than this is taken only by chance */
    /* A text with a rest of n is visited with a chance of 1 / n. Each visit sets the next rest. */
    uint8_t *rests;
    int32_t longest_rest;
    int64_t epochs;
    double alpha;
    uint64_t seed;
} fv_classifier_job;

typedef struct {
    uint64_t first, sum_before;
} fv_label_group;

/* Room that grows to hold a text. */
typedef struct {
    void *memory;
    int64_t n_bytes;
} fv_buffer;

typedef struct {
    const fv_classifier_job *job;
    fv_totals totals;
    fv_buffer rows, hashes;
    float *hidden;             /* a row for each example of a batch */
    float *change, *zeros;     /* a row each */
    float *screen;             /* the outputs as they lately were, transposed in panels */
    int64_t screen_age;        /* in examples */
    float *screened, *chances; /* for each label: its score for each example, and its chance */
    /* For each output row that takes part in a step: */
    void **active;
    float *scores, *weights;
    uint32_t *taken;
    fv_label_group *groups;
    void *memory;
} fv_learner;

FV_INLINE int64_t fv_padded_labels(const fv_classifier_job *job) {
    return ((int64_t)job->n_labels + FV_LABELS_A_BLOCK - 1) / FV_LABELS_A_BLOCK * FV_LABELS_A_BLOCK;
}

/* NULL if out of memory. */
fv_learner *fv_new_learner(const fv_classifier_job *job);
void fv_free_learner(fv_learner *learner);

/* Writes the buckets of the runs of words in a text, after its words' hashes in `room`. Returns
 * them, or NULL if out of memory. */
uint32_t *fv_text_buckets(const fv_texts *texts, int64_t text, fv_buffer *room, int64_t *count);

/* Asks for the memory that listing these texts' rows will read. */
void fv_fetch_texts(const fv_texts *texts, const int64_t *numbers, int count);

/* Lists a text's input rows in `rows`, from place `first` on. Returns their number, or -1 if out
 * of memory. */
int64_t fv_list_inputs(fv_learner *learner, int64_t text, int64_t first);

#endif
