#include "../dispatch.h"

#ifdef FV_HAS_NEON_KERNELS
#define FV_SIMD_NEON
#define FV_INT16 fv_int16_neon
#include "../kernels/trainers.h"
#endif
