#define FV_TARGET "avx2,fma,prfchw"
#define FV_SIMD_AVX2
#define FV_INT16 fv_int16_avx2
#define FV_SOURCE "../kernels/trainers.h"
#include "x86.h"
