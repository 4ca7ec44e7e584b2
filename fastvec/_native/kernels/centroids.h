/* The assignment step of k-means, for points of a few dimensions. */
#include "../simd.h"

enum { POINT_VECTORS = 4, POINTS_A_STEP = POINT_VECTORS * VEC_WIDTH };

/* `points` has a row for each dimension, and `n_points` is a multiple of 64. The first of equally
 * near centroids wins. */
static void nearest_centroids(const float *points, int64_t n_points, int64_t width,
                              const float *centroids, int n_centroids, uint8_t *nearest) {
    for (int64_t first = 0; first < n_points; first += POINTS_A_STEP) {
        vec least[POINT_VECTORS], chosen[POINT_VECTORS];
        FV_UNROLL for (int k = 0; k < POINT_VECTORS; k++) {
            least[k] = vec_fill(3e38f);
            chosen[k] = vec_zero();
        }
        for (int centroid = 0; centroid < n_centroids; centroid++) {
            vec squares[POINT_VECTORS];
            FV_UNROLL for (int k = 0; k < POINT_VECTORS; k++) squares[k] = vec_zero();
            for (int64_t column = 0; column < width; column++) {
                const float *const values = points + column * n_points + first;
                const vec centre = vec_fill(centroids[centroid * width + column]);
                FV_UNROLL for (int k = 0; k < POINT_VECTORS; k++) {
                    const vec gap = vec_sub(vec_load(values + k * VEC_WIDTH), centre);
                    squares[k] = vec_fma(gap, gap, squares[k]);
                }
            }
            const vec number = vec_fill((float)centroid);
            FV_UNROLL for (int k = 0; k < POINT_VECTORS; k++) {
                chosen[k] = vec_if_negative(vec_sub(squares[k], least[k]), number, chosen[k]);
                least[k] = vec_min(squares[k], least[k]);
            }
        }
        float numbers[POINTS_A_STEP];
        FV_UNROLL for (int k = 0; k < POINT_VECTORS; k++)
            vec_store(numbers + k * VEC_WIDTH, chosen[k]);
        for (int k = 0; k < POINTS_A_STEP; k++) nearest[first + k] = (uint8_t)numbers[k];
    }
}
