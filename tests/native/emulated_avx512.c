/* Stands in for isa/portable.c: the AVX-512 kernels, on SIMDe's plain C versions of the intrinsics.
 * QEMU cannot run AVX-512, and many processors lack it. */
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
#define _IMMINTRIN_H_INCLUDED /* keeps GCC's own intrinsics out */
#define __asm__(...)          /* there are no registers to pin these vectors to */

#define FV_SIMD_AVX512
#define FV_KERNELS fv_kernels_portable
#include "kernels/all.h"
