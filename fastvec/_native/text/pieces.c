#include "pieces.h"

#include <stdlib.h>
#include <string.h>

#include "../random.h"
#include "separators.h"

/* Pieces are cut a batch at a time, and their slots fetched, before any is looked up. */
enum { BATCH = 64, FIRST_SLOT_BITS = 10 };

typedef struct {
    uint64_t key;
    uint32_t start, length;
} piece;

/* The piece that starts at `start`. The padding ends the last one. */
FV_INLINE piece cut_piece(const char *text, uint32_t start, uint64_t separators) {
    uint32_t end = start;
    for (;;) {
        const uint64_t bytes = eight_bytes(text + end);
        /* The lowest bit set here is the top bit of the first byte that is a space or below. */
        const uint64_t low = (bytes - EACH_BYTE(' ' + 1)) & ~bytes & EACH_BYTE(0x80);
        end += low ? (uint32_t)fv_trailing_zeros(low) / 8 : 8;
        if (is_separator(text[end], separators)) break;
        end++;
    }
    const uint32_t length = end - start;
    if (length <= 8) {
        return (piece){eight_bytes(text + start) & ~UINT64_C(0) >> (64 - 8 * length), start,
                       length};
    }
    uint64_t hash = eight_bytes(text + end - 8);
    for (uint32_t at = start; at + 8 < end; at += 8) hash = fv_hash(hash, eight_bytes(text + at));
    return (piece){hash, start, length};
}

FV_INLINE size_t home_slot(uint64_t key, int slot_bits) {
    return (size_t)((key ^ key >> 32) * FV_GOLDEN_RATIO >> (64 - slot_bits));
}

/* The slot that holds the piece, or the empty one where it belongs. */
FV_INLINE fv_piece_slot *find_slot(const fv_piece_table *table, const char *text, piece wanted) {
    const size_t mask = ((size_t)1 << table->slot_bits) - 1;
    for (size_t at = home_slot(wanted.key, table->slot_bits);; at = (at + 1) & mask) {
        fv_piece_slot *slot = table->slots + at;
        if (slot->key == wanted.key && slot->length == wanted.length) {
            if (wanted.length <= 8) return slot;
            const char *spelling = table->spellings + table->starts[slot->number];
            if (memcmp(spelling, text + wanted.start, wanted.length) == 0) return slot;
        }
        if (slot->length == 0) return slot;
    }
}

static void look_up(const fv_piece_table *table, const char *text, const piece *batch, int count,
                    fv_scan *scan) {
    uint32_t n_pieces = scan->n_pieces;
    for (int k = 0; k < count; k++, n_pieces++) {
        const fv_piece_slot *slot = table->slots ? find_slot(table, text, batch[k]) : NULL;
        if (slot && slot->length) {
            scan->pieces[n_pieces] = slot->number;
        } else {
            scan->pieces[n_pieces] = batch[k].start;
            scan->misses[scan->n_misses++] = n_pieces;
        }
    }
    scan->n_pieces = n_pieces;
}

void fv_scan_text(const fv_piece_table *table, const char *text, uint32_t length, fv_scan *scan) {
    scan->n_pieces = scan->n_misses = scan->n_lines = 0;
    for (uint32_t at = 0; at < length;) {
        piece batch[BATCH];
        int count = 0;
        while (count < BATCH && at < length) {
            if (!is_separator(text[at], IN_TEXT)) {
                batch[count] = cut_piece(text, at, IN_TEXT);
                if (table->slots)
                    FV_PREFETCH(table->slots + home_slot(batch[count].key, table->slot_bits));
                at += batch[count++].length;
            }
            if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) {
                scan->line_ends[scan->n_lines++] = scan->n_pieces + (uint32_t)count;
            }
            at++;
        }
        look_up(table, text, batch, count, scan);
    }
}

static int double_slots(fv_piece_table *table) {
    const int bits = table->slots ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    const size_t n_slots = (size_t)1 << bits;
    size_t *starts = realloc(table->starts, (n_slots / 2 + 1) * sizeof *starts);
    if (!starts) return -1;
    table->starts = starts;
    starts[0] = 0;
    fv_piece_slot *slots = calloc(n_slots, sizeof *slots);
    if (!slots) return -1;
    for (size_t old = 0; table->slots && old < n_slots / 2; old++) {
        if (table->slots[old].length == 0) continue;
        size_t at = home_slot(table->slots[old].key, bits);
        while (slots[at].length) at = (at + 1) & (n_slots - 1);
        slots[at] = table->slots[old];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_bits = bits;
    return 0;
}

static int append_spelling(fv_piece_table *table, const char *spelling, uint32_t length) {
    const size_t start = table->starts[table->n_pieces], end = start + length + 1;
    if (end > table->spellings_capacity) {
        char *grown = realloc(table->spellings, 2 * end);
        if (!grown) return -1;
        table->spellings = grown;
        table->spellings_capacity = 2 * end;
    }
    memcpy(table->spellings + start, spelling, length);
    table->spellings[end - 1] = ' ';
    table->starts[++table->n_pieces] = end;
    return 0;
}

FV_INLINE int64_t add_piece(fv_piece_table *table, const char *text, uint64_t separators) {
    const int half_full = table->n_pieces >= ((size_t)1 << table->slot_bits) / 2;
    if (half_full && double_slots(table) < 0) return -1;
    const piece added = cut_piece(text, 0, separators);
    fv_piece_slot *slot = find_slot(table, text, added);
    if (slot->length == 0) {
        if (append_spelling(table, text, added.length) < 0) return -1;
        *slot = (fv_piece_slot){added.key, added.length, table->n_pieces - 1};
    }
    return slot->number;
}

int fv_add_misses(fv_piece_table *table, const char *text, fv_scan *scan) {
    for (uint32_t k = 0; k < scan->n_misses; k++) {
        uint32_t *entry = scan->pieces + scan->misses[k];
        const int64_t number = add_piece(table, text + *entry, IN_TEXT);
        if (number < 0) return -1;
        *entry = (uint32_t)number;
    }
    scan->n_misses = 0;
    return 0;
}

int64_t fv_add_piece(fv_piece_table *table, const char *text) {
    return add_piece(table, text, IN_FIELDS);
}

const char *fv_find_piece(const fv_piece_table *table, const char *text, uint32_t *number) {
    if (!table->slots || is_separator(*text, IN_FIELDS)) return NULL;
    const fv_piece_slot *slot = find_slot(table, text, cut_piece(text, 0, IN_FIELDS));
    *number = slot->number;
    return slot->length ? text + slot->length : NULL;
}

void fv_clear_pieces(fv_piece_table *table) {
    free(table->slots);
    free(table->spellings);
    free(table->starts);
    *table = (fv_piece_table){0};
}
