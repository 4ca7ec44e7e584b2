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

enum { CHANCE_BITS = 24 };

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

FV_INLINE uint32_t chance_units(float chance) {
    return (uint32_t)(int32_t)((chance <= 1.0f ? chance : 1.0f) * (1 << CHANCE_BITS));
}

/* Takes the labels at which the running sum of the chances passes a whole number. The sum starts at
 * a random fraction. They follow the `count` rows that are active. Returns the new count.
 *
 * It first finds the groups of labels in which that happens. Neither pass has a branch to foresee:
 * an entry is always written, and stays if the count then moves on. */
FV_NOINLINE int64_t take_labels(fv_learner *learner, uint64_t random_bits, int64_t count) {
    const fv_classifier_job *const job = learner->job;
    const float *const chances = learner->chances;
    uint32_t *const taken = learner->taken;
    fv_label_group *const groups = learner->groups;
    uint64_t sum = random_bits >> (64 - CHANCE_BITS), n_groups = 0;
    for (uint64_t first = 0, n_labels = job->n_labels; first < n_labels; first += FV_GROUP_LABELS) {
        uint32_t units = 0;
        FV_KEEP_LOOP for (int k = 0; k < FV_GROUP_LABELS; k++) units +=
            chance_units((chances + first)[k]);
        groups[n_groups] = (fv_label_group){first, sum};
        n_groups += (sum + units) >> CHANCE_BITS > sum >> CHANCE_BITS;
        sum += units;
    }
    for (const fv_label_group *group = groups; group < groups + n_groups; group++) {
        const float *const own = chances + group->first;
        uint32_t units[FV_GROUP_LABELS], label = (uint32_t)group->first;
        FV_KEEP_LOOP for (int k = 0; k < FV_GROUP_LABELS; k++) units[k] = chance_units(own[k]);
        uint64_t so_far = group->sum_before;
        FV_UNROLL for (int k = 0; k < FV_GROUP_LABELS; k++) {
            taken[so_far >> CHANCE_BITS] = label++;
            so_far += units[k];
        }
    }
    for (uint64_t k = 0; k < sum >> CHANCE_BITS; k++) {
        learner->active[count] = job->outputs + taken[k] * job->stride;
        learner->weights[count++] = 1.0f / chances[taken[k]];
    }
    return count;
}

#endif
