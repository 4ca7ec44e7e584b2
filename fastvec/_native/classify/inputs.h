/* Adding up a classifier's input rows.
 *
 * A bucket's row is two or three reads from memory away, and each read needs the one before. So the
 * caller only places an "order" for some rows to be added to a sum. The queue later does each read
 * for all of its orders at once, so that the waits overlap. */
#ifndef FV_INPUTS_H
#define FV_INPUTS_H

#include "../dispatch.h"
#include "dictionary.h"

enum { FV_CENTROIDS = 256 };

/* Rows of floats that need not be aligned; or, without `values`, rows that are quantised. */
typedef struct {
    const unsigned char *values;
    const uint8_t *codes; /* for each row, a centroid for each part */
    const float *centroids;
    int64_t part_width;
    const uint8_t *length_codes; /* may be NULL */
    const float *lengths;
} fv_input_rows;

typedef struct {
    const fv_kernels *kernels;
    const fv_dictionary *dictionary;
    fv_input_rows inputs;
    int64_t width, stride;
    int counts_unlisted; /* whether a bucket that has no row counts in the mean, as zeros */
} fv_encoder;

typedef struct {
    float *values;
    int64_t n_rows; /* that count in a mean */
} fv_sum;

/* An order is closed once it has this many buckets, which may be up to FV_LONGEST_NGRAM more. */
enum { FV_FULL_ORDER = 128, FV_MOST_ORDERS = 64, FV_QUEUED_BUCKETS = 1024 };

typedef struct {
    fv_sum *sum;
    int first, count;
    uint32_t own_row; /* or FV_ABSENT */
} fv_order;

typedef struct {
    const fv_encoder *encoder;
    int n_orders, n_buckets;
    fv_order orders[FV_MOST_ORDERS];
    uint32_t buckets[FV_QUEUED_BUCKETS + FV_FULL_ORDER + FV_LONGEST_NGRAM];
} fv_queue;

/* Where the next order's buckets are written. */
FV_INLINE uint32_t *fv_next_buckets(fv_queue *queue) { return queue->buckets + queue->n_buckets; }

/* Has the rows of `count` of those, and then `own_row`, added to the sum: at the latest by
 * `fv_fill_orders`, and in the order of the calls. */
void fv_order_rows(fv_queue *queue, fv_sum *sum, int count, uint32_t own_row);
void fv_fill_orders(fv_queue *queue);

#endif
