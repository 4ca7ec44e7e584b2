/* One step of Adam (Kingma and Ba 2015), with weight decay apart from the gradient. */
#ifndef FV_ADAM_H
#define FV_ADAM_H

#include <stdint.h>

typedef struct {
    float *weights, *means, *squares; /* the last two are moving averages of the gradient */
    const float *gradient;
    int64_t size;
    float rate;                     /* with the correction for the averages' start at zero */
    float shrink;                   /* what the weights are multiplied by */
    float mean_share, square_share; /* of each average that the new gradient gets */
} fv_adam;

#endif
