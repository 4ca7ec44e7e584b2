#include "trie.h"

#include "../compiler.h"
#include "sentences.h"

/* A search is a chain of cache misses, so this many take their steps in turn. */
enum { BATCH = 256, MOST_STEPS = 32 };

/* For `word` in first[0:length], which is never empty. */
typedef struct {
    const uint32_t *first;
    uint32_t length, word;
} search;

/* The halvings that leave one word: the logarithm of `length`, rounded up. */
FV_INLINE int steps_for(uint32_t length) { return fv_bit_length(length - 1); }

/* Sets a search for each node that has children, with its place in `nodes`. Returns how many. */
static int open_searches(const fv_trie *trie, int depth, const uint32_t *nodes,
                         const uint32_t *words, int count, search *searches, uint8_t *places) {
    const fv_level level = trie->levels[depth];
    const int64_t n_parents = trie->levels[depth - 1].size;
    const uint32_t *next_starts =
        depth + 1 < trie->order ? trie->levels[depth + 1].starts : level.words;
    int n_asked = 0, n_open = 0;
    for (int at = 0; at < count; at++) {
        places[n_asked] = (uint8_t)at;
        n_asked += nodes[at] < n_parents;
        FV_PREFETCH(level.starts + FV_MIN(nodes[at], n_parents));
    }
    for (int k = 0; k < n_asked; k++) {
        const uint8_t at = places[k];
        const int64_t end = FV_MIN(level.starts[nodes[at] + 1], level.size);
        const int64_t first = FV_MIN(level.starts[nodes[at]], end);
        /* Children's words rise, so word w is among the first w + 1. Common words have low ids. */
        const uint32_t length = (uint32_t)FV_MIN(end - first, (int64_t)words[at] + 1);
        FV_PREFETCH(level.words + first + length / 2);
        FV_PREFETCH(next_starts + first + length / 2); /* most searches end in that cache line */
        searches[n_open] = (search){level.words + first, length, words[at]};
        places[n_open] = at;
        n_open += length > 0;
    }
    return n_open;
}

/* `count` is at most BATCH. The searches are sorted by their steps, so those that are still open
 * are always the first, and a step has nothing to test or to move. */
static void descend_batch(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                          int count) {
    search opened[BATCH], sorted[BATCH];
    uint8_t places[BATCH], ranks[BATCH];
    const int n_open = open_searches(trie, depth, nodes, words, count, opened, places);

    int ends[MOST_STEPS + 1] = {0}, most = 0;
    for (int k = 0; k < n_open; k++) {
        const int steps = steps_for(opened[k].length);
        ends[steps]++;
        most = FV_MAX(most, steps);
    }
    for (int steps = most, total = 0; steps >= 0; steps--) {
        total += ends[steps];
        ends[steps] = total - ends[steps];
    }
    for (int k = 0; k < n_open; k++) {
        ranks[k] = (uint8_t)ends[steps_for(opened[k].length)]++;
        sorted[ranks[k]] = opened[k];
    }

    for (int step = 1; step <= most; step++) {
        for (search *each = sorted, *end = sorted + ends[step]; each < end; each++) {
            const uint32_t half = each->length / 2;
            each->first += half & (0u - (each->first[half] <= each->word));
            each->length -= half;
            FV_PREFETCH(each->first + each->length / 2);
        }
    }
    for (int at = 0; at < count; at++) nodes[at] = FV_ABSENT;
    for (int k = 0; k < n_open; k++) {
        const search done = sorted[ranks[k]];
        const uint32_t node = (uint32_t)(done.first - trie->levels[depth].words);
        nodes[places[k]] = node | (0u - (*done.first != done.word));
    }
}

void fv_descend(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                int64_t count) {
    for (int64_t at = 0; at < count; at += BATCH) {
        descend_batch(trie, depth, nodes + at, words + at, (int)FV_MIN(count - at, BATCH));
    }
}

/* The n-gram that ends at a word is a child of the (n - 1)-gram that ends at the word before, so a
 * level's searches do not wait for each other. A word scores as the longest n-gram that is found,
 * plus the back-offs of the longer contexts. */
static void score_batch(const fv_trie *trie, const uint32_t *text, int count, int bos,
                        float *scores) {
    uint32_t nodes[BATCH], contexts[BATCH];
    const float *longest[BATCH], *backoffs[BATCH];
    uint8_t found[BATCH], missed[BATCH];
    int n_missed = 0;
    for (int at = 0; at < count; at++) {
        nodes[at] = text[at] == FV_START && !bos ? FV_ABSENT : text[at];
        longest[at] = trie->levels[0].log_probabilities + text[at];
        scores[at] = 0.0f;
    }
    for (int depth = 1; depth < trie->order; depth++) {
        contexts[0] = FV_ABSENT;
        for (int at = 1; at < count; at++) {
            contexts[at] = nodes[at - 1] | (0u - (text[at] == FV_START));
        }
        for (int at = 0; at < count; at++) nodes[at] = contexts[at];
        descend_batch(trie, depth, nodes, text, count);

        /* The level before's back-offs, which have had time to arrive. */
        for (int k = 0; k < n_missed; k++) scores[missed[k]] += *backoffs[k];
        int n_found = n_missed = 0;
        for (int at = 0; at < count; at++) {
            found[n_found] = missed[n_missed] = (uint8_t)at;
            n_found += nodes[at] != FV_ABSENT;
            n_missed += (nodes[at] == FV_ABSENT) & (contexts[at] != FV_ABSENT);
        }
        for (int k = 0; k < n_found; k++) {
            longest[found[k]] = trie->levels[depth].log_probabilities + nodes[found[k]];
            scores[found[k]] = 0.0f;
        }
        for (int k = 0; k < n_missed; k++) {
            backoffs[k] = trie->levels[depth - 1].backoffs + contexts[missed[k]];
            FV_PREFETCH(backoffs[k]);
            FV_PREFETCH(longest[missed[k]]);
        }
    }
    for (int at = 0; at < count; at++) FV_PREFETCH(longest[at]);
    for (int k = 0; k < n_missed; k++) scores[missed[k]] += *backoffs[k];
    for (int at = 0; at < count; at++) scores[at] += *longest[at];
}

void fv_score_text(const fv_trie *trie, const uint32_t *text, int64_t begin, int64_t end, int bos,
                   float *scores) {
    while (begin < end) {
        const int64_t first = FV_MAX(begin - trie->order + 1, 0); /* the first word's context */
        const int count = (int)FV_MIN(end - first, BATCH);
        float batch[BATCH];
        score_batch(trie, text + first, count, bos, batch);
        for (; begin < first + count; begin++) scores[begin] = batch[begin - first];
    }
}
