#define FV_INT16 fv_int16_portable
#include "../kernels/trainers.h"
