#include "reader.h"

#include <stdlib.h>

#include "../text/separators.h"

/* Tokens are cut a batch at a time, and their entries fetched, before any is looked up. */
enum { BATCH = 64, BUCKETS_A_CALL = 256, KEY_PARTS = 3, KEY_BYTES = 8 * KEY_PARTS, WAYS = 2 };
enum { MOST_SET_BITS = 15 }; /* more words would seldom be met again */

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
} token;

struct fv_reader {
    fv_encoder encoder;
    int set_bits;
    cached_word *words;
    float *sums; /* a row for each of those, and one for a word that is too long to keep */
    void *memory;
    char *bracketed;
    int64_t bracketed_capacity;
};

fv_reader *fv_new_reader(const fv_encoder *encoder, int64_t cache_bytes) {
    fv_reader *const reader = calloc(1, sizeof *reader);
    if (!reader) return NULL;
    const size_t word_bytes = sizeof(cached_word) + (size_t)encoder->stride * sizeof(float);
    int bits = 1;
    while (bits < MOST_SET_BITS && WAYS * word_bytes << (bits + 1) <= (size_t)cache_bytes) bits++;
    const size_t n_words = (size_t)WAYS << bits;
    *reader = (fv_reader){.encoder = *encoder, .set_bits = bits};
    if (!(reader->memory = calloc((n_words + 1) * word_bytes + FV_LINE_BYTES, 1))) {
        free(reader);
        return NULL;
    }
    reader->words = fv_next_line(reader->memory);
    reader->sums = (float *)(reader->words + n_words);
    return reader;
}

void fv_free_reader(fv_reader *reader) {
    if (!reader) return;
    free(reader->memory);
    free(reader->bracketed);
    free(reader);
}

FV_INLINE void add_coded_rows(const fv_encoder *encoder, const uint32_t *rows, int64_t n_rows,
                              float *restrict sum, const int64_t part_width) {
    const fv_input_rows inputs = encoder->inputs;
    const int64_t n_whole = encoder->width / part_width, rest = encoder->width % part_width;
    const int64_t n_parts = n_whole + (rest > 0);
    for (int64_t k = 0; k < n_rows; k++) {
        const uint8_t *const codes = inputs.codes + rows[k] * n_parts;
        const float length = inputs.length_codes ? inputs.lengths[inputs.length_codes[rows[k]]] : 1;
        for (int64_t part = 0; part < n_whole; part++) {
            const float *centroid =
                inputs.centroids + (FV_CENTROIDS * part + codes[part]) * part_width;
            for (int64_t at = 0; at < part_width; at++) {
                sum[part * part_width + at] += length * centroid[at];
            }
        }
        for (int64_t at = 0, done = n_whole * part_width; at < rest; at++) {
            sum[done + at] +=
                length * inputs.centroids[FV_CENTROIDS * done + codes[n_whole] * rest + at];
        }
    }
}

static void add_input_rows(const fv_encoder *encoder, const uint32_t *rows, int64_t n_rows,
                           float *sum) {
    if (encoder->inputs.values) {
        void *places[BUCKETS_A_CALL + FV_LONGEST_NGRAM];
        const int64_t row_bytes = encoder->width * (int64_t)sizeof(float);
        for (int64_t k = 0; k < n_rows; k++) {
            places[k] = (void *)(encoder->inputs.values + rows[k] * row_bytes);
        }
        if (n_rows) encoder->kernels->add_rows(places, n_rows, encoder->width, sum);
    } else if (encoder->inputs.part_width == 2) { /* the usual one, which then is unrolled */
        add_coded_rows(encoder, rows, n_rows, sum, 2);
    } else {
        add_coded_rows(encoder, rows, n_rows, sum, encoder->inputs.part_width);
    }
}

