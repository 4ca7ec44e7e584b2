/* MaxScore (Turtle and Flood 1995), a window of documents at a time. The lists of the rare words
 * are added up in full. Those of the common words, which together could not lift a document into
 * the best k, are only looked up, for the few documents that still have a chance. */
#include "postings.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../compiler.h"
#include "ranking.h"

enum { WINDOW = 6144, RUN = 32, LANES = 2 * RUN }; /* a window's scores fit the first cache */
enum { A_LINE = 16 };                              /* postings in a cache line */

/* A look-up costs many additions, so the words that are left to it may make up only this share of
 * the score to beat. */
static const double LOOKED_UP_SHARE = 0.4;

static int by_falling_word(const void *one, const void *other) {
    const uint32_t a = ((const fv_cursor *)one)->word, b = ((const fv_cursor *)other)->word;
    return (a < b) - (a > b);
}

/* One for each distinct word. Words are numbered by falling count, so the rarest come first. */
static int64_t open_cursors(const fv_postings *index, const uint32_t *words, int64_t n_words,
                            fv_cursor *cursors) {
    for (int64_t at = 0; at < n_words; at++) cursors[at].word = words[at];
    qsort(cursors, (size_t)n_words, sizeof *cursors, by_falling_word);
    int64_t count = 0;
    for (int64_t at = 0; at < n_words; at++) {
        const uint32_t word = cursors[at].word;
        if (count == 0 || cursors[count - 1].word != word) {
            cursors[count++] = (fv_cursor){
                .at = index->starts[word],
                .end = index->starts[word + 1],
                .dense = word < index->n_dense ? index->dense + word * index->n_documents : NULL,
                .word = word,
            };
        }
        cursors[count - 1].times++;
    }
    double rest = 0;
    for (fv_cursor *each = cursors + count; each > cursors;) {
        each--;
        for (int64_t at = each->at; at < FV_MIN(each->end, each->at + 4 * A_LINE); at += A_LINE) {
            FV_PREFETCH(index->documents + at); /* a rare word's list is seldom in the cache */
            FV_PREFETCH(index->weights + at);
        }
        each->rest = rest += (double)each->times * index->ceilings[each->word];
    }
    return count;
}

static void add_window(const fv_postings *index, fv_cursor *cursor, uint32_t first, uint32_t width,
                       float *restrict scores) {
    const int32_t *documents = index->documents;
    const float *weights = index->weights, times = cursor->times;
    if (cursor->dense) {
        const float *restrict row = cursor->dense + first;
        for (size_t place = 0; place < width; place++) scores[place] += times * row[place];
        return;
    }
    int64_t at = cursor->at;
    for (const int64_t end = cursor->end; at < end; at++) {
        const uint32_t place = (uint32_t)documents[at] - first;
        if (place >= width) break;
        scores[place] += times * weights[at];
    }
    cursor->at = at;
}

/* Gallops on to a document, and returns its weight or else zero. */
static float look_up(const fv_postings *index, fv_cursor *cursor, int64_t document) {
    if (cursor->dense) return cursor->dense[document];
    const int32_t *documents = index->documents;
    int64_t low = cursor->at, step = 8;
    for (; low + step < cursor->end && documents[low + step] <= document; step *= 2) low += step;
    for (int64_t left = FV_MIN(step, cursor->end - low); left > 1; left -= left / 2)
        low += documents[low + left / 2] <= document ? left / 2 : 0;
    cursor->at = low;
    return low < cursor->end && documents[low] == document ? index->weights[low] : 0.0f;
}

static int64_t next_document(const fv_postings *index, const fv_cursor *cursors, int64_t count) {
    int64_t next = index->n_documents;
    for (const fv_cursor *each = cursors; each < cursors + count; each++) {
        if (each->dense) return 0;
        if (each->at < each->end) next = FV_MIN(next, index->documents[each->at]);
    }
    return next;
}

/* A score that at least k of these beat, or else zero. It spares the heap most of its work, and
 * costs little: it is just under the k-th highest of the lanes' maxima. */
static float beaten_by(const float *scores, int64_t width, int64_t k) {
    float highest[LANES] = {0}, kth = 0;
    for (const float *row = scores; row < scores + width; row += LANES) {
        for (int at = 0; at < LANES; at++) highest[at] = FV_MAX(row[at], highest[at]);
    }
    for (int at = 0; at < LANES; at++) {
        int n_as_high = 0;
        for (int other = 0; other < LANES; other++) n_as_high += highest[other] >= highest[at];
        kth = FV_MAX(kth, highest[at] * (float)(n_as_high >= k));
    }
    return nextafterf(kth, 0);
}

void fv_search_postings(const fv_postings *index, const uint32_t *words, int64_t n_words,
                        fv_cursor *cursors, float *best_scores, int64_t *best_rows, int64_t k) {
    if (k == 0) return;
    for (int64_t at = 0; at < k; at++) best_scores[at] = 0, best_rows[at] = -1;
    const int64_t count = open_cursors(index, words, n_words, cursors);
    const double margin = 1 - 2 * FLT_EPSILON * (double)(count + 1); /* for the sums' rounding */
    int64_t n_added = count;
    float scores[WINDOW];
    for (int64_t first = 0, n_windows = 0;; first += WINDOW) {
        while (n_added > 0 && cursors[n_added - 1].rest < LOOKED_UP_SHARE * best_scores[0])
            n_added--;
        const int64_t next = next_document(index, cursors, n_added);
        if ((first = FV_MAX(first, next)) >= index->n_documents) break;
        const int64_t width = FV_MIN(WINDOW, index->n_documents - first);
        memset(scores, 0, (size_t)((width + LANES - 1) / LANES * LANES) * sizeof *scores);
        for (int64_t at = 0; at < n_added; at++)
            add_window(index, cursors + at, (uint32_t)first, (uint32_t)width, scores);
        if (n_windows++ == 0) {
            const float beaten = beaten_by(scores, width, k);
            for (int64_t at = 0; at < k; at++) best_scores[at] = beaten;
        }

        const double rest = n_added < count ? cursors[n_added].rest : 0;
        for (int64_t begin = 0; begin < width; begin += RUN) {
            const float least = (float)(margin * best_scores[0] - rest);
            int n_hopeful = 0;
            for (int at = 0; at < RUN; at++) n_hopeful += scores[begin + at] > least;
            for (int64_t at = begin; n_hopeful > 0 && at < width; at++) {
                float score = scores[at];
                if (!(score > least)) continue;
                n_hopeful--;
                for (fv_cursor *each = cursors + n_added;
                     each < cursors + count && score + each->rest > margin * best_scores[0]; each++)
                    score += each->times * look_up(index, each, first + at);
                if (score > best_scores[0])
                    fv_offer_scores(&score, 1, first + at, best_scores, best_rows, k);
            }
        }
    }
    fv_sort_heap(best_scores, best_rows, k);
}
