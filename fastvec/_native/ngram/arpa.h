/* The lines of an ARPA file: a log probability, an n-gram's words, and perhaps a back-off. */
#ifndef FV_ARPA_H
#define FV_ARPA_H

#include "../text/pieces.h"
#include "trie.h"

typedef struct {
    int order;
    uint32_t *words; /* `order` for each line */
    float *log_probabilities, *backoffs;
} fv_arpa_lines;

/* Parses lines from padded text that ends in a newline, and passes over blank ones. Stops before a
 * line of any other form, or with a word that `vocabulary` lacks. Advances `text`, and returns the
 * number of n-grams. `lines` must have room for one more than that. */
int64_t fv_parse_arpa(const fv_piece_table *vocabulary, const char **text, const char *end,
                      const fv_arpa_lines *lines);

/* Writes n-grams [begin, end) of levels[depth] for as long as they fit before `limit`. Advances
 * `text`, and returns the first n-gram that it did not write; or -1 if the trie is damaged. */
int64_t fv_format_arpa(const fv_trie *trie, const fv_piece_table *vocabulary, int depth,
                       int64_t begin, int64_t end, char **text, const char *limit);

#endif
