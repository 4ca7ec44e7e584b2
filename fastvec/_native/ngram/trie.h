/* A back-off n-gram model, as a trie in sorted arrays.
 *
 * An n-gram's parent is its first n - 1 words. Each level is sorted by parent and then by word, so
 * a parent's children lie together. A unigram's number is its word's id. Nothing here trusts the
 * arrays' contents, which may come from a damaged file. */
#ifndef FV_TRIE_H
#define FV_TRIE_H

#include <stdint.h>

#define FV_ABSENT UINT32_MAX

enum { FV_MAX_ORDER = 32 };

typedef struct {
    int64_t size;
    const uint32_t *starts; /* parent p's children are those from starts[p] to starts[p + 1] */
    const uint32_t *words;  /* the last of each n-gram */
    const float *log_probabilities, *backoffs; /* in base ten; the top level has no back-offs */
} fv_level;

typedef struct {
    int order;
    fv_level levels[FV_MAX_ORDER];
} fv_trie;

/* Replaces each node of levels[depth - 1] by its child that has the word, or by FV_ABSENT. */
void fv_descend(const fv_trie *trie, int depth, uint32_t *nodes, const uint32_t *words,
                int64_t count);

/* Sets scores[t] to log P(text[t] | the words before it), for t in [begin, end). No context reaches
 * past the start of a sentence, and without `bos` none includes it. Every id must be a unigram. */
void fv_score_text(const fv_trie *trie, const uint32_t *text, int64_t begin, int64_t end, int bos,
                   float *scores);

#endif
