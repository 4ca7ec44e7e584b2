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
    void **rows;        /* each word's input row */
    fv_span *spans;     /* each centre's window, itself included */
    int64_t *documents; /* each centre's */
    fv_span centres, filled;
    uint64_t key; /* of the chunk's random draws */
    float rate;
} fv_chunk;

/* For looking ahead: the last word stands for any position past it. */
FV_INLINE uint32_t fv_word_near(const fv_chunk *chunk, int32_t position) {
    return chunk->words[FV_MIN(position, chunk->filled.end - 1)];
}

/* Finding a word's list takes two reads that each need the last. This begins them for the words
 * that are one and two times `ahead` of a position. */
FV_INLINE void fv_fetch_lists(const fv_row_lists *lists, const fv_chunk *chunk, int32_t position,
                              int32_t ahead) {
    FV_PREFETCH(lists->starts + fv_word_near(chunk, position + 2 * ahead));
    const int64_t *bounds = lists->starts + fv_word_near(chunk, position + ahead);
    FV_PREFETCH(lists->rows + bounds[0]);
    FV_PREFETCH(lists->rows + bounds[1] - 1);
}

enum {
    FV_DRAW_ORDER,
    FV_DRAW_KEEP,
    FV_DRAW_CHUNKS,
    FV_DRAW_RADII,
    FV_DRAW_NEGATIVES,
    FV_DRAW_SAMPLES,
    FV_DRAW_DITHER,
    FV_DRAW_SETTLING
};

/* Loads the chunk that comes at place `turn` in the shuffled order of `epoch`, but for `rows`. */
void fv_load_chunk(const fv_job *job, int64_t epoch, int64_t turn, fv_chunk *chunk);

#endif
