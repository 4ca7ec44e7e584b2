typedef __m512i cells, products;

#define cells_load _mm512_loadu_si512
#define cells_store _mm512_storeu_si512
#define cells_fill _mm512_set1_epi16
#define cells_add _mm512_adds_epi16
#define cells_sub _mm512_subs_epi16
#define cells_mul _mm512_mulhrs_epi16
#define cells_add_wrapping _mm512_add_epi16
#define products_zero _mm512_setzero_si512
#define products_as_vec _mm512_cvtepi32_ps

FV_INLINE cells cells_shift(cells x, int bits) {
    return _mm512_srav_epi16(x, cells_fill((cell)bits));
}

FV_INLINE cells cells_top_bits(cells x, int bits) {
    return _mm512_srl_epi16(x, _mm_cvtsi32_si128(16 - bits));
}

FV_INLINE vec vec_load_cells(const cell *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)source)));
}

FV_INLINE void vec_store_cells(cell *target, vec x) {
    _mm256_storeu_si256((__m256i *)target, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(x)));
}

FV_INLINE products products_add(products sums, cells a, cells b) {
#ifdef FV_VNNI
    /* For the intrinsic, GCC copies the sums to another register and back. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "vm"(b));
#else
    sums = _mm512_add_epi32(sums, _mm512_madd_epi16(a, b));
    VEC_KEEP(sums);
#endif
    return sums;
}

/* A factor is held twice in 32 bits, since only a broadcast of those takes no shuffle. */
FV_INLINE vec vec_to_factors(vec x) {
    const __m512i twice = _mm512_set4_epi32(0x0D0C0D0C, 0x09080908, 0x05040504, 0x01000100);
    return _mm512_castsi512_ps(_mm512_shuffle_epi8(_mm512_cvtps_epi32(x), twice));
}

FV_INLINE cells cells_factor(float factor) { return _mm512_castps_si512(vec_fill(factor)); }

FV_INLINE cells cells_fma(cells factor, cells x, cells sum) {
    sum = _mm512_add_epi16(sum, cells_mul(factor, x));
    VEC_KEEP(sum);
    return sum;
}
