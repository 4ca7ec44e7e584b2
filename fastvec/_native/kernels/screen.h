/* Choosing which of many labels take part in a classifier's step.
 *
 * Nearly all of them are so unlikely that their gradients are tiny. So a thread scores them all
 * against its own recent copy of the outputs, the screen, and takes each with the chance
 * min(1, probability / least_probability). A label that is taken counts 1 / chance times, which
 * makes the step right on average however old the copy is. The step itself reads and writes only
 * the chosen rows, and those are the shared ones. */
#ifndef FV_SCREEN_H
#define FV_SCREEN_H

#include "../train/classifier.h"
#include "network.h"
#include "products.h"

_Static_assert((int)FV_EXAMPLES_A_BATCH == (int)PRODUCT_QUERIES, "a batch fills the registers");

static void renew_screen(fv_learner *learner) {
    const fv_classifier_job *const job = learner->job;
    for (int64_t label = 0; label < job->n_labels; label++) {
        const float *const row = job->outputs + label * job->stride;
        float *const panel = learner->screen + label / PANEL_ROWS * PANEL_ROWS * job->width;
        for (int64_t column = 0; column < job->width; column++) {
            panel[column * PANEL_ROWS + label % PANEL_ROWS] = row[column];
        }
    }
    learner->screen_age = 0;
}

/* Scores every label for the first `count` of the hidden vectors. */
FV_NOINLINE void screen_batch(fv_learner *learner, int count) {
    const fv_classifier_job *const job = learner->job;
    if (learner->screen_age >= job->screen_life) renew_screen(learner);
    learner->screen_age += count;
    for (int64_t first = 0; first < job->n_labels; first += PANEL_ROWS) {
        multiply_panel(learner->hidden, count, job->stride, learner->screen + first * job->width,
                       job->width, learner->screened + first, PANEL_ROWS, fv_padded_labels(job));
    }
}

/* Sets every label's chance from its screened score. The padding has none. */
FV_NOINLINE void set_chances(const fv_classifier_job *job, float *scores, float *chances) {
    const int64_t n_labels = job->n_labels,
                  end = (n_labels + VEC_WIDTH - 1) / VEC_WIDTH * VEC_WIDTH;
    const vec one = vec_fill(1.0f);
    float scale = 1.0f / job->least_probability;
    for (int64_t at = n_labels; at < end; at++) scores[at] = -1e30f;
    if (job->loss == FV_SOFTMAX) {
        const vec largest = vec_fill(largest_of(scores, end));
        vec sums = vec_zero();
        for (int64_t at = 0; at < end; at += VEC_WIDTH) {
            const vec power = exp_of_minus(vec_sub(largest, vec_load(scores + at)));
            vec_store(chances + at, power);
            sums = vec_add(sums, power);
        }
        scale /= vec_total(sums);
    } else { /* min(1, e^score) is near enough to the sigmoid */
        for (int64_t at = 0; at < end; at += VEC_WIDTH) {
            const vec below = vec_min(vec_load(scores + at), vec_zero());
            vec_store(chances + at, exp_of_minus(vec_abs(below)));
        }
    }
    for (int64_t at = 0; at < end; at += VEC_WIDTH) {
        vec_store(chances + at, vec_min(vec_mul(vec_load(chances + at), vec_fill(scale)), one));
    }
    for (int64_t at = n_labels; at < end; at++) chances[at] = 0.0f;
}

/* Takes the labels at which the running sum of the chances passes `due`, in (0, 1], and each whole
 * number after that. They follow the `count` rows that are active. Returns the new count. */
FV_NOINLINE int64_t take_labels(fv_learner *learner, float due, int64_t count) {
    const fv_classifier_job *const job = learner->job;
    for (int64_t block = 0; block < job->n_labels; block += VEC_WIDTH * VEC_WIDTH) {
        vec groups[VEC_WIDTH];
        float totals[VEC_WIDTH];
        FV_UNROLL for (int k = 0; k < VEC_WIDTH; k++) {
            groups[k] = vec_load(learner->chances + block + k * VEC_WIDTH);
        }
        vec_store(totals, vec_sums(groups));
        for (int k = 0; k < VEC_WIDTH; k++) {
            if (!(totals[k] >= due)) {
                due -= totals[k];
                continue;
            }
            for (int64_t label = block + k * VEC_WIDTH, n = 0; n < VEC_WIDTH; label++, n++) {
                const float chance = learner->chances[label];
                if (!(chance >= due)) {
                    due -= chance;
                    continue;
                }
                due = FV_MAX(due + (1.0f - chance), 1e-30f);
                learner->active[count] = job->outputs + label * job->stride;
                learner->weights[count++] = 1.0f / chance;
            }
        }
    }
    return count;
}

#endif
