#define FV_TARGET "avx512vnni,avx512f,avx512bw,avx2,fma,prfchw"
#define FV_SIMD_AVX512
#define FV_VNNI
#define FV_INT16 fv_int16_vnni
#define FV_SOURCE "../kernels/trainers.h"
#include "x86.h"
