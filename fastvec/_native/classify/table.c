#include "table.h"

#include <stdlib.h>
#include <string.h>

static void place(fv_table *table, fv_pair pair) {
    const size_t mask = ((size_t)1 << table->bits) - 1;
    size_t at = fv_first_place(table, pair.key);
    while (table->pairs[at].value != FV_ABSENT) at = (at + 1) & mask;
    table->pairs[at] = pair;
}

int fv_reserve(fv_table *table, size_t count) {
    fv_table grown = {NULL, FV_MAX(table->bits, 4), table->count};
    while ((size_t)1 << grown.bits < 2 * count) grown.bits++;
    if (grown.bits == table->bits) return 0;
    if (!(grown.pairs = malloc(sizeof(fv_pair) << grown.bits))) return -1;
    memset(grown.pairs, 0xFF, sizeof(fv_pair) << grown.bits);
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
