/* In plain loops, which give the same results as the others but are slower than float32. */
typedef struct {
    cell lanes[CELLS_WIDTH];
} cells;

typedef struct {
    uint32_t lanes[VEC_WIDTH]; /* unsigned, so that they may wrap */
} products;

#define EACH_CELL for (int k = 0; k < CELLS_WIDTH; k++)

FV_INLINE cell saturated(int32_t x) { return (cell)FV_MIN(FV_MAX(x, INT16_MIN), INT16_MAX); }

FV_INLINE cells cells_load(const cell *source) {
    cells x;
    memcpy(&x, source, sizeof x);
    return x;
}

FV_INLINE void cells_store(cell *target, cells x) { memcpy(target, &x, sizeof x); }

FV_INLINE cells cells_fill(cell value) {
    cells x;
    EACH_CELL x.lanes[k] = value;
    return x;
}

FV_INLINE cells cells_add(cells a, cells b) {
    EACH_CELL a.lanes[k] = saturated(a.lanes[k] + b.lanes[k]);
    return a;
}

FV_INLINE cells cells_sub(cells a, cells b) {
    EACH_CELL a.lanes[k] = saturated(a.lanes[k] - b.lanes[k]);
    return a;
}

FV_INLINE cells cells_add_wrapping(cells a, cells b) {
    EACH_CELL a.lanes[k] = (cell)(a.lanes[k] + b.lanes[k]);
    return a;
}

FV_INLINE cells cells_shift(cells x, int bits) {
    EACH_CELL x.lanes[k] = (cell)(x.lanes[k] >> bits);
    return x;
}

FV_INLINE cells cells_top_bits(cells x, int bits) {
    EACH_CELL x.lanes[k] = (cell)((uint16_t)x.lanes[k] >> (16 - bits));
    return x;
}

FV_INLINE vec vec_load_cells(const cell *source) {
    float lanes[VEC_WIDTH];
    EACH_LANE lanes[k] = source[k];
    return vec_load(lanes);
}

FV_INLINE void vec_store_cells(cell *target, vec x) {
    EACH_LANE target[k] = saturated((int32_t)lrintf(LANE(x, k)));
}

FV_INLINE products products_zero(void) { return (products){{0}}; }

FV_INLINE products products_add(products sums, cells a, cells b) {
    EACH_CELL sums.lanes[k % VEC_WIDTH] += (uint32_t)(a.lanes[k] * b.lanes[k]);
    return sums;
}

FV_INLINE vec products_as_vec(products sums) {
    return vec_load_counts((const int32_t *)sums.lanes);
}

#define vec_to_factors(x) (x)

FV_INLINE cells cells_factor(float factor) { return cells_fill((cell)lrintf(factor)); }

FV_INLINE cells cells_mul(cells factor, cells x) {
    EACH_CELL x.lanes[k] = (cell)((factor.lanes[k] * x.lanes[k] + 0x4000) >> 15);
    return x;
}

FV_INLINE cells cells_fma(cells factor, cells x, cells sum) {
    return cells_add_wrapping(sum, cells_mul(factor, x));
}
