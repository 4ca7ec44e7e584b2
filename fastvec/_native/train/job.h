/* What all the threads of a window model's run share. Only the matrices' rows are ever written.
 *
 * A window model predicts each word, the "centre", from the words round it. Input rows stand for
 * that context. Output rows are what is predicted: words, or the nodes of a Huffman tree. */
#ifndef FV_JOB_H
#define FV_JOB_H

#include "../cache_lines.h"
#include "alias.h"
#include "huffman.h"

enum { FV_TILE_INPUTS = 10 };

/* How a centre's rows become inputs. */
typedef enum { FV_SEPARATE, FV_AVERAGE, FV_CONCATENATE, FV_SUM } fv_combination;

/* Which neighbours of a centre are in its window. */
typedef enum { FV_BOTH, FV_LEFT, FV_RIGHT } fv_side;

/* Item k has the rows rows[starts[k]:starts[k + 1]], and at least one. */
typedef struct {
    const int64_t *starts;
    const uint32_t *rows;
    int64_t longest;
} fv_row_lists;

typedef struct {
    void *rows;
    uint32_t n_copied; /* leading rows that a thread trains in copies of its own */
} fv_matrix;

typedef struct {
    const uint32_t *ids;
    const int64_t *offsets; /* document d is ids[offsets[d]:offsets[d + 1]] */
    int64_t n_documents;
    uint32_t n_words; /* ids from here up are not trained */
    /* Chances of surviving subsampling, out of 2^31. The last serves all the rarer words. */
    const uint32_t *keep;
    uint32_t last_keep;

    fv_combination combination;
    uint32_t window;
    int32_t reach; /* the window, or the longest document if that is less */
    fv_side side;
    int shrink_windows;
    int32_t negative;      /* 0 without negative sampling */
    int32_t noise_uses;    /* how often each negative is used: a power of two */
    const fv_alias *noise; /* n_words entries */
    fv_row_lists paths;    /* each word's links, leaf first; NULL without hierarchical softmax */

    int fraction_bits;                /* of int16 cells, as in cells.h; 0 for float32 */
    int64_t vector_size, stride;      /* numbers in a row, without and with its padding */
    int64_t output_stride;            /* the same, unless a window's rows are concatenated */
    fv_matrix inputs, outputs, nodes; /* there are no input rows if the window is 0 */
    fv_row_lists subwords;            /* each word's input rows; NULL if it has just its own */
    fv_matrix composed;               /* the means of those, for common words; see subwords.h */
    void *composed_origins;           /* the means as they were last composed */
    uint32_t n_composed, uses_a_settling;
    fv_matrix documents;        /* the rows of the documents' tags, if there are any */
    fv_row_lists tags;          /* each document's */
    int frozen;                 /* whether only the tags' rows learn */
    const uint8_t *fixed_words; /* NULL, or 1 for each word whose input rows do not learn */
    uint32_t n_parts;           /* threads that share out the merging of a chunk's copies */

    int32_t tile_inputs;  /* at most FV_TILE_INPUTS */
    int spares_negatives; /* see targets.h */
    int32_t chunk_size;
    int64_t n_chunks, epochs;
    double alpha, min_alpha;
    uint64_t seed;
} fv_job;

FV_INLINE int64_t fv_bytes(const fv_job *job, int64_t n_cells) {
    return n_cells * (job->fraction_bits ? 2 : 4);
}

#endif
