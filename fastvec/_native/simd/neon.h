#include <arm_neon.h>
#include <string.h>

typedef float32x4_t vec;
#define VEC_WIDTH 4
#define VEC_REGISTERS 32

#define vec_load vld1q_f32
#define vec_store vst1q_f32
#define vec_fill vdupq_n_f32
#define vec_add vaddq_f32
#define vec_sub vsubq_f32
#define vec_mul vmulq_f32
#define vec_div vdivq_f32
#define vec_abs vabsq_f32
#define vec_min vminq_f32

FV_INLINE vec vec_load_counts(const int32_t *source) { return vcvtq_f32_s32(vld1q_s32(source)); }

FV_INLINE vec vec_load_bytes(const int8_t *source) {
    int32_t four;
    memcpy(&four, source, sizeof four);
    return vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four))))));
}

FV_INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }

/* The estimate alone has only eight bits. */
FV_INLINE vec vec_inverse_sqrt(vec x) {
    const vec estimate = vrsqrteq_f32(x);
    return vmulq_f32(estimate, vrsqrtsq_f32(vmulq_f32(x, estimate), estimate));
}

FV_INLINE vec vec_if_negative(vec x, vec a, vec b) { return vbslq_f32(vcltzq_f32(x), a, b); }

FV_INLINE vec vec_shift_to_exponent(vec x) {
    return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x), 23));
}

FV_INLINE vec vec_sums(const vec v[VEC_WIDTH]) {
    return vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
}
