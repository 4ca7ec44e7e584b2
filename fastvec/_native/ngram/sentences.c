#include "sentences.h"

#include "../compiler.h"

typedef struct {
    uint32_t *text;
    int64_t length;
} output;

FV_INLINE void put(output *out, uint32_t unit) {
    if (out->text) out->text[out->length] = unit;
    out->length++;
}

void fv_frame_sentences(const fv_spelling *shared, const uint32_t *tokens, const int64_t *offsets,
                        int64_t n_documents, uint32_t *text, int64_t *ends) {
    const fv_spelling spelling = *shared;
    output out = {text, 0};
    for (int64_t document = 0; document < n_documents; document++) {
        const int64_t length_before = out.length;
        int is_open = 0;
        for (int64_t at = offsets[document]; at < offsets[document + 1]; at++) {
            const uint32_t *unit = tokens + at, *last = unit;
            if (spelling.starts) {
                unit = spelling.units + spelling.starts[tokens[at]];
                last = spelling.units + spelling.starts[tokens[at] + 1] - 1;
            }
            if (*unit == FV_START || *unit == FV_END) {
                if (is_open) put(&out, FV_END);
                is_open = 0;
                continue;
            }
            if (!is_open)
                put(&out, FV_START);
            else if (spelling.separator >= 0)
                put(&out, (uint32_t)spelling.separator);
            is_open = 1;
            for (; unit <= last; unit++) put(&out, *unit);
        }
        if (out.length == length_before && spelling.keeps_empty) {
            put(&out, FV_START);
            is_open = 1;
        }
        if (is_open && spelling.eos) put(&out, FV_END);
        ends[document] = out.length;
    }
}

double fv_total_score(const uint32_t *text, const float *scores, int64_t length) {
    double total = 0;
    for (int64_t at = 0; at < length; at++) total += text[at] == FV_START ? 0.0f : scores[at];
    return total;
}
