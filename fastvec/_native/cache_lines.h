/* Cache lines, the 64 bytes that a processor reads and shares at a time. */
#ifndef FV_CACHE_LINES_H
#define FV_CACHE_LINES_H

#include "compiler.h"

/* Rows are padded with zeros to whole cache lines, so no two share one and no loop has a tail. */
enum { FV_LINE_FLOATS = 16, FV_LINE_BYTES = 64 };

/* The first boundary after `memory`. An allocation needs a spare line to be aligned this way. */
FV_INLINE void *fv_next_line(void *memory) {
    return (char *)memory + (FV_LINE_BYTES - (uintptr_t)memory % FV_LINE_BYTES);
}

/* Asks for a row that will be needed soon, and does not wait for it. */
FV_INLINE void fv_fetch_row(const void *row, int64_t n_bytes) {
    for (int64_t at = 0; at < n_bytes; at += FV_LINE_BYTES) FV_PREFETCH_FAR((const char *)row + at);
}

#endif
