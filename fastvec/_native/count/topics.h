/* The state of LDA's collapsed Gibbs sampler (Griffiths and Steyvers 2004). */
#ifndef FV_TOPICS_H
#define FV_TOPICS_H

#include <stdint.h>

typedef struct {
    const uint32_t *words;  /* of every token, rising within each document */
    const int64_t *offsets; /* document d is words[offsets[d]:offsets[d + 1]] */
    uint16_t *topics;       /* of every token */
    int32_t n_topics;
    int64_t stride;                         /* n_topics, padded to whole cache lines */
    int32_t *word_counts, *document_counts; /* a row of tokens by topic for each */
    float word_prior, word_prior_sum;
} fv_topic_model;

/* The tokens of some words in some documents. Blocks that share neither can be sampled at once,
 * since each has its own copy of the totals. */
typedef struct {
    int64_t first_document, end_document;
    uint32_t first_word, end_word;
    uint64_t key;
    const float *document_prior; /* for each topic, with zeros as padding */
    int64_t *totals;             /* tokens by topic */
    float *scratch;              /* three rows */
} fv_topic_block;

#endif
