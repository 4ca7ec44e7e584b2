#include "trie.h"

#include "../compiler.h"
#include "sentences.h"

/* A search is a chain of cache misses, so this many take their steps in turn. */
enum { BATCH = 256 };

typedef struct {
    uint32_t first, length, word;
    int32_t number;
} search;

/* `count` is at most BATCH. */
static void descend_batch(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                          int count) {
    const fv_level level = trie->levels[depth];
    const int64_t n_parents = trie->levels[depth - 1].size;
    search open[BATCH + 1], closed[BATCH + 1];
    int n_asked = 0, n_open = 0, n_closed = 0;
    for (int k = 0; k < count; k++) {
        open[n_asked] = (search){.first = nodes[k], .word = words[k], .number = k};
        n_asked += nodes[k] < n_parents;
        FV_PREFETCH(level.starts + FV_MIN(nodes[k], n_parents));
        nodes[k] = FV_ABSENT;
    }
    for (int k = 0; k < n_asked; k++) {
        search next = open[k];
        const int64_t end = FV_MIN(level.starts[next.first + 1], level.size);
        next.first = (uint32_t)FV_MIN(level.starts[next.first], end);
        /* Children's words rise, so word w is among the first w + 1. Common words have low ids. */
        next.length = (uint32_t)FV_MIN(end - next.first, (int64_t)next.word + 1);
        FV_PREFETCH(level.words + next.first + next.length / 2);
        open[n_open] = closed[n_closed] = next;
        n_open += next.length > 1;
        n_closed += next.length == 1;
    }
    while (n_open) {
        const int n_steps = n_open;
        n_open = 0;
        for (int k = 0; k < n_steps; k++) {
            search next = open[k];
            const uint32_t half = next.length / 2;
            const uint32_t is_later = 0u - (level.words[next.first + half] <= next.word);
            next.first += half & is_later;
            next.length -= half;
            FV_PREFETCH(level.words + next.first + next.length / 2);
            open[n_open] = closed[n_closed] = next;
            n_open += next.length > 1;
            n_closed += next.length == 1;
        }
    }
    for (int k = 0; k < n_closed; k++) {
        nodes[closed[k].number] =
            closed[k].first | (0u - (level.words[closed[k].first] != closed[k].word));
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
static void score_batch(const fv_trie *trie, const uint32_t *text, int count, float *scores) {
    uint32_t nodes[BATCH], contexts[BATCH];
    const float *longest[BATCH];
    for (int at = 0; at < count; at++) {
        nodes[at] = text[at];
        longest[at] = trie->levels[0].log_probabilities + text[at];
        scores[at] = 0.0f;
    }
    for (int depth = 1; depth < trie->order; depth++) {
        contexts[0] = FV_ABSENT;
        for (int at = 1; at < count; at++) {
            contexts[at] = text[at] == FV_START ? FV_ABSENT : nodes[at - 1];
        }
        for (int at = 0; at < count; at++) nodes[at] = contexts[at];
        descend_batch(trie, depth, nodes, text, count);

        uint8_t found[BATCH], missed[BATCH];
        int n_found = 0, n_missed = 0;
        for (int at = 0; at < count; at++) {
            found[n_found] = missed[n_missed] = (uint8_t)at;
            n_found += nodes[at] != FV_ABSENT;
            n_missed += nodes[at] == FV_ABSENT && contexts[at] != FV_ABSENT;
        }
        for (int k = 0; k < n_found; k++) {
            longest[found[k]] = trie->levels[depth].log_probabilities + nodes[found[k]];
            scores[found[k]] = 0.0f;
        }
        for (int k = 0; k < n_missed; k++) {
            scores[missed[k]] += trie->levels[depth - 1].backoffs[contexts[missed[k]]];
        }
    }
    for (int at = 0; at < count; at++) scores[at] += *longest[at];
}

void fv_score_text(const fv_trie *trie, const uint32_t *text, int64_t begin, int64_t end,
                   float *scores) {
    while (begin < end) {
        const int64_t first = FV_MAX(begin - trie->order + 1, 0); /* the first word's context */
        const int count = (int)FV_MIN(end - first, BATCH);
        float batch[BATCH];
        score_batch(trie, text + first, count, batch);
        for (; begin < first + count; begin++) scores[begin] = batch[begin - first];
    }
}
