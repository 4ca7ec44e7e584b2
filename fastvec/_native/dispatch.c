#include "dispatch.h"

extern const fv_kernels fv_kernels_avx512, fv_kernels_avx2, fv_kernels_neon, fv_kernels_portable;
extern const fv_trainers fv_int16_vnni, fv_int16_avx512, fv_int16_avx2, fv_int16_neon,
    fv_int16_portable;

int fv_usable_isas(fv_isa isas[FV_MAX_ISAS]) {
    int count = 0;
#ifdef FV_HAS_X86_KERNELS
    /* These also ask whether the operating system saves the wider registers. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")) {
            const int has_vnni = __builtin_cpu_supports("avx512vnni");
            isas[count++] = (fv_isa){"avx512", &fv_kernels_avx512,
                                     has_vnni ? &fv_int16_vnni : &fv_int16_avx512};
        }
        isas[count++] = (fv_isa){"avx2", &fv_kernels_avx2, &fv_int16_avx2};
    }
#endif
#ifdef FV_HAS_NEON_KERNELS
    isas[count++] = (fv_isa){"neon", &fv_kernels_neon, &fv_int16_neon};
#endif
    isas[count++] = (fv_isa){"portable", &fv_kernels_portable, &fv_int16_portable};
    return count;
}
