typedef __m256i cells, products;

#define cells_fill _mm256_set1_epi16
#define cells_add _mm256_adds_epi16
#define cells_sub _mm256_subs_epi16
#define cells_mul _mm256_mulhrs_epi16
#define cells_add_wrapping _mm256_add_epi16
#define products_zero _mm256_setzero_si256
#define products_as_vec _mm256_cvtepi32_ps

FV_INLINE cells cells_load(const cell *source) { return _mm256_loadu_si256((const cells *)source); }

FV_INLINE void cells_store(cell *target, cells x) { _mm256_storeu_si256((cells *)target, x); }

FV_INLINE cells cells_shift(cells x, int bits) {
    return _mm256_sra_epi16(x, _mm_cvtsi32_si128(bits));
}

FV_INLINE cells cells_top_bits(cells x, int bits) {
    return _mm256_srl_epi16(x, _mm_cvtsi32_si128(16 - bits));
}

FV_INLINE vec vec_load_cells(const cell *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)source)));
}

FV_INLINE void vec_store_cells(cell *target, vec x) {
    const __m256i whole = _mm256_cvtps_epi32(x);
    _mm_storeu_si128((__m128i *)target, _mm_packs_epi32(_mm256_castsi256_si128(whole),
                                                        _mm256_extracti128_si256(whole, 1)));
}

/* Left to itself, GCC does all of a tile's products before any sum, and runs out of registers. */
#define MULTIPLY_AND_ADD(multiply, add, sum, a, b)       \
    cells product;                                       \
    __asm__(multiply " %3, %2, %1\n\t" add " %1, %0, %0" \
            : "+x"(sum), "=x"(product)                   \
            : "x"(a), "xm"(b));                          \
    return sum

FV_INLINE products products_add(products sums, cells a, cells b) {
    MULTIPLY_AND_ADD("vpmaddwd", "vpaddd", sums, a, b);
}

/* A factor is held twice in 32 bits, since only a broadcast of those takes no shuffle. */
FV_INLINE vec vec_to_factors(vec x) {
    const __m256i twice = _mm256_set_epi32(0x0D0C0D0C, 0x09080908, 0x05040504, 0x01000100,
                                           0x0D0C0D0C, 0x09080908, 0x05040504, 0x01000100);
    return _mm256_castsi256_ps(_mm256_shuffle_epi8(_mm256_cvtps_epi32(x), twice));
}

FV_INLINE cells cells_factor(float factor) { return _mm256_castps_si256(vec_fill(factor)); }

FV_INLINE cells cells_fma(cells factor, cells x, cells sum) {
    MULTIPLY_AND_ADD("vpmulhrsw", "vpaddw", sum, factor, x);
}
