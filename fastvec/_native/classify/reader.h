/* From a text to its hidden vector, the mean of its input rows.
 *
 * A reader keeps the sums of the rows of the words that it has met. A word's rows are always added
 * up by themselves first, so no result depends on what the cache holds. */
#ifndef FV_READER_H
#define FV_READER_H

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

typedef struct fv_reader fv_reader;

/* For one thread at a time. NULL if out of memory. */
fv_reader *fv_new_reader(const fv_encoder *encoder, int64_t cache_bytes);
void fv_free_reader(fv_reader *reader);

/* Sets `hidden`, of `stride` floats. Returns how many rows it is the mean of, or -1 if out of
 * memory. As in fastText, a text ends at the token </s>, which is added if it has none. */
int64_t fv_read_text(fv_reader *reader, const char *text, int64_t length, float *hidden);

#endif
