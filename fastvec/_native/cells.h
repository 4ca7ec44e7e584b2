/* A "cell" is one number of a row while it trains. The training kernels are compiled twice:
 * for float32, and with FV_INT16 for fixed point, where a cell counts units of 2^-fraction_bits.
 *
 *   cell, cells, CELLS_WIDTH          one number, and a vector of them
 *   cells_load, _store, _zero
 *   cells_add, cells_sub              which saturate
 *   vec_load_cells, vec_store_cells   VEC_WIDTH cells as floats; the store rounds and saturates
 *   products, products_zero           a vector of sums of products
 *   products_add(sums, a, b), products_as_vec
 *   vec_to_factors(x)                 floats in the form that `cells_factor` takes
 *   cells_factor(factor)              a broadcast
 *   cells_number(x)                   a broadcast of any float, as a factor
 *   cells_fma(factor, x, sum)         sum + factor * x / FACTOR_ONE
 *
 * Most steps are a few units or less, so rounding them to the nearest would lose the small ones.
 * A step is therefore summed with extra bits, on top of a random number of that many bits, and then
 * shifted down. It is rounded up as often as its fraction says, and so is right on average. */
#ifndef FV_CELLS_H
#define FV_CELLS_H

#include <math.h>
#include <string.h>

#include "random.h"
#include "simd.h"

enum { MOST_SHARES = 64 }; /* more would each round to too little */

#ifdef FV_INT16

typedef int16_t cell;
enum { CELLS_ARE_FLOATS = 0, CELLS_WIDTH = 2 * VEC_WIDTH };
#define FACTOR_ONE 32768.0f

/* Each of these also gives cells_fill, cells_add_wrapping, cells_shift (arithmetic, to the right)
 * and cells_top_bits. */
#if defined(FV_SIMD_AVX512)
#include "simd/avx512_int16.h"
#elif defined(FV_SIMD_AVX2)
#include "simd/avx2_int16.h"
#elif defined(FV_SIMD_NEON)
#include "simd/neon_int16.h"
#else
#include "simd/portable_int16.h"
#endif

FV_INLINE cells cells_zero(void) { return cells_fill(0); }

FV_INLINE cells cells_number(float x) {
    return cells_fill((cell)lrintf(FV_MAX(FV_MIN(x, (float)INT16_MAX), (float)-INT16_MAX)));
}

/* A factor of 1 / n, for n up to MOST_SHARES. */
FV_INLINE cells cells_share(int64_t n) {
#define SHARE(n) ((n) < 2 ? INT16_MAX : (65536 / FV_MAX(n, 1) + 1) / 2)
#define SHARES_4(n) SHARE(n), SHARE(n + 1), SHARE(n + 2), SHARE(n + 3)
#define SHARES_16(n) SHARES_4(n), SHARES_4(n + 4), SHARES_4(n + 8), SHARES_4(n + 12)
    static const cell shares[MOST_SHARES] = {SHARES_16(1), SHARES_16(17), SHARES_16(33),
                                             SHARES_16(49)};
    return cells_fill(shares[n - 1]);
}

/* As many as keep a gradient of this size under a quarter, so that the sum of a tile's fits. */
FV_INLINE int extra_bits_for(float size) {
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    const int exponent = (int)(bits >> 23) - 127;
    return FV_MAX(0, FV_MIN(-3 - exponent, 12));
}

FV_INLINE cells first_dither(uint64_t key) {
    cell lanes[CELLS_WIDTH];
    for (int k = 0; k < CELLS_WIDTH; k++) lanes[k] = (cell)fv_hash(key, (uint64_t)k);
    return cells_load(lanes);
}

/* Steps of the golden ratio leave each lane uniform, and spread more evenly than random ones. */
FV_INLINE cells next_dither(cells dither) { return cells_add_wrapping(dither, cells_fill(25033)); }

FV_INLINE cells step_start(cells dither, int extra_bits) {
    return cells_top_bits(dither, extra_bits);
}

FV_INLINE cells take_step(cells row, cells step, int extra_bits) {
    return cells_add(row, cells_shift(step, extra_bits));
}

#else

typedef float cell;
typedef vec cells, products;
enum { CELLS_ARE_FLOATS = 1, CELLS_WIDTH = VEC_WIDTH };
#define FACTOR_ONE 1.0f

#define cells_load vec_load
#define cells_store vec_store
#define cells_zero vec_zero
#define cells_add vec_add
#define cells_sub vec_sub
#define vec_load_cells vec_load
#define vec_store_cells vec_store
#define products_zero vec_zero
#define products_add(sums, a, b) vec_fma(a, b, sums)
#define products_as_vec(sums) (sums)
#define vec_to_factors(x) (x)
#define cells_factor vec_fill
#define cells_number vec_fill
#define cells_share(n) vec_fill(1.0f / (float)(n))
#define extra_bits_for(size) 0
#define cells_mul vec_mul
#define cells_fma vec_fma
#define first_dither(key) ((void)(key), vec_zero())
#define next_dither(dither) (dither)
#define step_start(dither, extra_bits) ((void)(dither), (void)(extra_bits), vec_zero())
#define take_step(row, step, extra_bits) ((void)(extra_bits), vec_add(row, step))

#endif

enum { LINE_CELLS = 64 / sizeof(cell) };

/* What a cell of 1 stands for. */
FV_INLINE float cell_unit(int fraction_bits) {
    return CELLS_ARE_FLOATS ? 1.0f : 1.0f / (float)(1 << fraction_bits);
}

FV_INLINE cells take_one_step(cells row, cells factor, cells x, cells start, int extra_bits) {
    if (CELLS_ARE_FLOATS) return cells_fma(factor, x, row);
    return take_step(row, cells_fma(factor, x, start), extra_bits);
}

/* Unlike `cells_fma`, it saturates. */
FV_INLINE cells add_share(cells sum, cells factor, cells x) {
    return CELLS_ARE_FLOATS ? cells_fma(factor, x, sum) : cells_add(sum, cells_mul(factor, x));
}

FV_INLINE cells cells_load_once(const cell *source) {
    cells x = cells_load(source);
    VEC_KEEP(x);
    return x;
}

#endif
