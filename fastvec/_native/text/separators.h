/* Finding the bytes that end a piece of text, eight at a time. */
#ifndef FV_SEPARATORS_H
#define FV_SEPARATORS_H

#include <string.h>

#include "../compiler.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* A bit for each byte that ends a piece. */
#define IN_TEXT (UINT64_C(1) << ' ' | 0x1F << '\t' | 1) /* space, \t\n\v\f\r, NUL */
#define IN_FIELDS (IN_TEXT ^ (1 << '\v' | 1 << '\f'))

FV_INLINE int is_separator(char byte, uint64_t separators) {
    return (unsigned char)byte <= ' ' && separators >> byte & 1;
}

FV_INLINE uint64_t eight_bytes(const void *place) {
    uint64_t bytes;
    memcpy(&bytes, place, sizeof bytes);
    return bytes;
}

#endif
