#include <immintrin.h>

typedef __m512 vec;
#define VEC_WIDTH 16
#define VEC_REGISTERS 32

#define vec_load _mm512_loadu_ps
#define vec_store _mm512_storeu_ps
#define vec_fill _mm512_set1_ps
#define vec_add _mm512_add_ps
#define vec_sub _mm512_sub_ps
#define vec_mul _mm512_mul_ps
#define vec_div _mm512_div_ps
#define vec_abs _mm512_abs_ps
#define vec_inverse_sqrt _mm512_rsqrt14_ps
#define vec_min _mm512_min_ps
#define vec_fma _mm512_fmadd_ps

FV_INLINE vec vec_load_counts(const int32_t *source) {
    return _mm512_cvtepi32_ps(_mm512_loadu_si512(source));
}

FV_INLINE vec vec_load_bytes(const int8_t *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)source)));
}

FV_INLINE vec vec_if_negative(vec x, vec a, vec b) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(x, _mm512_setzero_ps(), _CMP_LT_OQ), b, a);
}

FV_INLINE vec vec_shift_to_exponent(vec x) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23));
}

/* Each fold halves the partial sums of two vectors and interleaves them in one. */
FV_INLINE vec fold_singles(vec a, vec b) {
    return vec_add(_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
}

FV_INLINE vec fold_pairs(vec a, vec b) {
    return vec_add(_mm512_mask_blend_ps(0xCCCC, a, b), _mm512_shuffle_ps(a, b, 0x4E));
}

FV_INLINE vec fold_quads(vec a, vec b) {
    return vec_add(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}

FV_INLINE vec fold_four(const vec v[4]) {
    return fold_pairs(fold_singles(v[0], v[1]), fold_singles(v[2], v[3]));
}

FV_INLINE vec vec_sums(const vec v[VEC_WIDTH]) {
    return fold_quads(fold_quads(fold_four(v), fold_four(v + 4)),
                      fold_quads(fold_four(v + 8), fold_four(v + 12)));
}
