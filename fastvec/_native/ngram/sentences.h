/* Documents as a language model sees them: sentences of its own ids, between markers. */
#ifndef FV_SENTENCES_H
#define FV_SENTENCES_H

#include <stdint.h>

enum { FV_START, FV_UNKNOWN, FV_END };

/* Token t stands for units[starts[t]:starts[t + 1]], which are at least one. Without
 * `starts`, a token is its own unit. */
typedef struct {
    const int64_t *starts;
    const uint32_t *units;
    int64_t separator; /* the unit between two tokens, or -1 */
    int keeps_empty;   /* whether a document with no tokens is a sentence */
    int eos;           /* whether a document's last sentence ends without a marker to say so */
} fv_spelling;

/* Writes the sentences to `text` unless that is NULL, and where each document ends to `ends`. A
 * marker among the tokens only ends a sentence. */
void fv_frame_sentences(const fv_spelling *spelling, const uint32_t *tokens, const int64_t *offsets,
                        int64_t n_documents, uint32_t *text, int64_t *ends);

/* The sum of the scores of text[0:length], but for those at the starts of sentences. */
double fv_total_score(const uint32_t *text, const float *scores, int64_t length);

#endif
