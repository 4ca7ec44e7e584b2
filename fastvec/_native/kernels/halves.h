/* float16 to float32, exactly. It has no branch, so the compiler makes vectors of it. */
#include <stdint.h>
#include <string.h>

static void widen_halves(const uint16_t *restrict halves, int64_t size, float *restrict floats) {
    for (int64_t at = 0; at < size; at++) {
        const uint32_t magnitude = halves[at] & 0x7fffu, sign = (halves[at] & 0x8000u) << 16;
        /* The exponent's bias grows by 112; that of infinity and NaN, by as much again. */
        const uint32_t normal = (magnitude << 13) + (112u << 23 << (magnitude >= 0x7c00u));
        const float small = (float)(int32_t)magnitude * 0x1p-24f;
        const uint32_t is_small = -(uint32_t)(magnitude < 0x400u);
        uint32_t bits;
        memcpy(&bits, &small, sizeof bits);
        bits = sign | (bits & is_small) | (normal & ~is_small);
        memcpy(floats + at, &bits, sizeof bits);
    }
}
