#include <immintrin.h>

typedef __m256 vec;
#define VEC_WIDTH 8
#define VEC_REGISTERS 16

#define vec_load _mm256_loadu_ps
#define vec_store _mm256_storeu_ps
#define vec_fill _mm256_set1_ps
#define vec_add _mm256_add_ps
#define vec_sub _mm256_sub_ps
#define vec_mul _mm256_mul_ps
#define vec_div _mm256_div_ps
#define vec_inverse_sqrt _mm256_rsqrt_ps
#define vec_min _mm256_min_ps
#define vec_fma _mm256_fmadd_ps

FV_INLINE vec vec_load_counts(const int32_t *source) {
    return _mm256_cvtepi32_ps(_mm256_loadu_si256((const __m256i *)source));
}

FV_INLINE vec vec_load_bytes(const int8_t *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)source)));
}

FV_INLINE vec vec_abs(vec x) { return _mm256_andnot_ps(vec_fill(-0.0f), x); }

FV_INLINE vec vec_if_negative(vec x, vec a, vec b) { return _mm256_blendv_ps(b, a, x); }

FV_INLINE vec vec_shift_to_exponent(vec x) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23));
}

/* Each fold halves the partial sums of two vectors and interleaves them in one. */
FV_INLINE vec fold_singles(vec a, vec b) {
    return vec_add(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
}

FV_INLINE vec fold_pairs(vec a, vec b) {
    return vec_add(_mm256_blend_ps(a, b, 0xCC), _mm256_shuffle_ps(a, b, 0x4E));
}

FV_INLINE vec vec_sums(const vec v[VEC_WIDTH]) {
    const vec low = fold_pairs(fold_singles(v[0], v[1]), fold_singles(v[2], v[3]));
    const vec high = fold_pairs(fold_singles(v[4], v[5]), fold_singles(v[6], v[7]));
    return vec_add(_mm256_blend_ps(low, high, 0xF0), _mm256_permute2f128_ps(low, high, 0x21));
}