/* Returns how many rows count in the mean. */
static int64_t add_buckets(const fv_encoder *encoder, uint32_t *buckets, int64_t count,
                           float *sum) {
    const int64_t n_rows = fv_rows_of_buckets(encoder->dictionary, buckets, count);
    add_input_rows(encoder, buckets, n_rows, sum);
    return encoder->counts_unlisted ? count : n_rows;
}

/* The same for a word's character n-grams; or -1 if out of memory. */
static int64_t add_ngrams(fv_reader *reader, const token *word, float *sum) {
    const int64_t length = word->length + 2;
    if (length > reader->bracketed_capacity) {
        char *const grown = realloc(reader->bracketed, 2 * (size_t)length);
        if (!grown) return -1;
        reader->bracketed = grown;
        reader->bracketed_capacity = 2 * length;
    }
    char *const bracketed = reader->bracketed;
    bracketed[0] = '<';
    memcpy(bracketed + 1, word->start, (size_t)word->length);
    bracketed[length - 1] = '>';

    const fv_ngram_scheme scheme = reader->encoder.dictionary->scheme;
    int64_t n_rows = 0;
    for (int64_t begin = 0; begin < length;) {
        uint32_t buckets[BUCKETS_A_CALL + FV_LONGEST_NGRAM];
        int64_t count = 0;
        while (begin < length && count < BUCKETS_A_CALL) {
            count += fv_ngrams_at(scheme, bracketed, length, begin++, buckets + count, INT64_MAX);
        }
        n_rows += add_buckets(&reader->encoder, buckets, count, sum);
    }
    return n_rows;
}

FV_INLINE uint64_t bytes_before(const char *at, const char *end) {
    if (end - at >= 8) return eight_bytes(at);
    uint64_t bytes = 0;
    if (at < end) memcpy(&bytes, at, (size_t)(end - at));
    return bytes;
}

