#define FV_TARGET "avx512f,avx512bw,avx2,fma,prfchw"
#define FV_SIMD_AVX512
#define FV_KERNELS fv_kernels_avx512
#define FV_SOURCE "../kernels/all.h"
#include "x86.h"
