#include "arpa.h"

#include <math.h>
#include <string.h>

#include "../compiler.h"
#include "../text/decimal.h"

static const float LOG_OF_ZERO = -99.0f; /* as SRILM writes it */

FV_INLINE const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

/* Returns the start of the next field or the line's end, or NULL if this field is no logarithm. */
static const char *parse_logarithm(const char *at, float *value) {
    const char *end = fv_parse_number(at, value);
    if (!end && (strncmp(at, "-inf", 4) == 0 || strncmp(at, "-Inf", 4) == 0)) {
        *value = -INFINITY;
        end = at + (strncmp(at + 4, "inity", 5) == 0 ? 9 : 4);
    }
    const int is_whole = end && (*end == '\n' || skip_blanks(end) > end) && *value < INFINITY;
    return is_whole ? skip_blanks(end) : NULL;
}

/* Returns the line's newline, or NULL. */
static const char *parse_line(const fv_piece_table *vocabulary, const char *at,
                              const fv_arpa_lines *lines, int64_t number) {
    float *const log_probability = lines->log_probabilities + number;
    if (!(at = parse_logarithm(at, log_probability)) || *log_probability > 0.0f) return NULL;
    for (int k = 0; k < lines->order; k++) {
        if (!(at = fv_find_piece(vocabulary, at, lines->words + number * lines->order + k))) {
            return NULL;
        }
        at = skip_blanks(at);
    }
    lines->backoffs[number] = 0.0f;
    if (*at != '\n') at = parse_logarithm(at, lines->backoffs + number);
    return at && *at == '\n' ? at : NULL;
}

int64_t fv_parse_arpa(const fv_piece_table *vocabulary, const char **text, const char *end,
                      const fv_arpa_lines *lines) {
    int64_t count = 0;
    while (*text < end) {
        const char *at = skip_blanks(*text);
        if (*at != '\n') {
            if (!(at = parse_line(vocabulary, at, lines, count))) break;
            count++;
        }
        *text = at + 1;
    }
    return count;
}

/* The last parent, from `first` on, whose children start at or before `child`. */
static int64_t find_parent(const fv_trie *trie, int depth, int64_t child, int64_t first) {
    const uint32_t *starts = trie->levels[depth].starts;
    const int64_t last = trie->levels[depth - 1].size - 1;
    int64_t step = 1; /* it is usually near, so the steps grow and then shrink */
    for (; first + step <= last && starts[first + step] <= child; step *= 2) first += step;
    while (step /= 2) first += first + step <= last && starts[first + step] <= child ? step : 0;
    return first;
}

FV_INLINE char *format_logarithm(float value, char *text) {
    return fv_format_number(value < LOG_OF_ZERO - 1.0f ? LOG_OF_ZERO : value, text);
}

int64_t fv_format_arpa(const fv_trie *trie, const fv_piece_table *vocabulary, int depth,
                       int64_t begin, int64_t end, char **text, const char *limit) {
    const fv_level level = trie->levels[depth];
    int64_t path[FV_MAX_ORDER] = {0};
    char *out = *text;
    for (; begin < end; begin++) {
        const size_t *spans[FV_MAX_ORDER];
        size_t length = 2 * FV_DECIMAL_BYTES + 1;
        path[depth] = begin;
        for (int k = depth; k >= 0; k--) {
            if (path[k] >= trie->levels[k].size) return -1;
            const uint32_t word = trie->levels[k].words[path[k]];
            if (word >= vocabulary->n_pieces) return -1;
            spans[k] = vocabulary->starts + word;
            length += spans[k][1] - spans[k][0];
            if (k > 0) path[k - 1] = find_parent(trie, k, path[k], path[k - 1]);
        }
        if (length > (size_t)(limit - out)) break;

        out = format_logarithm(level.log_probabilities[begin], out);
        *out++ = '\t';
        for (int k = 0; k <= depth; k++) {
            memcpy(out, vocabulary->spellings + spans[k][0], spans[k][1] - spans[k][0]);
            out += spans[k][1] - spans[k][0];
        }
        if (level.backoffs) {
            out[-1] = '\t';
            out = format_logarithm(level.backoffs[begin], out) + 1;
        }
        out[-1] = '\n';
    }
    *text = out;
    return begin;
}