FV_INLINE token cut_token(const fv_reader *reader, const char *start, const char *end) {
    const char *at = start;
    for (;;) {
        const uint32_t n_bytes = bytes_above_space(bytes_before(at, end));
        at += n_bytes;
        if (at == end || is_separator(*at, IN_TEXT)) break;
        at++;
    }
    token cut = {.start = start, .length = at - start};
    uint64_t hash = 0;
    FV_UNROLL for (int k = 0; k < KEY_PARTS; k++) {
        const int64_t n_bytes = FV_MAX(FV_MIN(cut.length - 8 * k, 8), 0);
        const uint64_t mask = (UINT64_C(1) << 4 * n_bytes << 4 * n_bytes) - 1;
        cut.key[k] = bytes_before(start + FV_MIN(8 * k, cut.length), end) & mask;
        hash = (hash ^ cut.key[k] ^ cut.key[k] >> 32) * FV_GOLDEN_RATIO;
    }
    cut.set = WAYS * (size_t)(hash >> (64 - reader->set_bits));
    return cut;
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

/* A text's words on their way into its hidden vector. */
typedef struct {
    float *hidden;
    int64_t n_rows;
    void *sums[BATCH]; /* still to be added */
    int n_sums;
    uint32_t hashes[BATCH + FV_LONGEST_NGRAM]; /* of words whose runs are still to be added */
    int n_hashes;
} tally;

FV_INLINE void add_sums(const fv_encoder *encoder, tally *text) {
    if (text->n_sums)
        encoder->kernels->add_rows(text->sums, text->n_sums, encoder->stride, text->hidden);
    text->n_sums = 0;
}

FV_INLINE void count_word(tally *text, float *sum, uint32_t hash, int64_t n_rows) {
    text->sums[text->n_sums++] = sum;
    text->hashes[text->n_hashes++] = hash;
    text->n_rows += n_rows;
}

FV_NOINLINE int read_new_word(fv_reader *reader, const token *word, tally *text) {
    const fv_encoder *const encoder = &reader->encoder;
    const int is_kept = word->length <= KEY_BYTES;
    const size_t place =
        is_kept ? make_room(reader->words, word->set) : (size_t)WAYS << reader->set_bits;
    float *const sum = reader->sums + place * (size_t)encoder->stride;
    add_sums(encoder, text); /* one of which may lie there */
    memset(sum, 0, (size_t)encoder->stride * sizeof *sum);
    if (is_kept) reader->words[place] = (cached_word){0};

    const fv_word found = fv_find_word(encoder->dictionary, word->start, word->length);
    const int64_t n_ngrams = found.has_ngrams ? add_ngrams(reader, word, sum) : 0;
    if (n_ngrams < 0) return -1;
    const int64_t n_own = found.row != FV_ABSENT, n_rows = n_own + n_ngrams;
    add_input_rows(encoder, &found.row, n_own, sum);
    if (!found.is_label) count_word(text, sum, found.hash, n_rows);
    if (is_kept) {
        cached_word *const entry = reader->words + place;
        *entry = (cached_word){{0}, found.hash, (int16_t)(found.is_label ? -1 : n_rows), 1};
        memcpy(entry->key, word->key, KEY_BYTES);
    }
    return 0;
}

/* Adds the runs of words that start at all but the last `n_left` of the hashes. */
static void add_runs(const fv_encoder *encoder, tally *text, int n_left) {
    const int n_starts = FV_MAX(text->n_hashes - n_left, 0);
    for (int start = 0; start < n_starts && encoder->dictionary->word_ngrams > 1;) {
        uint32_t buckets[BUCKETS_A_CALL + FV_LONGEST_NGRAM];
        int count = 0;
        for (; start < n_starts && count < BUCKETS_A_CALL; start++) {
            count += fv_run_buckets(encoder->dictionary, text->hashes + start,
                                    text->n_hashes - start, buckets + count);
        }
        text->n_rows += add_buckets(encoder, buckets, count, text->hidden);
    }
    text->n_hashes -= n_starts;
    memmove(text->hashes, text->hashes + n_starts, (size_t)text->n_hashes * sizeof(uint32_t));
}

int64_t fv_read_text(fv_reader *reader, const char *at, int64_t length, float *hidden) {
    static const char end_of_text[KEY_BYTES + 8] = FV_END_OF_TEXT;
    const fv_encoder *const encoder = &reader->encoder;
    const char *const end = at + length;
    tally text;
    text.hidden = memset(hidden, 0, (size_t)encoder->stride * sizeof *hidden);
    text.n_rows = text.n_sums = text.n_hashes = 0;
    for (int is_over = 0; !is_over;) {
        token batch[BATCH];
        int count = 0;
        for (; count < BATCH && !is_over; count++) {
            while (at < end && is_separator(*at, IN_TEXT)) at++;
            if (at < end) {
                batch[count] = cut_token(reader, at, end);
                at += batch[count].length;
                at += at < end;
            } else {
                batch[count] = cut_token(reader, end_of_text, end_of_text + sizeof end_of_text);
            }
            FV_PREFETCH(reader->words + batch[count].set);
            is_over = batch[count].key[0] == eight_bytes(end_of_text);
        }
        for (const token *word = batch; word < batch + count; word++) {
            const size_t place = word->set + (size_t)holds(reader->words + word->set + 1, word);
            cached_word *const entry = reader->words + place;
            if (!holds(entry, word)) {
                if (read_new_word(reader, word, &text) < 0) return -1;
                continue;
            }
            float *const sum = reader->sums + place * (size_t)encoder->stride;
            FV_PREFETCH(sum);
            entry->uses = (uint16_t)FV_MIN(entry->uses + 1, UINT8_MAX);
            if (entry->n_rows >= 0) count_word(&text, sum, entry->hash, entry->n_rows);
        }
        add_sums(encoder, &text);
        add_runs(encoder, &text, is_over ? 0 : encoder->dictionary->word_ngrams - 1);
    }
    const float share = text.n_rows ? 1.0f / (float)text.n_rows : 0.0f;
    for (int64_t column = 0; column < encoder->width; column++) hidden[column] *= share;
    return text.n_rows;
}
