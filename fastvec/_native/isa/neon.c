#include "../dispatch.h"

#ifdef FV_HAS_NEON_KERNELS
#define FV_SIMD_NEON
#define FV_KERNELS fv_kernels_neon
#include "../kernels/all.h"
#endif
