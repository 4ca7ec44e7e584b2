#include "labels.h"

#include <math.h>
#include <string.h>

/* fastText adds this to each probability, and in a tree to each turn's. */
#define EXCESS 1e-5f

/* The best guesses so far. Once it is full, it is a heap with the worst on top. */
typedef struct {
    fv_guess *guesses;
    int64_t count, capacity;
} shortlist;

FV_INLINE int beats(fv_guess a, fv_guess b) {
    return (a.rank > b.rank) | ((a.rank == b.rank) & (a.label < b.label));
}

static void sink(const shortlist *best, int64_t at, fv_guess guess) {
    fv_guess *const heap = best->guesses;
    for (int64_t child, last = best->count - 1; (child = 2 * at + 1) <= last; at = child) {
        child += beats(heap[child], heap[FV_MIN(child + 1, last)]);
        if (beats(heap[child], guess)) break;
        heap[at] = heap[child];
    }
    heap[at] = guess;
}

static void make_heap(const shortlist *best) {
    for (int64_t at = best->count / 2 - 1; at >= 0; at--) sink(best, at, best->guesses[at]);
}

FV_INLINE int is_too_low(const shortlist *best, float rank) {
    return best->count == best->capacity && rank < best->guesses[0].rank;
}

static void offer(shortlist *best, fv_guess guess) {
    if (best->count == best->capacity) {
        if (beats(guess, best->guesses[0])) sink(best, 0, guess);
        return;
    }
    best->guesses[best->count++] = guess;
    if (best->count == best->capacity) make_heap(best);
}

/* Puts the best first, and returns the count. */
static int64_t sort(shortlist best) {
    const int64_t count = best.count;
    if (count < best.capacity) make_heap(&best);
    while (best.count > 1) {
        const fv_guess worst = best.guesses[0];
        best.count--;
        sink(&best, 0, best.guesses[best.count]);
        best.guesses[best.count] = worst;
    }
    return count;
}

FV_INLINE float sigmoid(float score) { return 1.0f / (1.0f + expf(-score)); }

FV_INLINE float stepped_sigmoid(float score) {
    if (fabsf(score) > 8.0f) return score > 0.0f;
    return sigmoid((float)(int)((score + 8.0f) * 32.0f) / 32.0f - 8.0f);
}

static int score_rows(const fv_outputs *outputs, const float *hidden, float *scores) {
    const uint32_t n_rows = outputs->n_labels - (outputs->loss == FV_HIERARCHICAL);
    outputs->kernels->dot_rows(outputs->rows, n_rows, outputs->stride, hidden, scores);
    int are_finite = 1;
    for (uint32_t row = 0; row < n_rows; row++) are_finite &= scores[row] - scores[row] == 0.0f;
    return are_finite ? 0 : -1;
}

static void softmax(const float *scores, uint32_t count, float *probabilities) {
    float largest = scores[0];
    double total = 0;
    for (uint32_t k = 0; k < count; k++) largest = FV_MAX(largest, scores[k]);
    for (uint32_t k = 0; k < count; k++) total += probabilities[k] = expf(scores[k] - largest);
    for (uint32_t k = 0; k < count; k++) probabilities[k] /= (float)total;
}

/* Depth first, giving up each branch that is under `least` or cannot win a place. fastText turns
 * left first. The likelier turn finds the same labels sooner, but for ties within its excess. */
static int search_tree(const fv_outputs *outputs, const float *hidden, fv_guess *stack, float least,
                       shortlist *best) {
    const uint32_t n_labels = outputs->n_labels;
    stack[0] = (fv_guess){1.0f, 1.0f, 2 * n_labels - 2};
    for (int64_t depth = 1; depth > 0;) {
        const fv_guess node = stack[--depth];
        if (node.rank < least || is_too_low(best, node.rank)) continue;
        if (node.label < n_labels) {
            offer(best, node);
            continue;
        }
        const size_t row = node.label - n_labels;
        float score;
        outputs->kernels->dot_rows(outputs->rows + row, 1, outputs->stride, hidden, &score);
        if (!isfinite(score)) return -1;
        const float right = sigmoid(score), turns[2] = {1.0f - right, right};
        for (size_t k = 0; k < 2; k++) {
            const size_t side = k ^ (score < 0.0f);
            const float share = (float)(node.rank * ((double)turns[side] + EXCESS));
            stack[depth++] = (fv_guess){share, share, outputs->children[2 * row + side]};
        }
    }
    return 0;
}

/* Replaces the scores of the rows with the probabilities of the labels. A child's row comes before
 * its parent's. */
static void walk_tree(const fv_outputs *outputs, float *scores, float *shares) {
    const size_t n_labels = outputs->n_labels;
    shares[2 * n_labels - 2] = 1.0f;
    for (size_t row = n_labels - 1; row--;) {
        const float tail = expf(-fabsf(scores[row])),
                    likelier = shares[n_labels + row] / (1.0f + tail);
        const size_t side = scores[row] > 0.0f;
        shares[outputs->children[2 * row + side]] = likelier;
        shares[outputs->children[2 * row + 1 - side]] = likelier * tail;
    }
    memcpy(scores, shares, n_labels * sizeof *scores);
}

int fv_probabilities(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                     float *probabilities) {
    const uint32_t n_labels = outputs->n_labels;
    if (score_rows(outputs, hidden, probabilities) < 0) return -1;
    if (outputs->loss == FV_HIERARCHICAL) {
        walk_tree(outputs, probabilities, (float *)scratch);
    } else if (outputs->loss == FV_SOFTMAX) {
        softmax(probabilities, n_labels, probabilities);
    } else {
        for (uint32_t k = 0; k < n_labels; k++) probabilities[k] = sigmoid(probabilities[k]);
    }
    return 0;
}

int64_t fv_best_labels(const fv_outputs *outputs, const float *hidden, fv_guess *scratch,
                       int64_t topn, float threshold, fv_guess *guesses) {
    shortlist best = {guesses, 0, topn};
    if (outputs->loss == FV_HIERARCHICAL) {
        if (search_tree(outputs, hidden, scratch, threshold + EXCESS, &best) < 0) return -1;
    } else {
        float *const scores = (float *)scratch, *const shares = scores + outputs->n_labels;
        const int is_softmax = outputs->loss == FV_SOFTMAX;
        if (score_rows(outputs, hidden, scores) < 0) return -1;
        if (is_softmax) softmax(scores, outputs->n_labels, shares);
        for (uint32_t label = 0; label < outputs->n_labels; label++) {
            if (is_too_low(&best, scores[label])) continue;
            const float share = is_softmax ? shares[label] : stepped_sigmoid(scores[label]);
            if (share >= threshold) offer(&best, (fv_guess){scores[label], share + EXCESS, label});
        }
    }
    return sort(best);
}

void fv_link_children(const int64_t *counts, uint32_t n_labels, int64_t *scratch,
                      uint32_t *children) {
    uint32_t *const links = (uint32_t *)(scratch + n_labels), last = n_labels - 2;
    fv_build_huffman(counts, n_labels, links, links + n_labels, scratch);
    /* There the root is node 0, and has no link. Here it is the last row. */
    for (uint32_t k = 0; k < n_labels + last + 1; k++) {
        if (k == n_labels) continue;
        const uint32_t child = k < n_labels ? k : n_labels + last - (k - n_labels);
        children[2 * (size_t)(last - links[k] / 2) + links[k] % 2] = child;
    }
}
