#define FV_TARGET "avx2,fma,prfchw"
#define FV_SIMD_AVX2
#define FV_KERNELS fv_kernels_avx2
#define FV_SOURCE "../kernels/all.h"
#include "x86.h"
