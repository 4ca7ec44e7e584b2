/* For any processor. GCC and Clang map their generic vectors onto its own; other compilers get a
 * struct and plain loops. */
#include <math.h>
#include <string.h>

#define VEC_WIDTH 4
#define VEC_REGISTERS 16
#define EACH_LANE FV_UNROLL for (int k = 0; k < VEC_WIDTH; k++)

#if defined(__GNUC__) && !defined(FV_PLAIN_C)
typedef float vec __attribute__((vector_size(VEC_WIDTH * sizeof(float))));
#define LANE(x, k) (x)[k]
#define DEFINE_ARITHMETIC(name, op) \
    FV_INLINE vec name(vec a, vec b) { return a op b; }
#else
typedef struct {
    float lanes[VEC_WIDTH];
} vec;
#define LANE(x, k) (x).lanes[k]
#define DEFINE_ARITHMETIC(name, op)                      \
    FV_INLINE vec name(vec a, vec b) {                   \
        EACH_LANE LANE(a, k) = LANE(a, k) op LANE(b, k); \
        return a;                                        \
    }
#endif

DEFINE_ARITHMETIC(vec_add, +)
DEFINE_ARITHMETIC(vec_sub, -)
DEFINE_ARITHMETIC(vec_mul, *)
DEFINE_ARITHMETIC(vec_div, /)

FV_INLINE vec vec_fma(vec a, vec b, vec c) { return vec_add(vec_mul(a, b), c); }

FV_INLINE vec vec_load(const float *source) {
    vec x;
    memcpy(&x, source, sizeof x);
    return x;
}

FV_INLINE void vec_store(float *target, vec x) { memcpy(target, &x, sizeof x); }

FV_INLINE vec vec_fill(float value) {
    const float lanes[VEC_WIDTH] = {value, value, value, value};
    return vec_load(lanes);
}

FV_INLINE vec vec_load_counts(const int32_t *source) {
    float lanes[VEC_WIDTH];
    EACH_LANE lanes[k] = (float)source[k];
    return vec_load(lanes);
}

FV_INLINE vec vec_load_bytes(const int8_t *source) {
    float lanes[VEC_WIDTH];
    EACH_LANE lanes[k] = (float)source[k];
    return vec_load(lanes);
}

FV_INLINE vec vec_inverse_sqrt(vec x) {
    EACH_LANE LANE(x, k) = sqrtf(LANE(x, k));
    return vec_div(vec_fill(1.0f), x);
}

/* The next four work on the bits, since a branch on a score's sign cannot be predicted. */
typedef union {
    vec floats;
    uint32_t bits[VEC_WIDTH];
} vec_bits;

FV_INLINE vec vec_abs(vec x) {
    vec_bits result = {x};
    EACH_LANE result.bits[k] &= 0x7FFFFFFFu;
    return result.floats;
}

FV_INLINE vec vec_if_negative(vec x, vec a, vec b) {
    vec_bits test = {x}, negative = {a}, result = {b};
    EACH_LANE result.bits[k] ^= (result.bits[k] ^ negative.bits[k]) & (0u - (test.bits[k] >> 31));
    return result.floats;
}

FV_INLINE vec vec_min(vec a, vec b) { return vec_if_negative(vec_sub(a, b), a, b); }

FV_INLINE vec vec_shift_to_exponent(vec x) {
    vec_bits result = {x};
    EACH_LANE result.bits[k] <<= 23;
    return result.floats;
}

FV_INLINE vec vec_sums(const vec v[VEC_WIDTH]) {
    float sums[VEC_WIDTH];
    EACH_LANE sums[k] = (LANE(v[k], 0) + LANE(v[k], 1)) + (LANE(v[k], 2) + LANE(v[k], 3));
    return vec_load(sums);
}
