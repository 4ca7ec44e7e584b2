/* From a text to its hidden vector, the mean of its input rows.
 *
 * A reader keeps the sums of the rows of the words that it has met. A word's rows are always added
 * up by themselves first, so no result depends on what the cache holds. */
#ifndef FV_READER_H
#define FV_READER_H

#include "inputs.h"

typedef struct fv_reader fv_reader;

/* The zeroed bytes that a reader needs, with a cache of at most `cache_bytes`. */
int64_t fv_reader_bytes(const fv_encoder *encoder, int64_t cache_bytes);
/* Sets one up in that memory, for one thread at a time. */
fv_reader *fv_open_reader(const fv_encoder *encoder, int64_t cache_bytes, void *memory);
void fv_close_reader(fv_reader *reader);

/* Sets `hidden`, of `stride` floats. Returns how many rows it is the mean of, or -1 if out of
 * memory. As in fastText, a text ends at the token </s>, which is added if it has none. */
int64_t fv_read_text(fv_reader *reader, const char *text, int64_t length, float *hidden);

#endif
