#include "alias.h"

#include <stdlib.h>

int fv_build_alias(const double *probabilities, uint32_t n, fv_alias *table) {
    double *mass = malloc(n * sizeof *mass);
    /* Two stacks in one array: entries below the mean from the front, the others from the back. */
    uint32_t *pending = malloc(n * sizeof *pending);
    const int status = mass && pending ? 0 : -1;
    uint32_t light_end = 0, heavy_begin = n;
    for (uint32_t i = 0; status == 0 && i < n; i++) {
        mass[i] = probabilities[i] * n;
        pending[mass[i] < 1.0 ? light_end++ : --heavy_begin] = i;
        table[i] = (fv_alias){0, i};
    }
    while (light_end > 0 && heavy_begin < n) {
        const uint32_t light = pending[--light_end], heavy = pending[heavy_begin];
        table[light] = (fv_alias){(uint32_t)(FV_MAX(mass[light], 0.0) * 4294967296.0), heavy};
        mass[heavy] -= 1.0 - mass[light];
        if (mass[heavy] < 1.0) pending[light_end++] = pending[heavy_begin++];
    }
    free(mass);
    free(pending);
    return status;
}
