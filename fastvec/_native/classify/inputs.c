#include "inputs.h"

#include <string.h>

enum { USUAL_PART_WIDTH = 2 };

FV_INLINE int64_t count_parts(const fv_encoder *encoder) {
    return (encoder->width + encoder->inputs.part_width - 1) / encoder->inputs.part_width;
}

FV_INLINE void add_part(float *sum, const float *centroid, float length, const int64_t width) {
    float pair[USUAL_PART_WIDTH]; /* a copy, so that the compiler takes both at once */
    if (width == USUAL_PART_WIDTH) centroid = memcpy(pair, centroid, sizeof pair);
    for (int64_t at = 0; at < width; at++) sum[at] += length * centroid[at];
}

FV_INLINE void add_coded_rows(const fv_encoder *encoder, const uint32_t *rows, int n_rows,
                              float *sum, const int64_t part_width) {
    const fv_input_rows inputs = encoder->inputs;
    const int64_t n_whole = encoder->width / part_width, rest = encoder->width % part_width;
    for (int k = 0; k < n_rows; k++) {
        const uint8_t *const codes = inputs.codes + rows[k] * (n_whole + (rest > 0));
        const float length = inputs.length_codes ? inputs.lengths[inputs.length_codes[rows[k]]] : 1;
        const float *book = inputs.centroids;
        for (int64_t part = 0; part < n_whole; part++, book += FV_CENTROIDS * part_width) {
            add_part(sum + part * part_width, book + codes[part] * part_width, length, part_width);
        }
        if (rest) add_part(sum + n_whole * part_width, book + codes[n_whole] * rest, length, rest);
    }
}

FV_INLINE const unsigned char *plain_row(const fv_encoder *encoder, uint32_t row) {
    return encoder->inputs.values + row * encoder->width * (int64_t)sizeof(float);
}

static void add_rows(const fv_encoder *encoder, const uint32_t *rows, int n_rows, float *sum) {
    if (encoder->inputs.values) {
        void *places[FV_FULL_ORDER + FV_LONGEST_NGRAM];
        for (int k = 0; k < n_rows; k++) places[k] = (void *)plain_row(encoder, rows[k]);
        if (n_rows) encoder->kernels->add_rows(places, n_rows, encoder->width, sum);
    } else if (encoder->inputs.part_width == USUAL_PART_WIDTH) {
        add_coded_rows(encoder, rows, n_rows, sum, USUAL_PART_WIDTH);
    } else {
        add_coded_rows(encoder, rows, n_rows, sum, encoder->inputs.part_width);
    }
}

/* Of a plain row only the start, since the kernel fetches the rest. */
FV_INLINE void fetch_rows(const fv_encoder *encoder, int64_t n_parts, const uint32_t *rows,
                          int n_rows) {
    const fv_input_rows *const inputs = &encoder->inputs;
    for (int k = 0; k < n_rows; k++) {
        FV_PREFETCH(inputs->values ? plain_row(encoder, rows[k])
                                   : inputs->codes + rows[k] * n_parts);
        if (inputs->length_codes) FV_PREFETCH(inputs->length_codes + rows[k]);
    }
}

void fv_fill_orders(fv_queue *queue) {
    const fv_encoder *const encoder = queue->encoder;
    const int64_t n_parts = encoder->inputs.values ? 0 : count_parts(encoder);
    fv_order *const end = queue->orders + queue->n_orders;
    for (fv_order *order = queue->orders; order < end; order++) {
        uint32_t *const rows = queue->buckets + order->first;
        order->count = (int)fv_rows_of_sifted(encoder->dictionary, rows, order->count);
        if (!encoder->counts_unlisted) order->sum->n_rows += order->count;
        rows[order->count] = order->own_row;
        order->count += order->own_row != FV_ABSENT;
        fetch_rows(encoder, n_parts, rows, order->count);
    }
    for (const fv_order *order = queue->orders; order < end; order++) {
        add_rows(encoder, queue->buckets + order->first, order->count, order->sum->values);
    }
    queue->n_orders = queue->n_buckets = 0;
}

void fv_order_rows(fv_queue *queue, fv_sum *sum, int count, uint32_t own_row) {
    sum->n_rows += (queue->encoder->counts_unlisted ? count : 0) + (own_row != FV_ABSENT);
    count = (int)fv_sift_buckets(queue->encoder->dictionary, fv_next_buckets(queue), count);
    queue->orders[queue->n_orders++] = (fv_order){sum, queue->n_buckets, count, own_row};
    queue->n_buckets += count + 1; /* with room for its own row */
    if (queue->n_orders == FV_MOST_ORDERS || queue->n_buckets >= FV_QUEUED_BUCKETS)
        fv_fill_orders(queue);
}
