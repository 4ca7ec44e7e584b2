#include "probing.h"

#include <math.h>
#include <string.h>

#include "../text/separators.h"
#include "sentences.h"

/* A look-up is a cache miss, so a batch's slots are all fetched before any is read. */
enum { BATCH = 256, WORD_BATCH = 64, KEY_BYTES = 8 };
/* A table that is 99% full has no run this long. Without a limit, noise in a file of gigabytes
 * would be searched again for each word. */
enum { LONGEST_RUN = 1 << 20 };

FV_INLINE float float_at(const uint8_t *place) {
    float value;
    memcpy(&value, place, sizeof value);
    return value;
}

/* Appleby's MurmurHash64A, with a seed of zero. */
FV_INLINE uint64_t word_key(const char *word, uint64_t length) {
    const uint64_t odd = UINT64_C(0xc6a4a7935bd1e995);
    uint64_t key = length * odd, tail = 0;
    for (; length >= 8; length -= 8, word += 8) {
        const uint64_t block = eight_bytes(word) * odd;
        key = (key ^ (block ^ block >> 47) * odd) * odd;
    }
    if (length) {
        while (length) tail = tail << 8 | (uint8_t)word[--length];
        key = (key ^ tail) * odd;
    }
    key = (key ^ key >> 47) * odd;
    return key ^ key >> 47;
}

FV_INLINE uint64_t longer_key(uint64_t key, uint32_t word_before) {
    return key * UINT64_C(8978948897894561157) ^
           ((uint64_t)word_before + 1) * UINT64_C(17894857484156487943);
}

/* `inverse` is UINT64_MAX / n_slots. The quotient that it gives is at most one too low, and takes a
 * tenth of a division's time. */
FV_INLINE uint64_t home_of(uint64_t key, uint64_t n_slots, uint64_t inverse) {
#if defined(__SIZEOF_INT128__)
    const uint64_t rest = key - (uint64_t)((__uint128_t)key * inverse >> 64) * n_slots;
    return rest >= n_slots ? rest - n_slots : rest;
#else
    (void)inverse;
    return key % n_slots;
#endif
}

/* What follows the key in its slot, or NULL. */
FV_INLINE const uint8_t *find_value(const fv_hash_table *table, uint64_t key, uint64_t slot,
                                    int *is_damaged) {
    for (uint64_t left = FV_MIN(table->n_slots, LONGEST_RUN); left > 0; left--) {
        const uint8_t *place = table->slots + slot * table->slot_bytes;
        const uint64_t found = eight_bytes(place);
        if (found == 0) return NULL;
        if (found == key) return place + KEY_BYTES;
        slot = slot + 1 < table->n_slots ? slot + 1 : 0;
    }
    *is_damaged = 1;
    return NULL;
}

FV_INLINE int64_t find_word(const fv_probing *model, uint64_t key, uint64_t home) {
    int is_damaged = 0;
    uint32_t number = 0;
    const uint8_t *value = find_value(&model->words, key, home, &is_damaged);
    if (value) memcpy(&number, value, sizeof number);
    return is_damaged || number >= model->n_words ? FV_DAMAGED : (int64_t)number;
}

int64_t fv_probe_word(const fv_probing *model, const char *word, uint64_t length) {
    const uint64_t key = word_key(word, length);
    return find_word(model, key, key % model->words.n_slots);
}

uint32_t fv_probing_id(const fv_probing *model, uint32_t number) {
    if (number == 0) return FV_UNKNOWN;
    if (number == model->start) return FV_START;
    if (number == model->end) return FV_END;
    return number + (number < model->start) + (number < model->end);
}

FV_INLINE uint32_t number_of(const fv_probing *model, uint32_t id) {
    if (id <= FV_END) return id == FV_START ? model->start : id == FV_END ? model->end : 0;
    uint32_t number = id - FV_END;
    number += number >= FV_MIN(model->start, model->end);
    return number + (number >= FV_MAX(model->start, model->end));
}

FV_INLINE int is_blank(char byte) {
    return (uint8_t)byte <= ' ' && (byte == ' ' || byte == 0 || (byte >= '\t' && byte <= '\r'));
}

