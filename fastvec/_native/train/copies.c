#include "copies.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_AHEAD = 6 };

void fv_drop_copies(fv_view *view) {
    for (uint32_t k = 0; k < view->n_used; k++) view->slots[view->used[k]] = 0;
    view->n_used = 0;
}

static int make_room(fv_view *view) {
    if (view->n_used <= view->capacity) return 0;
    const uint32_t capacity = view->n_used + FV_MIN(view->n_used / 4, UINT32_MAX - view->n_used);
    const size_t n_bytes = capacity * (size_t)view->row_bytes;
    void *const memory = malloc(2 * n_bytes + FV_LINE_BYTES);
    if (!memory) return -1;
    free(view->memory);
    view->memory = memory;
    view->capacity = capacity;
    view->homes[1] = fv_next_line(memory);
    view->origins = view->homes[1] + n_bytes;
    return 0;
}

/* A counting sort, after which each part's copies lie together. */
static void sort_by_part(fv_view *view, uint32_t n_parts) {
    uint32_t *const starts = view->part_starts;
    memset(starts, 0, (n_parts + 2) * sizeof *starts);
    for (uint32_t k = 0; k < view->n_used; k++) starts[view->used[k] % n_parts + 2]++;
    for (uint32_t part = 2; part <= n_parts; part++) starts[part] += starts[part - 1];
    for (uint32_t k = 0; k < view->n_used; k++) {
        const uint32_t row = view->used[k], slot = starts[row % n_parts + 1]++;
        view->held[slot] = (fv_copy){row, view->slots[row]};
        view->slots[row] = slot - row;
    }
}

int fv_take_copies(fv_view *view, uint32_t n_parts) {
    if (make_room(view) < 0) return -1;
    sort_by_part(view, n_parts);
    const size_t size = (size_t)view->row_bytes;
    for (uint32_t slot = 0; slot < view->n_used; slot++) {
        const uint32_t upcoming = view->held[FV_MIN(slot + ROWS_AHEAD, view->n_used - 1)].row;
        fv_fetch_row(fv_shared_row(view, upcoming), view->row_bytes);
        /* The shared row is read once: another thread may be merging into it. */
        char *const origin = view->origins + slot * size;
        memcpy(origin, fv_shared_row(view, view->held[slot].row), size);
        memcpy(view->homes[1] + slot * size, origin, size);
    }
    return 0;
}
