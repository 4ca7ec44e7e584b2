#include "table.h"

#include <stdlib.h>
#include <string.h>

static void place(fv_table *table, fv_pair pair) {
    const size_t mask = ((size_t)1 << table->bits) - 1;
    size_t at = fv_first_place(table, pair.key);
    while (table->pairs[at].value != FV_ABSENT) at = (at + 1) & mask;
    table->pairs[at] = pair;
    const size_t bit = fv_filter_bit(table, pair.key);
    table->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
}

int fv_reserve(fv_table *table, size_t count) {
    fv_table grown = {NULL, NULL, FV_MAX(table->bits, 4), table->count};
    while ((size_t)1 << grown.bits < 2 * count) grown.bits++;
    if (grown.bits == table->bits) return 0;
    const size_t n_places = (size_t)1 << grown.bits, filter_bytes = n_places << FV_FILTER_BITS >> 3;
    if (!(grown.pairs = malloc(n_places * sizeof(fv_pair) + filter_bytes))) return -1;
    memset(grown.pairs, 0xFF, n_places * sizeof(fv_pair));
    grown.filter = memset(grown.pairs + n_places, 0, filter_bytes);
    for (size_t at = 0; table->pairs && at < (size_t)1 << table->bits; at++) {
        if (table->pairs[at].value != FV_ABSENT) place(&grown, table->pairs[at]);
    }
    free(table->pairs);
    *table = grown;
    return 0;
}

int fv_put(fv_table *table, uint32_t key, uint32_t value) {
    if (fv_reserve(table, (size_t)table->count + 1) < 0) return -1;
    place(table, (fv_pair){key, value});
    table->count++;
    return 0;
}
