#include "decimal.h"

#include <math.h>
#include <string.h>

#include "../compiler.h"

/* Exact in a double, so that one multiplication or division by them rounds correctly. */
enum { MAX_EXACT_POWER = 22 };
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

FV_INLINE double times_ten_to(double value, int64_t exponent) {
    for (; exponent > MAX_EXACT_POWER; exponent -= MAX_EXACT_POWER) value *= 1e22;
    for (; exponent < -MAX_EXACT_POWER; exponent += MAX_EXACT_POWER) value /= 1e22;
    return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

FV_INLINE int is_digit(char byte) { return (unsigned char)(byte - '0') < 10; }
FV_INLINE int is_blank(char byte) { return byte == ' ' || byte == '\t'; }

FV_INLINE const char *parse_number(const char *at, float *value) {
    const uint64_t full = UINT64_C(1000000000000000000); /* further digits cannot matter */
    const int negative = *at == '-';
    at += negative | (*at == '+');
    const char *const first = at;
    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; is_digit(*at); at++) {
        if (digits < full)
            digits = 10 * digits + (uint64_t)(*at - '0');
        else
            exponent++;
    }
    const int has_point = *at == '.';
    for (at += has_point; is_digit(*at); at++) {
        if (digits < full) digits = 10 * digits + (uint64_t)(*at - '0'), exponent--;
    }
    if (at - first == has_point) return NULL;
    if (*at == 'e' || *at == 'E') {
        const int down = *++at == '-';
        at += down | (*at == '+');
        if (!is_digit(*at)) return NULL;
        int64_t power = 0;
        for (; is_digit(*at) && power < 1000; at++) power = 10 * power + (*at - '0');
        exponent += down ? -power : power;
    }
    *value = (float)times_ten_to((double)digits, exponent) * (float)(1 - 2 * negative);
    return at;
}

const char *fv_parse_number(const char *text, float *value) { return parse_number(text, value); }

/* Returns the start of the next line, or NULL if this one is not `width` numbers. */
static const char *parse_numbers(const char *at, int64_t width, float *row) {
    for (int64_t column = 0; column < width; column++) {
        if (!is_blank(*at)) return NULL;
        while (is_blank(*++at)) {
        }
        if (!(at = parse_number(at, row + column))) return NULL;
    }
    while (is_blank(*at)) at++;
    return *at == '\n' ? at + 1 : NULL;
}

int64_t fv_parse_rows(const char **text, const char *end, int64_t width, int64_t max_rows,
                      float *rows, char **keys) {
    int64_t n_rows = 0;
    for (; n_rows < max_rows && *text < end; n_rows++) {
        size_t key_length = 0;
        while (!is_blank((*text)[key_length]) && (*text)[key_length] != '\n') key_length++;
        while (is_blank((*text)[key_length]) && is_blank((*text)[key_length + 1])) key_length++;
        const char *next = parse_numbers(*text + key_length, width, rows + n_rows * width);
        if (is_blank(**text) || !next) break;
        memcpy(*keys, *text, key_length);
        *keys += key_length;
        *(*keys)++ = '\n';
        *text = next;
    }
    return n_rows;
}

/* Writes `digits` / 10^decimals. */
static char *write_fixed(uint32_t digits, int decimals, char *text) {
    char reversed[FV_DECIMAL_BYTES];
    int count = 0;
    for (; digits || count <= decimals; digits /= 10) reversed[count++] = (char)('0' + digits % 10);
    while (count--) {
        *text++ = reversed[count];
        if (count == decimals && count) *text++ = '.';
    }
    return text;
}

char *fv_format_number(float value, char *text) {
    if (signbit(value) && !isnan(value)) *text++ = '-';
    const float size = fabsf(value);
    if (!isfinite(size)) return (char *)memcpy(text, isnan(size) ? "nan" : "inf", 3) + 3;
    if (size == 0.0f) return write_fixed(0, 0, text);

    /* size = digits * 10^exponent. Nine digits always read back exactly; fewer often do. */
    int magnitude = (int)floor(log10(size));
    int exponent = magnitude - 6;
    uint32_t digits;
    for (;; exponent--) {
        digits = (uint32_t)(times_ten_to(size, -exponent) + 0.5);
        if (exponent == magnitude - 8 || (float)times_ten_to(digits, exponent) == size) break;
    }
    for (; digits % 10 == 0 && exponent < magnitude; digits /= 10) exponent++;
    if (digits == 10 && exponent == magnitude) digits = 1, exponent = ++magnitude; /* rounded up */

    if (-5 <= magnitude && magnitude < 7) {
        for (; exponent > 0; exponent--) digits *= 10;
        return write_fixed(digits, -exponent, text);
    }
    text = write_fixed(digits, magnitude - exponent, text);
    *text++ = 'e';
    if (magnitude < 0) *text++ = '-';
    return write_fixed((uint32_t)(magnitude < 0 ? -magnitude : magnitude), 0, text);
}

char *fv_format_row(const float *row, int64_t width, char *text) {
    for (int64_t column = 0; column < width; column++) {
        *text++ = ' ';
        text = fv_format_number(row[column], text);
    }
    return text;
}
