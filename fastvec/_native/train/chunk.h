/* A chunk is a stretch of the stream of ids, and the unit of work for a thread. Its tokens are
 * subsampled, and each survivor becomes a centre with a window of its own.
 *
 * Each epoch takes the chunks in a new order, and a chunk's "turn" is its place in that order. */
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
    void **rows;             /* each word's input row */
    fv_span *spans;          /* each centre's window, itself included */
    int64_t *documents;      /* the document that each centre is in */
    fv_span centres, filled; /* the second includes the borrowed positions */
    uint64_t key;            /* of the chunk's random draws */
    float rate;
} fv_chunk;

/* For looking ahead: the last word stands for any position past it. */
FV_INLINE uint32_t fv_word_near(const fv_chunk *chunk, int32_t position) {
    return chunk->words[FV_MIN(position, chunk->filled.end - 1)];
}

/* Finding a word's list of rows takes two reads, and the second needs the first. This prefetches
 * the first for the word that is 2 * `ahead` past a position, and the second for that at `ahead`.
 */
FV_INLINE void fv_fetch_lists(const fv_row_lists *lists, const fv_chunk *chunk, int32_t position,
                              int32_t ahead) {
    FV_PREFETCH(lists->starts + fv_word_near(chunk, position + 2 * ahead));
    const int64_t *bounds = lists->starts + fv_word_near(chunk, position + ahead);
    FV_PREFETCH(lists->rows + bounds[0]);
    FV_PREFETCH(lists->rows + bounds[1] - 1);
}

/* Each use of random numbers has a key of its own, which is a hash of one of these. */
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

/* Loads the chunk that has this turn in `epoch`. The caller fills in `rows`. */
void fv_load_chunk(const fv_job *job, int64_t epoch, int64_t turn, fv_chunk *chunk);

#endif
