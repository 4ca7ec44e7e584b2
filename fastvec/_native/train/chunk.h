/* A chunk: the unit of work. Its tokens are subsampled and each survivor is given its window. */
#ifndef FV_CHUNK_H
#define FV_CHUNK_H

#include "job.h"

typedef struct {
    int32_t begin, end;
} fv_span;

/* The arrays have chunk_size + 2 * reach + 1 entries. Positions [centres.begin, centres.end) are
 * the chunk's own; those on either side are borrowed from its neighbours, as context only. */
typedef struct {
    uint32_t *words;
    float **rows;       /* each word's input row */
    fv_span *spans;     /* each centre's window, itself included */
    int64_t *documents; /* each centre's */
    fv_span centres, filled;
    uint64_t key; /* of the chunk's random draws */
    float rate;
} fv_chunk;

enum { FV_DRAW_ORDER, FV_DRAW_KEEP, FV_DRAW_CHUNKS, FV_DRAW_RADII, FV_DRAW_NEGATIVES };

/* Loads the chunk that comes at place `turn` in the shuffled order of `epoch`, but for `rows`. */
void fv_load_chunk(const fv_job *job, int64_t epoch, int64_t turn, fv_chunk *chunk);

#endif
