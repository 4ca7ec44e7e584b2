/* A thread's view of a matrix, in which some rows are its own copies for the length of a chunk.
 *
 * Hogwild copies the hottest rows, which would spend their lives moving between cores. A repeatable
 * run copies all, so that no thread sees another's work in progress. Either way only the rows that
 * the chunk uses are copied, and kernels/merge.h puts them back. */
#ifndef FV_COPIES_H
#define FV_COPIES_H

#include "job.h"

typedef struct {
    uint32_t row, uses;
} fv_copy;

typedef struct {
    fv_matrix shared;
    int64_t row_bytes;
    /* For each row that may be copied: its uses while those are counted, and then the place of its
     * copy less its own, modulo 2^32. A last one is zero, for all the rest. */
    uint32_t *slots;
    uint32_t *used, n_used; /* the rows, as they were first met */
    fv_copy *held;          /* the same, by the part that merges them */
    uint32_t *part_starts;
    char *homes[2]; /* the shared rows, and the copies */
    char *origins;  /* the copies as they were when they were taken */
    uint32_t capacity;
    void *memory;
} fv_view;

FV_INLINE void *fv_shared_row(const fv_view *view, uint32_t row) {
    return (char *)view->shared.rows + row * view->row_bytes;
}

/* The thread's copy, or else the shared row. A branch here would often be mispredicted. */
FV_INLINE void *fv_row(const fv_view *view, uint32_t row) {
    const uint32_t n_copied = view->shared.n_copied;
    const uint32_t place = row + view->slots[FV_MIN(row, n_copied)];
    return view->homes[row < n_copied] + place * view->row_bytes;
}

/* Comes before a chunk's uses are counted. */
void fv_drop_copies(fv_view *view);
/* Copies the rows that were counted. Returns -1 if out of memory. */
int fv_take_copies(fv_view *view, uint32_t n_parts);

#endif
