/* HNSW's search (Malkov and Yashunin 2018). It waits mostly for memory, so it asks for the rows of
 * all a node's neighbours before it scores any. It needs cosines.h. */
#include <string.h>

#include "../search/hnsw.h"

enum { NODE_HEAD_BYTES = 10, NODE_NOT_READ = -1 };

/* A score above a node, so that the order of the integers is that of the scores. */
FV_INLINE uint64_t scored_node(float score, int64_t node) {
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    bits ^= bits >> 31 ? 0xFFFFFFFFu : 0x80000000u;
    return (uint64_t)bits << 32 | (uint64_t)node;
}

FV_INLINE void push_on_heap(uint64_t *heap, int64_t *length, uint64_t item) {
    int64_t at = (*length)++;
    for (; at > 0 && heap[(at - 1) / 2] < item; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

FV_INLINE uint64_t pop_largest(uint64_t *heap, int64_t *length) {
    const uint64_t largest = heap[0], item = heap[--*length];
    int64_t at = 0;
    for (int64_t child = 1; child < *length; at = child, child = 2 * at + 1) {
        child += heap[child + 1] > heap[child]; /* past the end lies `item`, which stops the loop */
        if (heap[child] <= item) break;
        heap[at] = heap[child];
    }
    heap[at] = item;
    return largest;
}

/* NULL unless so many bytes of the node are there. */
FV_INLINE const uint8_t *node_bytes(const fv_hnsw *graph, int64_t node, int64_t length) {
    const int64_t start = graph->starts[node], end = graph->starts[node + 1];
    const int is_sound =
        0 <= start && start <= end && end <= graph->n_bytes && length <= end - start;
    return is_sound ? graph->bytes + start : NULL;
}

/* Lists a node's neighbours at a level and returns their number. Unless `seen` is NULL, it leaves
 * out those that are marked there, and marks the others. */
static int64_t read_links(const fv_hnsw *graph, int64_t node, int64_t level, uint64_t *seen,
                          int64_t *links) {
    const int64_t places = graph->connectivity * (level ? 1 : 2);
    const int64_t end = NODE_HEAD_BYTES + 4 * (graph->connectivity * (level + 2) + level + 1);
    const uint8_t *list = node_bytes(graph, node, end);
    if (!list) return NODE_NOT_READ;
    list += end - 4 * (places + 1);
    uint32_t count, link;
    memcpy(&count, list, 4);
    if (count > places) return NODE_NOT_READ;
    int64_t n_links = 0;
    for (int64_t at = 1; at <= count; at++) {
        memcpy(&link, list + 4 * at, 4);
        if (link >= graph->n_nodes) return NODE_NOT_READ;
        links[n_links] = link;
        n_links += !seen || !(seen[link / 64] >> link % 64 & 1);
        if (seen) seen[link / 64] |= (uint64_t)1 << link % 64;
    }
    return n_links;
}

/* `scores` has room for a whole number of vectors. */
static void score_nodes(const fv_hnsw *graph, const float *query, const int64_t *nodes,
                        int64_t n_nodes, float *scores) {
    const int64_t size = graph->size;
    const char *const codes = (const char *)graph->codes;
    const float *const zeros = graph->zeros;
    if (size < VEC_WIDTH || !zeros) {
        row_cosines(query, 1, codes, zeros, nodes, n_nodes, size, scores);
        return;
    }
    for (int64_t k = 0; k < n_nodes; k++) {
        for (int64_t at = 0; at < size; at += 64) FV_PREFETCH(codes + nodes[k] * size + at);
        FV_PREFETCH(codes + nodes[k] * size + size - 1);
    }
    const vec is_new = new_lanes(size);
    for (int64_t first = 0; first < n_nodes; first += VEC_WIDTH) {
        const char *rows[VEC_WIDTH];
        vec dots[VEC_WIDTH], squares[VEC_WIDTH];
        for (int k = 0; k < VEC_WIDTH; k++) {
            rows[k] = codes + nodes[FV_MIN(first + k, n_nodes - 1)] * size;
            dots[k] = squares[k] = vec_zero();
        }
        for (int k = 0; k < VEC_WIDTH && first + k < n_nodes; k += COSINE_ROWS)
            sum_products(query, rows + k, NULL, zeros, size, is_new, dots + k, squares + k);
        vec_store(scores + first, vec_mul(vec_sums(dots), inverse_lengths(squares)));
    }
}

/* From the top level down to 1, moves to the best neighbour for as long as that is better. */
static int descend_levels(const fv_hnsw *graph, const float *query, uint64_t *nearest) {
    int64_t links[FV_MOST_LINKS];
    float scores[FV_MOST_LINKS];
    score_nodes(graph, query, &graph->entry, 1, scores);
    *nearest = scored_node(scores[0], graph->entry);
    for (int64_t level = graph->top_level; level > 0;) {
        const uint64_t before = *nearest;
        const int64_t n_links = read_links(graph, (uint32_t)before, level, NULL, links);
        if (n_links == NODE_NOT_READ) return 0;
        score_nodes(graph, query, links, n_links, scores);
        for (int64_t k = 0; k < n_links; k++)
            *nearest = FV_MAX(*nearest, scored_node(scores[k], links[k]));
        level -= *nearest == before;
    }
    return 1;
}

/* Writes the rows of up to `width` near nodes, the nearest first. Returns 0 if it meets damage. */
static int find_neighbours(const fv_hnsw *graph, const float *query, const fv_beam *beam,
                           int64_t *rows) {
    int64_t links[FV_MOST_LINKS], n_best = 0, n_frontier = 0;
    float scores[FV_MOST_LINKS];
    /* `best` holds complements, so its root is the worst of them. */
    uint64_t *const best = beam->best, *const frontier = beam->frontier, start;
    if (!descend_levels(graph, query, &start)) return 0;
    memset(beam->seen, 0, (size_t)(graph->n_nodes / 64 + 1) * sizeof *beam->seen);
    beam->seen[(uint32_t)start / 64] = (uint64_t)1 << start % 64;
    push_on_heap(best, &n_best, ~start);
    push_on_heap(frontier, &n_frontier, start);
    while (n_frontier > 0 && frontier[0] >= ~best[0]) {
        const uint32_t node = (uint32_t)pop_largest(frontier, &n_frontier);
        /* The next best is likely to be the next that is read. */
        const int64_t due_bytes = NODE_HEAD_BYTES + 4 + 8 * graph->connectivity;
        const uint8_t *const due = node_bytes(graph, (uint32_t)frontier[0], due_bytes);
        for (int64_t at = 0; due && at < due_bytes; at += 64) FV_PREFETCH(due + at);
        const int64_t n_links = read_links(graph, node, 0, beam->seen, links);
        if (n_links == NODE_NOT_READ) return 0;
        score_nodes(graph, query, links, n_links, scores);
        for (int64_t k = 0; k < n_links; k++) {
            const uint64_t item = scored_node(scores[k], links[k]);
            if (n_best == beam->width && item < ~best[0]) continue;
            FV_PREFETCH(graph->starts + links[k]);
            push_on_heap(best, &n_best, ~item);
            if (n_best > beam->width) pop_largest(best, &n_best);
            if (n_frontier == FV_FRONTIER_WIDTHS * beam->width) {
                /* At most `width` are still among the best, and no other will be read. */
                const int64_t n_held = n_frontier;
                n_frontier = 0;
                for (int64_t at = 0; at < n_held; at++)
                    if (frontier[at] >= ~best[0]) push_on_heap(frontier, &n_frontier, frontier[at]);
            }
            push_on_heap(frontier, &n_frontier, item);
        }
    }
    while (n_best > 0) {
        const uint32_t node = (uint32_t)~pop_largest(best, &n_best);
        const uint8_t *const head = node_bytes(graph, node, NODE_HEAD_BYTES);
        if (!head) return 0;
        memcpy(rows + n_best, head, sizeof *rows);
        if (rows[n_best] < 0 || rows[n_best] >= graph->n_rows) return 0;
    }
    return 1;
}
