/* The vector operations that kernels are written against. A file in isa/ picks one implementation
 * by defining its name before including this header. Each implementation gives:
 *
 *   vec, VEC_WIDTH                  a vector of 4, 8 or 16 floats
 *   VEC_REGISTERS                   how many the processor holds
 *   vec_load, vec_store, vec_fill   memory access (any alignment) and a broadcast
 *   vec_load_counts                 loads int32s as floats
 *   vec_load_bytes                  loads int8s as floats
 *   vec_add, _sub, _mul, _div       lane by lane
 *   vec_abs, vec_min
 *   vec_inverse_sqrt                to eleven bits or more
 *   vec_fma(a, b, c)                a * b + c
 *   vec_if_negative(x, a, b)        a where x < 0, else b
 *   vec_shift_to_exponent(x)        the low nine bits of each lane moved to the sign and exponent
 *   vec_sums(v[VEC_WIDTH])          lane k is the sum of the lanes of v[k]
 */
#ifndef FV_SIMD_H
#define FV_SIMD_H

#include "compiler.h"

#if defined(FV_SIMD_AVX512)
#include "simd/avx512.h"
#elif defined(FV_SIMD_AVX2)
#include "simd/avx2.h"
#elif defined(FV_SIMD_NEON)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

FV_INLINE vec vec_zero(void) { return vec_fill(0.0f); }

/* For a loaded value that is used twice. On x86, compilers would repeat the load inside each FMA,
 * and loads would then be the bottleneck. Also for a sum of integers, where GCC would do all of a
 * tile's products first, and run out of registers. */
#if defined(FV_SIMD_AVX512) || defined(FV_SIMD_AVX2)
#define VEC_KEEP(x) __asm__("" : "+v"(x))
#else
#define VEC_KEEP(x) ((void)0)
#endif

FV_INLINE vec vec_load_once(const float *source) {
    vec x = vec_load(source);
    VEC_KEEP(x);
    return x;
}

FV_INLINE float vec_total(vec x) {
    float lanes[VEC_WIDTH], total = 0.0f;
    vec_store(lanes, x);
    for (int lane = 0; lane < VEC_WIDTH; lane++) total += lanes[lane];
    return total;
}

#endif
