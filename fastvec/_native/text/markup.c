#include "markup.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "separators.h"

/* Each < may start a tag, so without a limit on those in a tag's quotes the time is quadratic. */
enum { MOST_QUOTED_BRACKETS = 16 };

/* Tags that may stand inside a word, and attributes that need no value. */
static const char *const INLINE[] = {"b", "i", "u", "em", "strong", "sub", "mark", "wbr", NULL};
static const char *const FLAGS[] = {
    "allowfullscreen", "async",    "autoplay", "checked",   "compact",  "controls",
    "defer",           "disabled", "hidden",   "itemscope", "multiple", "noshade",
    "nowrap",          "open",     "readonly", "required",  "selected", NULL};

typedef struct {
    const fv_cleaning *how;
    const char *start, *end;
    const char *copied; /* all before this has been written, or passed over */
    char *out;
    const char *piece_end; /* of the last piece that was tested for being spared */
    int is_spared;
    const char *unclosed[3]; /* up to here no comment, script or style is closed */
} pass;

static int is_letter(char c) { return (unsigned)((c | 32) - 'a') < 26; }
static int is_digit(char c) { return (unsigned)(c - '0') < 10; }
static int is_alnum(char c) { return is_letter(c) || is_digit(c); }
static int is_in_name(char c) { return is_alnum(c) || c == '-' || c == ':' || c == '_'; }

static int ends_document(const pass *p, const char *at) {
    return at == p->end || ((*at == '\n' || *at == '\r') && p->how->has_lines);
}

static const char *after_spaces(const pass *p, const char *at) {
    while (is_separator(*at, IN_TEXT) && !ends_document(p, at)) at++;
    return at;
}

static const char *after_name(const char *at) {
    while (is_in_name(*at)) at++;
    return at;
}

/* Where `word`, in any case, ends if it starts at `at`; or NULL. */
static const char *after(const char *at, const char *word) {
    for (; *word; at++, word++) {
        if ((is_letter(*at) ? *at | 32 : *at) != *word) return NULL;
    }
    return at;
}

static int is_one_of(const char *name, const char *end, const char *const *words) {
    while (*words && after(name, *words) != end) words++;
    return *words != NULL;
}

static const char *find(const pass *p, const char *from, char byte) {
    const char *found = memchr(from, byte, (size_t)(p->end - from));
    return found ? found : p->end;
}

/* The first of two bytes at or after `from`. `next` keeps where each was last found. */
static const char *find_either(const pass *p, const char *from, const char *bytes,
                               const char *next[2]) {
    for (int k = 0; k < 2; k++) {
        if (!next[k] || next[k] < from) next[k] = find(p, from, bytes[k]);
    }
    return next[0] < next[1] ? next[0] : next[1];
}

static int is_spared(pass *p, const char *at) {
    const size_t length = p->how->spared_length;
    if (length == 0 || at < p->piece_end) return p->is_spared;
    const char *first = at;
    while (first > p->start && !is_separator(first[-1], IN_TEXT)) first--;
    if (after(first, "\xef\xbb\xbf")) first += 3;
    while (!is_separator(*at, IN_TEXT)) at++;
    p->piece_end = at;
    return p->is_spared = at - first >= (ptrdiff_t)length && !memcmp(first, p->how->spared, length);
}

static void replace(pass *p, const char *from, const char *to, const char *text) {
    memcpy(p->out, p->copied, (size_t)(from - p->copied));
    p->out += from - p->copied;
    while (*text) *p->out++ = *text++;
    p->copied = to;
}

/* The end of a tag, from the end of its name; or NULL if this is prose, as in "a<b and c>d". */
static const char *after_attributes(const pass *p, const char *name_end) {
    const char *first = after_spaces(p, name_end), *first_end = after_name(first);
    if (*first == '>') return first + 1;
    if (*first == '/') return *(first = after_spaces(p, first + 1)) == '>' ? first + 1 : NULL;
    if (first == name_end) return NULL;
    int is_markup = first < first_end &&
                    (*after_spaces(p, first_end) == '=' || is_one_of(first, first_end, FLAGS));
    int n_brackets = 0;
    for (const char *at = first_end; !ends_document(p, at) && *at != '<';) {
        if (*at == '>') return is_markup ? at + 1 : NULL;
        if (*at++ != '=') continue;
        const char quote = *(at = after_spaces(p, at));
        if (quote != '"' && quote != '\'') continue;
        while (*++at != quote) {
            n_brackets += *at == '<';
            if (ends_document(p, at) || n_brackets > MOST_QUOTED_BRACKETS) return NULL;
        }
        at++;
        is_markup = 1;
    }
    return NULL;
}

/* The end of a comment (0), script (1) or style (2), or NULL if its document does not close it. */
static const char *after_body(pass *p, const char *at, int kind) {
    static const char *const CLOSERS[] = {"--", "</script", "</style"};
    if (at < p->unclosed[kind]) return NULL;
    for (; !ends_document(p, at); at++) {
        const char *end = after(at, CLOSERS[kind]);
        if (end && kind) end = after_spaces(p, end);
        if (end && *end == '>') return end + 1;
    }
    p->unclosed[kind] = at;
    return NULL;
}

static const char *after_declaration(pass *p, const char *at) {
    const char *end;
    if ((end = after(at, "<!--"))) return after_body(p, end, 0);
    if ((end = after(at, "<![cdata["))) return end;
    if (!is_letter(at[2]) && at[2] != '[') return NULL;
    for (end = at + 2; !ends_document(p, end) && *end != '<'; end++) {
        if (*end == '>') return end + 1;
    }
    return NULL;
}

