#define FV_KERNELS fv_kernels_portable
#include "../kernels/all.h"
