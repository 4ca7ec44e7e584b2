/* Rows of float32s as decimal text, whatever the locale. */
#ifndef FV_DECIMAL_H
#define FV_DECIMAL_H

#include <stdint.h>

/* The most that a number takes, with the space before it. */
enum { FV_DECIMAL_BYTES = 18 };

/* Returns the end of the number, or NULL if there is none. */
const char *fv_parse_number(const char *text, float *value);

/* Writes enough digits to read back exactly, and returns their end. */
char *fv_format_number(float value, char *text);

/* Parses lines of a key and `width` plain numbers, from text that ends in a newline. Stops after
 * `max_rows`, or before the first line of any other form, which the caller must deal with. Keys go
 * to `keys`, each with all but the last of the blanks after it, and a newline. Advances `text` and
 * `keys`; returns the number of rows. */
int64_t fv_parse_rows(const char **text, const char *end, int64_t width, int64_t max_rows,
                      float *rows, char **keys);

/* Writes each value after a space. Returns the end. */
char *fv_format_row(const float *row, int64_t width, char *text);

#endif
