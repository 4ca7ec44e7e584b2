#include "cooccurrence.h"

#include "../compiler.h"

enum { PLACES_AHEAD = 8 };

int64_t fv_copy_known(const uint32_t *ids, const int64_t *offsets, int64_t n_documents,
                      uint32_t n_words, uint32_t *text) {
    int64_t length = 0;
    for (int64_t document = 0; document < n_documents; document++) {
        for (int64_t at = offsets[document]; at < offsets[document + 1]; at++) {
            text[length] = ids[at];
            length += ids[at] < n_words;
        }
        text[length++] = FV_BREAK;
    }
    return length;
}

int fv_index_places(const uint32_t *text, int64_t length, uint32_t first, uint32_t n_words,
                    int64_t *next, int64_t *places, int64_t capacity) {
    for (int64_t at = 0; at < length; at++) {
        const uint32_t word = text[at] - first;
        if (word >= n_words) continue;
        if (next[word] < 0 || next[word] >= capacity) return -1;
        places[next[word]++] = at;
    }
    return 0;
}

FV_INLINE void add(const fv_counter *counter, uint64_t column, double weight) {
    counter->sums[column] += weight;
    counter->seen[column / 64] |= UINT64_C(1) << column % 64;
    counter->seen_groups[column / 4096] |= UINT64_C(1) << column / 64 % 64;
}

/* Writes the sums that are not zero, in order, and clears them. */
FV_INLINE int64_t take_row(const fv_counter *counter, int32_t *columns, float *values) {
    int64_t count = 0;
    for (int64_t top = 0; top <= counter->n_columns / 4096; top++) {
        for (uint64_t *groups = counter->seen_groups + top; *groups; *groups &= *groups - 1) {
            const int64_t group = 64 * top + fv_trailing_zeros(*groups);
            for (uint64_t *bits = counter->seen + group; *bits; *bits &= *bits - 1) {
                const int64_t column = 64 * group + fv_trailing_zeros(*bits);
                columns[count] = (int32_t)column;
                values[count++] = (float)counter->sums[column];
                counter->sums[column] = 0.0;
            }
        }
    }
    return count;
}

/* Positions are numbered from the far left of the window. */
FV_INLINE void count_side(const fv_counter *counter, int64_t place, const int step, int64_t reach) {
    int64_t first_column = (counter->left - (step < 0)) * counter->position_stride;
    for (int64_t distance = 0; distance < reach; distance++) {
        place += step;
        const int is_inside = step < 0 ? place >= 0 : place < counter->length;
        const uint32_t word = is_inside ? counter->text[place] : FV_BREAK;
        if (word >= counter->n_words) {
            const int64_t marker = first_column + counter->n_words + (step > 0);
            if (counter->markers) add(counter, (uint64_t)marker, counter->weights[distance]);
            return;
        }
        add(counter, (uint64_t)(first_column + word), counter->weights[distance]);
        first_column += step * counter->position_stride;
    }
}

void fv_count_places(const fv_counter *shared, const int64_t *places, int64_t n_places) {
    const fv_counter counter = *shared;
    for (int64_t k = 0; k < n_places; k++) {
        if (k + PLACES_AHEAD < n_places) {
            const int64_t upcoming = places[k + PLACES_AHEAD];
            FV_PREFETCH(counter.text + FV_MAX(upcoming - counter.left, 0));
            FV_PREFETCH(counter.text + FV_MIN(upcoming + counter.right, counter.length - 1));
        }
        count_side(&counter, places[k], -1, counter.left);
        count_side(&counter, places[k], 1, counter.right);
    }
}

int64_t fv_take_row(const fv_counter *shared, int32_t *columns, float *values) {
    const fv_counter counter = *shared;
    return take_row(&counter, columns, values);
}

int64_t fv_count_document(const fv_counter *shared, const uint32_t *ids, int64_t length,
                          int32_t *columns, float *values) {
    const fv_counter counter = *shared;
    for (int64_t at = 0; at < length; at++) {
        if (ids[at] < counter.n_columns) add(&counter, ids[at], 1.0);
    }
    return take_row(&counter, columns, values);
}