int64_t fv_probe_words(const fv_probing *model, const char *text, uint32_t length, uint32_t *ids) {
    const fv_hash_table table = model->words;
    const uint64_t inverse = UINT64_MAX / table.n_slots;
    int64_t n_ids = 0;
    for (const char *at = text, *end = text + length; at < end;) {
        uint64_t keys[WORD_BATCH], homes[WORD_BATCH];
        int count = 0;
        while (count < WORD_BATCH) {
            while (at < end && is_blank(*at)) at++;
            if (at == end) break;
            const char *word = at;
            while (at < end && !is_blank(*at)) at++;
            keys[count] = word_key(word, (uint64_t)(at - word));
            homes[count] = home_of(keys[count], table.n_slots, inverse);
            FV_PREFETCH(table.slots + homes[count] * table.slot_bytes);
            count++;
        }
        for (int k = 0; k < count; k++) {
            const int64_t number = find_word(model, keys[k], homes[k]);
            if (number == FV_DAMAGED) return FV_DAMAGED;
            ids[n_ids++] = fv_probing_id(model, (uint32_t)number);
        }
    }
    return n_ids;
}

/* An n-gram is looked for only if the (n - 1)-grams that end at its word and at the word before
 * were both found. A word scores as the longest that is found, plus the back-offs of longer
 * contexts. */
static int probe_batch(const fv_probing *model, const uint32_t *text, int count, int bos,
                       float *scores) {
    uint64_t keys[BATCH], homes[BATCH];
    uint32_t numbers[BATCH];
    float longest[BATCH];
    const uint8_t *values[BATCH]; /* of the last level's n-gram that ends at each word */
    uint8_t asked[BATCH];
    int is_damaged = 0;
    for (int at = 0; at < count; at++) {
        keys[at] = numbers[at] = number_of(model, text[at]);
        values[at] = model->levels[0].slots + numbers[at] * model->levels[0].slot_bytes;
        FV_PREFETCH(values[at]);
    }
    for (int at = 0; at < count; at++) {
        longest[at] = float_at(values[at]);
        scores[at] = 0.0f;
        if (!bos && text[at] == FV_START) values[at] = NULL;
    }
    for (int depth = 1; depth < model->order; depth++) {
        const fv_hash_table table = model->levels[depth];
        const uint64_t inverse = UINT64_MAX / table.n_slots;
        int n_asked = 0;
        /* Backwards, so that each context is read before it is cleared. */
        for (int at = count - 1; at >= depth; at--) {
            if (values[at - 1] && text[at] != FV_START) {
                scores[at] += float_at(values[at - 1] + sizeof(float));
                if (values[at] && !signbit(longest[at])) {
                    keys[at] = longer_key(keys[at], numbers[at - depth]);
                    homes[at] = home_of(keys[at], table.n_slots, inverse);
                    FV_PREFETCH(table.slots + homes[at] * table.slot_bytes);
                    asked[n_asked++] = (uint8_t)at;
                }
            }
            values[at] = NULL;
        }
        for (int k = 0; k < n_asked && !is_damaged; k++) {
            const int at = asked[k];
            values[at] = find_value(&table, keys[at], homes[at], &is_damaged);
            if (values[at]) longest[at] = float_at(values[at]), scores[at] = 0.0f;
        }
        if (n_asked == 0) break;
    }
    for (int at = 0; at < count; at++) {
        scores[at] -= fabsf(longest[at]);
        is_damaged |= !(scores[at] < INFINITY);
    }
    return is_damaged;
}

int fv_probe_text(const fv_probing *model, const uint32_t *text, int64_t begin, int64_t end,
                  int bos, float *scores) {
    while (begin < end) {
        const int64_t first = FV_MAX(begin - model->order + 1, 0); /* the first word's context */
        const int count = (int)FV_MIN(end - first, BATCH);
        float batch[BATCH];
        if (probe_batch(model, text + first, count, bos, batch)) return FV_DAMAGED;
        for (; begin < first + count; begin++) scores[begin] = batch[begin - first];
    }
    return 0;
}
