/* Takes HTML and URLs out of UTF-8 text, in time that is linear in its length.
 *
 * Nothing reaches from one document into the next, so any run of whole documents may be cleaned by
 * itself. tests/text/cleaning_reference.py gives the same rules as regular expressions. */
#ifndef FV_MARKUP_H
#define FV_MARKUP_H

#include <stddef.h>

typedef struct {
    char name[40]; /* without the &, and ending in a NUL */
    char text[8];  /* likewise; at most a quarter longer than the entity */
} fv_entity;

typedef struct {
    const fv_entity *entities; /* sorted; "#128" to "#159" stand for those numbers */
    size_t n_entities;
    const char *spared; /* a piece that starts with this stays as it is */
    size_t spared_length;
    int has_lines; /* whether LF and CR end a document, or are only white space */
} fv_cleaning;

/* Each needs a NUL at text[length], and returns the length that it wrote. */

/* `out` needs length + length / 4 bytes. */
size_t fv_strip_html(const fv_cleaning *how, const char *text, size_t length, char *out);

/* `out` needs `length` bytes. */
size_t fv_strip_urls(const fv_cleaning *how, const char *text, size_t length, char *out);

#endif
