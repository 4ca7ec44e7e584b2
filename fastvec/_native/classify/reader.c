#include "reader.h"

#include <stdlib.h>

#include "../text/separators.h"

/* Each step is taken for a batch of tokens, so that their reads from memory overlap. */
enum { BATCH = 128, KEY_PARTS = 3, KEY_BYTES = 8 * KEY_PARTS, WAYS = 2 };
enum { MOST_IN_A_BLOCK = 33 }; /* tokens that end in 64 bytes, and the end of the text */
enum { MOST_SET_BITS = 15 };   /* more words would seldom be met again */

typedef struct {
    uint64_t key[KEY_PARTS]; /* the word itself, and zeros after it */
    uint32_t hash;
    int16_t n_rows; /* -1 for a label */
    uint16_t uses;
} cached_word;

typedef struct {
    uint64_t key[KEY_PARTS];
    const char *start;
    int64_t length;
    size_t set; /* the first of the entries that may hold it */
    uint32_t hash;
    fv_sum sum; /* of -1 rows for a label */
} token;

struct fv_reader {
    fv_queue queue;
    int set_bits;
    cached_word *words;
    float *sums, *new_sums; /* a row for each of those, and for each token of a batch */
    char *bracketed;
    int64_t bracketed_capacity;
    token batch[BATCH];
    uint32_t hashes[BATCH + FV_LONGEST_NGRAM]; /* of words whose runs are still to be added */
    int n_hashes;
};

FV_INLINE int64_t row_bytes(const fv_encoder *encoder) {
    return encoder->stride * (int64_t)sizeof(float);
}

FV_INLINE int64_t set_bytes(const fv_encoder *encoder) {
    return WAYS * ((int64_t)sizeof(cached_word) + row_bytes(encoder));
}

static int set_bits(const fv_encoder *encoder, int64_t cache_bytes) {
    int bits = 1;
    while (bits < MOST_SET_BITS && set_bytes(encoder) << (bits + 1) <= cache_bytes) bits++;
    return bits;
}

int64_t fv_reader_bytes(const fv_encoder *encoder, int64_t cache_bytes) {
    const int64_t own = (int64_t)sizeof(fv_reader) + 2 * FV_LINE_BYTES + BATCH * row_bytes(encoder);
    return own + (set_bytes(encoder) << set_bits(encoder, cache_bytes));
}

fv_reader *fv_open_reader(const fv_encoder *encoder, int64_t cache_bytes, void *memory) {
    fv_reader *const reader = fv_next_line(memory);
    reader->queue.encoder = encoder;
    reader->set_bits = set_bits(encoder, cache_bytes);
    reader->new_sums = fv_next_line(reader + 1);
    reader->words = (cached_word *)(reader->new_sums + BATCH * encoder->stride);
    reader->sums = (float *)(reader->words + ((size_t)WAYS << reader->set_bits));
    return reader;
}

void fv_close_reader(fv_reader *reader) {
    if (reader) free(reader->bracketed);
}

