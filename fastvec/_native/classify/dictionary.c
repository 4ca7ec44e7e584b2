#include "dictionary.h"

#include <string.h>

#define LABEL_PREFIX "__label__"

static uint32_t find_entry(const fv_dictionary *dictionary, const char *token, size_t length,
                           uint32_t hash) {
    const fv_table *const table = &dictionary->entries;
    if (!fv_may_hold(table, hash)) return FV_ABSENT;
    for (size_t at = fv_first_place(table, hash);; at++) {
        const uint32_t entry = table->pairs[at = fv_seek(table, hash, at)].value;
        if (entry == FV_ABSENT) return entry;
        const char *const spelling = dictionary->spellings + dictionary->starts[entry];
        if (strncmp(spelling, token, length) == 0 && spelling[length] == '\0') return entry;
    }
}

int fv_index_entries(fv_dictionary *dictionary, uint32_t n_entries) {
    if (fv_reserve(&dictionary->entries, n_entries) < 0) return -1;
    for (uint32_t entry = 0; entry < n_entries; entry++) {
        const char *const spelling = dictionary->spellings + dictionary->starts[entry];
        const size_t length = strlen(spelling);
        const uint32_t hash = fv_hash_word(spelling, (int64_t)length);
        if (find_entry(dictionary, spelling, length, hash) != FV_ABSENT) return 1;
        if (fv_put(&dictionary->entries, hash, entry) < 0) return -1;
    }
    return 0;
}

FV_INLINE int starts_with(const char *token, int64_t length, const char *start) {
    return (size_t)length >= strlen(start) && memcmp(token, start, strlen(start)) == 0;
}

fv_word fv_find_word(const fv_dictionary *dictionary, const char *token, int64_t length,
                     uint32_t hash) {
    fv_word word;
    const uint32_t entry = find_entry(dictionary, token, (size_t)length, hash);
    const int is_end =
        length == strlen(FV_END_OF_TEXT) && starts_with(token, length, FV_END_OF_TEXT);
    word.row = entry < dictionary->n_words ? entry : FV_ABSENT;
    word.is_label =
        entry == FV_ABSENT ? starts_with(token, length, LABEL_PREFIX) : word.row == FV_ABSENT;
    word.has_ngrams = dictionary->scheme.max_n > 0 && !word.is_label && !is_end;
    return word;
}

int fv_list_buckets(fv_dictionary *dictionary, uint32_t *buckets, int64_t count) {
    fv_table *const slots = &dictionary->slots;
    for (int64_t k = 0; k < count; k++) {
        FV_PREFETCH(slots->pairs + fv_first_place(slots, buckets[FV_MIN(k + 16, count - 1)]));
        uint32_t slot = fv_value_of(slots, buckets[k]);
        if (slot == FV_ABSENT && fv_put(slots, buckets[k], slot = slots->count) < 0) return -1;
        buckets[k] = dictionary->n_words + slot;
    }
    return 0;
}
