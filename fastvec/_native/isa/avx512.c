#include "../dispatch.h"

#ifdef FV_HAS_X86_KERNELS
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx2,fma,prfchw"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx2,fma,prfchw")
#endif

#define FV_SIMD_AVX512
#define FV_KERNELS fv_kernels_avx512
#include "../kernels/all.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
