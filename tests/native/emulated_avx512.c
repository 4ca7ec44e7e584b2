/* Stands in for isa/portable.c, or with FV_INT16 for portable_int16.c: the AVX-512 kernels, on
 * SIMDe's plain C versions of the intrinsics. QEMU cannot run AVX-512, and many processors lack it.
 */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

#ifndef _mm512_shuffle_f32x4 /* SIMDe 0.7 has the function but not the alias */
#define _mm512_shuffle_f32x4 simde_mm512_shuffle_f32x4
#endif
#ifndef _mm512_rsqrt14_ps
#define _mm512_rsqrt14_ps(x) _mm512_div_ps(_mm512_set1_ps(1.0f), _mm512_sqrt_ps(x))
#endif
#ifndef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps(x) \
    __builtin_convertvector((int32_t __attribute__((vector_size(64))))(x), __m512)
#endif
#undef _mm512_madd_epi16 /* its alias has the wrong arguments */
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#ifndef _mm512_cvtps_epi32
static __m512i _mm512_cvtps_epi32(__m512 x) {
    int32_t whole[16];
    for (int k = 0; k < 16; k++) whole[k] = (int32_t)lrintf(x[k]);
    return _mm512_loadu_si512(whole);
}
#endif
#ifndef _mm512_cvtepi16_epi32
#define _mm512_cvtepi16_epi32(x)                                                      \
    ((__m512i) __builtin_convertvector((int16_t __attribute__((vector_size(32))))(x), \
                                       int32_t __attribute__((vector_size(64)))))
#endif
#ifndef _mm512_cvtepi8_epi32
#define _mm512_cvtepi8_epi32(x)                                                      \
    ((__m512i) __builtin_convertvector((int8_t __attribute__((vector_size(16))))(x), \
                                       int32_t __attribute__((vector_size(64)))))
#endif
#ifndef _mm512_srav_epi16
#define _mm512_srav_epi16(x, bits)                              \
    ((__m512i)((int16_t __attribute__((vector_size(64))))(x) >> \
               (int16_t __attribute__((vector_size(64))))(bits)))
#endif
#define _IMMINTRIN_H_INCLUDED /* keeps GCC's own intrinsics out */
#define __asm__(...)          /* there are no registers to pin these vectors to */

#define FV_SIMD_AVX512
#ifdef FV_INT16
#include "kernels/trainers.h"
#else
#define FV_KERNELS fv_kernels_portable
#include "kernels/all.h"
#endif