/* `n_readable` may be more than the token's length. */
FV_INLINE void set_token(const fv_reader *reader, const char *start, int64_t length,
                         int64_t n_readable, token *word) {
    static const uint64_t ones_then_zeros[2 * KEY_PARTS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const char *const mask = (const char *)ones_then_zeros + KEY_BYTES - FV_MIN(length, KEY_BYTES);
    char spare[KEY_BYTES] = {0};
    const char *const bytes = n_readable < KEY_BYTES ? memcpy(spare, start, (size_t)length) : start;
    uint64_t hash = 0;
    FV_UNROLL for (int k = 0; k < KEY_PARTS; k++) {
        const uint64_t part = word->key[k] = eight_bytes(bytes + 8 * k) & eight_bytes(mask + 8 * k);
        hash = (hash ^ part ^ part >> 32) * FV_GOLDEN_RATIO;
    }
    word->start = start;
    word->length = length;
    word->set = WAYS * (size_t)(hash >> (64 - reader->set_bits));
    FV_PREFETCH(reader->words + word->set);
}

/* A bit for each of 64 bytes that is a space or below. Past the text's end they count as NULs. */
FV_INLINE uint64_t low_bytes(const char *block, int64_t n_readable) {
    char spare[64];
    if (n_readable < 64) block = memcpy(memset(spare, 0, sizeof spare), block, (size_t)n_readable);
    uint64_t bits = 0;
    FV_UNROLL for (int k = 0; k < 8; k++) {
        const uint64_t bytes = eight_bytes(block + 8 * k);
        const uint64_t are_above = ((bytes & EACH_BYTE(0x7F)) + EACH_BYTE(0x7F - ' ')) | bytes;
        /* The product gathers the top bits of the bytes in its own top byte. */
        bits |= (~are_above & EACH_BYTE(0x80)) * UINT64_C(0x02040810204081) >> 56 << 8 * k;
    }
    return bits;
}

FV_INLINE int holds(const cached_word *entry, const token *word) {
    uint64_t difference = word->length > KEY_BYTES;
    FV_UNROLL for (int k = 0; k < KEY_PARTS; k++) difference |= entry->key[k] ^ word->key[k];
    return difference == 0;
}

/* Of a set's two entries, the one that was used less lately. The other's uses fade. */
FV_INLINE size_t make_room(cached_word *words, size_t set) {
    const size_t place = set + (words[set + 1].uses < words[set].uses);
    words[place ^ 1].uses -= (uint16_t)(words[place ^ 1].uses / 4);
    return place;
}

/* Fills the batch from `*text` on, and returns its size. `*text` becomes NULL at the end. */
static int cut_batch(fv_reader *reader, const char **text, const char *end) {
    static const char end_of_text[KEY_BYTES] = FV_END_OF_TEXT;
    const char *const first = *text;
    const int64_t length = end - first;
    int64_t start = 0;
    int count = 0;
    *text = NULL;
    for (int64_t block = 0; block <= length; block += 64) {
        if (count > BATCH - MOST_IN_A_BLOCK) {
            *text = first + start;
            return count;
        }
        for (uint64_t low = low_bytes(first + block, length - block); low; low &= low - 1) {
            const int64_t at = block + fv_trailing_zeros(low);
            if (at < length && !is_separator(first[at], IN_TEXT)) continue;
            if (at > start) {
                token *const word = reader->batch + count++;
                set_token(reader, first + start, at - start, length - start, word);
                if (word->key[0] == eight_bytes(end_of_text)) return count;
            }
            if (at == length) break;
            start = at + 1;
        }
    }
    set_token(reader, end_of_text, strlen(FV_END_OF_TEXT), KEY_BYTES, reader->batch + count);
    return count + 1;
}

/* Gives each token that is in the cache its sum, and lists the others. Returns their number. */
static int recall_words(fv_reader *reader, int count, token **new_words) {
    const fv_encoder *const encoder = reader->queue.encoder;
    const fv_table *const entries = &encoder->dictionary->entries;
    int n_new = 0;
    for (token *word = reader->batch; word < reader->batch + count; word++) {
        const size_t place = word->set + (size_t)holds(reader->words + word->set + 1, word);
        cached_word *const entry = reader->words + place;
        if (holds(entry, word)) {
            word->sum = (fv_sum){reader->sums + (int64_t)place * encoder->stride, entry->n_rows};
            word->hash = entry->hash;
            entry->uses = (uint16_t)FV_MIN(entry->uses + 1, UINT8_MAX);
            FV_PREFETCH(word->sum.values);
        } else {
            word->sum = (fv_sum){reader->new_sums + n_new * encoder->stride, 0};
            word->hash = fv_hash_word(word->start, word->length);
            FV_PREFETCH(entries->filter + fv_filter_bit(entries, word->hash) / 8);
            FV_PREFETCH(entries->pairs + fv_first_place(entries, word->hash));
            new_words[n_new++] = word;
        }
    }
    return n_new;
}

/* Orders a word's own row, and its character n-grams. Returns -1 if out of memory. */
static int order_word(fv_reader *reader, token *word) {
    const fv_dictionary *const dictionary = reader->queue.encoder->dictionary;
    const fv_word found = fv_find_word(dictionary, word->start, word->length, word->hash);
    const int64_t length = found.has_ngrams ? word->length + 2 : 0;
    if (length > reader->bracketed_capacity) {
        char *const grown = realloc(reader->bracketed, 2 * (size_t)length);
        if (!grown) return -1;
        reader->bracketed = grown;
        reader->bracketed_capacity = 2 * length;
    }
    char *const bracketed = reader->bracketed;
    if (length) {
        bracketed[0] = '<';
        memcpy(bracketed + 1, word->start, (size_t)word->length);
        bracketed[length - 1] = '>';
    }
    const fv_ngram_scheme scheme = dictionary->scheme;
    int64_t begin = 0;
    do {
        uint32_t *const buckets = fv_next_buckets(&reader->queue);
        int64_t count = 0;
        while (begin < length && count < FV_FULL_ORDER) {
            count += fv_ngrams_at(scheme, bracketed, length, begin++, buckets + count, INT64_MAX);
        }
        fv_order_rows(&reader->queue, &word->sum, (int)count,
                      begin < length ? FV_ABSENT : found.row);
    } while (begin < length);
    word->sum.n_rows -= found.is_label;
    return 0;
}

static void keep_word(fv_reader *reader, const token *word) {
    const fv_encoder *const encoder = reader->queue.encoder;
    const cached_word *const set = reader->words + word->set;
    if (word->length > KEY_BYTES || holds(set, word) || holds(set + 1, word)) return;
    const size_t place = make_room(reader->words, word->set);
    reader->words[place] = (cached_word){{0}, word->hash, (int16_t)word->sum.n_rows, 1};
    memcpy(reader->words[place].key, word->key, KEY_BYTES);
    memcpy(reader->sums + (int64_t)place * encoder->stride, word->sum.values,
           (size_t)row_bytes(encoder));
}

static void add_words(fv_reader *reader, int count, fv_sum *total) {
    void *sums[BATCH];
    int n_sums = 0;
    for (const token *word = reader->batch; word < reader->batch + count; word++) {
        if (word->sum.n_rows < 0) continue;
        sums[n_sums++] = word->sum.values;
        reader->hashes[reader->n_hashes++] = word->hash;
        total->n_rows += word->sum.n_rows;
    }
    const fv_encoder *const encoder = reader->queue.encoder;
    if (n_sums) encoder->kernels->add_rows(sums, n_sums, encoder->stride, total->values);
}

/* Adds the runs of words that start at all but the last `n_left` of the hashes. */
static void add_runs(fv_reader *reader, int n_left, fv_sum *total) {
    const fv_dictionary *const dictionary = reader->queue.encoder->dictionary;
    const int n_starts = FV_MAX(reader->n_hashes - n_left, 0);
    for (int start = 0; start < n_starts && dictionary->word_ngrams > 1;) {
        uint32_t *const buckets = fv_next_buckets(&reader->queue);
        int count = 0;
        for (; start < n_starts && count < FV_FULL_ORDER; start++) {
            count += fv_run_buckets(dictionary, reader->hashes + start, reader->n_hashes - start,
                                    buckets + count);
        }
        fv_order_rows(&reader->queue, total, count, FV_ABSENT);
    }
    fv_fill_orders(&reader->queue);
    reader->n_hashes -= n_starts;
    memmove(reader->hashes, reader->hashes + n_starts, (size_t)reader->n_hashes * sizeof(uint32_t));
}

int64_t fv_read_text(fv_reader *reader, const char *text, int64_t length, float *hidden) {
    const fv_encoder *const encoder = reader->queue.encoder;
    const char *const end = text + length;
    fv_sum total = {memset(hidden, 0, (size_t)row_bytes(encoder)), 0};
    reader->n_hashes = reader->queue.n_orders = reader->queue.n_buckets = 0;
    while (text) {
        token *new_words[BATCH];
        const int count = cut_batch(reader, &text, end),
                  n_new = recall_words(reader, count, new_words);
        memset(reader->new_sums, 0, (size_t)(n_new * row_bytes(encoder)));
        for (int k = 0; k < n_new; k++) {
            if (order_word(reader, new_words[k]) < 0) return -1;
        }
        fv_fill_orders(&reader->queue);
        add_words(reader, count, &total);
        for (int k = 0; k < n_new; k++) keep_word(reader, new_words[k]); /* not before: it evicts */
        add_runs(reader, text ? encoder->dictionary->word_ngrams - 1 : 0, &total);
    }
    const float share = total.n_rows ? 1.0f / (float)total.n_rows : 0.0f;
    for (int64_t column = 0; column < encoder->width; column++) hidden[column] *= share;
    return total.n_rows;
}
