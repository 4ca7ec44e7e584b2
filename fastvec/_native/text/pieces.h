/* Numbers the distinct pieces of a text: the runs of bytes between ASCII white space or NULs.
 *
 * Any number of threads may scan against a table at once, since scanning only reads it. The few
 * pieces that it lacks are added afterwards, by one thread, in the order of the text. */
#ifndef FV_PIECES_H
#define FV_PIECES_H

#include <stddef.h>
#include <stdint.h>

/* Text is read eight bytes at a time, so it must be followed by this many zero bytes. */
enum { FV_TEXT_PADDING = 8 };

typedef struct {
    uint64_t key;    /* a piece of up to 8 bytes itself, or a longer one's hash */
    uint32_t length; /* 0 in an empty slot */
    uint32_t number;
} fv_piece_slot;

/* All zeros is an empty table. */
typedef struct {
    fv_piece_slot *slots;
    int slot_bits;
    uint32_t n_pieces;
    char *spellings; /* every piece, each followed by a space */
    size_t *starts;  /* where each is in `spellings`, and where the next will go */
    size_t spellings_capacity;
} fv_piece_table;

/* For a text of n bytes, `pieces` and `misses` need n / 2 + 1 entries and `line_ends` needs n. */
typedef struct {
    uint32_t *pieces;    /* their numbers; for a miss, where it starts in the text */
    uint32_t *misses;    /* the places in `pieces` of those that the table lacked */
    uint32_t *line_ends; /* how many pieces come before each LF, CRLF or CR */
    uint32_t n_pieces, n_misses, n_lines;
} fv_scan;

void fv_scan_text(const fv_piece_table *table, const char *text, uint32_t length, fv_scan *scan);

/* Adds a scan's misses to the table and fills in their numbers. Returns -1 if out of memory. */
int fv_add_misses(fv_piece_table *table, const char *text, fv_scan *scan);

/* The next two are for the fields of ARPA files, which may hold form feeds and vertical tabs. */

/* Returns the number of the piece that starts `text`, and adds it if it is new. Returns -1 if out
 * of memory. */
int64_t fv_add_piece(fv_piece_table *table, const char *text);

/* If `text` starts with a piece that the table has, sets `number` and returns the piece's end. */
const char *fv_find_piece(const fv_piece_table *table, const char *text, uint32_t *number);

void fv_clear_pieces(fv_piece_table *table);

#endif