static void strip_tag(pass *p, const char *at) {
    const char *end, *name = at + 1 + (at[1] == '/'), *name_end = after_name(name);
    if (at[1] == '!' || at[1] == '?') {
        if ((end = after_declaration(p, at))) replace(p, at, end, " ");
        return;
    }
    if (!is_letter(*name) || after(at, "<unk>") || !(end = after_attributes(p, name_end))) return;
    const int kind = after(name, "script") == name_end ? 1 : 2 * (after(name, "style") == name_end);
    const char *body_end = kind && at[1] != '/' && end[-2] != '/' ? after_body(p, end, kind) : NULL;
    /* Between CR and LF, nothing would make one line end of two. */
    const int joins = is_one_of(name, name_end, INLINE) && !(at > p->start && at[-1] == '\r');
    replace(p, at, body_end ? body_end : end, joins ? "" : " ");
}

static int compare_names(const void *name, const void *entity) {
    return strcmp(name, ((const fv_entity *)entity)->name);
}

static const fv_entity *find_entity(const pass *p, const char *name) {
    return bsearch(name, p->how->entities, p->how->n_entities, sizeof(fv_entity), compare_names);
}

static void encode(uint32_t code, char text[5]) {
    static const unsigned char LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (int k = more; k > 0; k--, code >>= 6) text[k] = (char)(0x80 | (code & 0x3F));
    text[0] = (char)(LEADS[more] | code);
    text[more + 1] = 0;
}

static void decode_number(pass *p, const char *at) {
    const int is_hex = at[2] == 'x' || at[2] == 'X';
    const char *digits = at + 2 + is_hex, *end = digits;
    uint32_t code = 0;
    for (; is_digit(*end) || (is_hex && is_letter(*end) && (*end | 32) <= 'f'); end++) {
        const uint32_t digit = (uint32_t)(is_digit(*end) ? *end - '0' : (*end | 32) - 'a' + 10);
        if (code <= 0x10FFFF) code = code * (is_hex ? 16 : 10) + digit;
    }
    if (end == digits) return;
    char text[16];
    const fv_entity *entity = NULL;
    if (code >= 128 && code < 160) { /* which HTML reads as Windows-1252 */
        snprintf(text, sizeof text, "#%u", (unsigned)code);
        entity = find_entity(p, text);
    }
    const int is_blank = code < ' ' || (code >= 127 && code <= 160) || code > 0x10FFFF ||
                         (code >= 0xD800 && code < 0xE000);
    encode(is_blank ? ' ' : code, text);
    replace(p, at, end + (*end == ';'), entity ? entity->text : text);
}

static void decode_name(pass *p, const char *at) {
    const char *end = at + 1;
    while (is_alnum(*end)) end++;
    end += *end == ';';
    char name[sizeof p->how->entities->name] = {0};
    if ((size_t)(end - at) > sizeof name) return;
    memcpy(name, at + 1, (size_t)(end - at - 1));
    const fv_entity *entity = find_entity(p, name);
    if (entity) replace(p, at, end, entity->text);
}

static void strip_markup(pass *p, const char *at) {
    if (*at == '<') {
        strip_tag(p, at);
    } else if (at[1] == '#') {
        decode_number(p, at);
    } else {
        decode_name(p, at);
    }
}

/* Letters of two bytes may be in a URL. Wider ones, which unspaced scripts have, end it. */
static int is_in_url(char c) {
    const unsigned char byte = (unsigned char)c;
    return byte > ' ' && byte < 0xE0 && byte != 0xC2 && c != '<' && c != '>' && c != '"';
}

/* `at` is a colon or a dot, which may be the first of a URL. */
static void strip_url(pass *p, const char *at) {
    static const char *const STARTS[] = {"https://", "http://", "ftp://", "www."};
    static const int BEFORE[] = {5, 4, 3, 3};
    for (int k = *at == '.' ? 3 : 0; k < (*at == '.' ? 4 : 3); k++) {
        if (at - p->copied < BEFORE[k]) continue;
        const char *first = at - BEFORE[k], *rest = after(first, STARTS[k]), *end = rest;
        if (!rest) continue;
        const int is_a_word = !is_alnum(*rest) || (first > p->start && is_alnum(first[-1]));
        if (*at == '.' && is_a_word) return; /* as in "awww.so cute" */
        while (is_in_url(*end)) end++;
        while (end > rest && strchr(".,;:!?')]", end[-1])) end--;
        replace(p, first, end, " ");
        return;
    }
}

/* Calls `strip` at each of the two `bytes` that an earlier call has not passed over. */
FV_INLINE size_t run(const fv_cleaning *how, const char *text, size_t length, char *out,
                     const char *bytes, void (*strip)(pass *, const char *)) {
    pass p = {how, text, text + length, text, out, text, 0, {text, text, text}};
    const char *next[2] = {NULL, NULL};
    for (const char *at = text; (at = find_either(&p, at, bytes, next)) < p.end;) {
        if (!is_spared(&p, at)) strip(&p, at);
        at = p.copied > at ? p.copied : at + 1;
    }
    replace(&p, p.end, p.end, "");
    return (size_t)(p.out - out);
}

size_t fv_strip_html(const fv_cleaning *how, const char *text, size_t length, char *out) {
    return run(how, text, length, out, "<&", strip_markup);
}

size_t fv_strip_urls(const fv_cleaning *how, const char *text, size_t length, char *out) {
    return run(how, text, length, out, ":.", strip_url);
}
