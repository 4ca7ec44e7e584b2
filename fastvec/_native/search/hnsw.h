/* A layered graph of near neighbours, as usearch saves it; formats/usearch.py has the layout. */
#ifndef FV_HNSW_H
#define FV_HNSW_H

#include <stdint.h>

enum { FV_MOST_LINKS = 512, FV_FRONTIER_WIDTHS = 4 };

/* Only `entry` and the arrays' sizes are trusted. Their contents are checked as they are read. */
typedef struct {
    const int8_t *codes;   /* a row for each node */
    const float *zeros;    /* one for each column */
    const uint8_t *bytes;  /* of the whole index */
    const int64_t *starts; /* where each node is in those, and where the last ends */
    int64_t n_bytes, n_nodes, size, n_rows, connectivity, entry, top_level;
} fv_hnsw;

/* The memory that one thread searches in. */
typedef struct {
    int64_t width;
    uint64_t *best;     /* width + 1 */
    uint64_t *frontier; /* FV_FRONTIER_WIDTHS * width */
    uint64_t *seen;     /* a bit for each node */
} fv_beam;

#endif
