typedef int16x8_t cells;
typedef int32x4_t products;

#define cells_load vld1q_s16
#define cells_store vst1q_s16
#define cells_fill vdupq_n_s16
#define cells_add vqaddq_s16
#define cells_sub vqsubq_s16
#define cells_mul vqrdmulhq_s16
#define products_as_vec vcvtq_f32_s32

FV_INLINE cells cells_add_wrapping(cells a, cells b) {
    return vreinterpretq_s16_u16(vaddq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

FV_INLINE cells cells_shift(cells x, int bits) { return vshlq_s16(x, cells_fill((cell)-bits)); }

FV_INLINE cells cells_top_bits(cells x, int bits) {
    return vreinterpretq_s16_u16(
        vshlq_u16(vreinterpretq_u16_s16(x), cells_fill((cell)(bits - 16))));
}

FV_INLINE vec vec_load_cells(const cell *source) {
    return vcvtq_f32_s32(vmovl_s16(vld1_s16(source)));
}

FV_INLINE void vec_store_cells(cell *target, vec x) {
    vst1_s16(target, vqmovn_s32(vcvtnq_s32_f32(x)));
}

FV_INLINE products products_zero(void) { return vdupq_n_s32(0); }

FV_INLINE products products_add(products sums, cells a, cells b) {
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
}

/* A factor is held twice in 32 bits. */
FV_INLINE vec vec_to_factors(vec x) {
    const cells whole = vreinterpretq_s16_s32(vcvtnq_s32_f32(x));
    return vreinterpretq_f32_s16(vtrn1q_s16(whole, whole));
}

FV_INLINE cells cells_factor(float factor) { return vreinterpretq_s16_f32(vec_fill(factor)); }

FV_INLINE cells cells_fma(cells factor, cells x, cells sum) {
    return cells_add_wrapping(sum, vqrdmulhq_s16(factor, x));
}
