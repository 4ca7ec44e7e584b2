#include "walks.h"

#include "../random.h"

enum { DRAW_STARTS, DRAW_STEPS };
enum { SPARE_TRIALS = 8 };

typedef struct {
    uint64_t key, position;
} draws;

FV_INLINE uint64_t next_bits(draws *random) { return fv_hash(random->key, random->position++); }

FV_INLINE double uniform(draws *random) { return (double)(next_bits(random) >> 11) * 0x1p-53; }

FV_INLINE double weight_at(const fv_adjacency *lists, int64_t at) {
    return lists->weights ? lists->weights[at] : 1.0;
}

void fv_sum_weights(const fv_walker *walker) {
    const fv_adjacency *lists = &walker->lists;
    for (int64_t node = 0; node < lists->n_nodes; node++) {
        double sum = 0;
        for (int64_t at = lists->starts[node]; at < lists->starts[node + 1]; at++) {
            if (at % FV_MARK_SPACING == 0) walker->marks[at / FV_MARK_SPACING] = sum;
            sum += lists->weights[at];
        }
        walker->totals[node] = sum;
    }
}

/* By weight alone: a search of the marks in the node's list, and then a scan from the one found. */
FV_INLINE uint32_t draw_neighbour(const fv_walker *walker, uint32_t node, draws *random) {
    const fv_adjacency *lists = &walker->lists;
    const int64_t begin = lists->starts[node], last = lists->starts[node + 1] - 1;
    if (!lists->weights) {
        return fv_target(lists, begin + (int64_t)(uniform(random) * (double)(last + 1 - begin)));
    }
    const double wanted = uniform(random) * walker->totals[node];
    int64_t low = begin / FV_MARK_SPACING, high = last / FV_MARK_SPACING;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (walker->marks[middle] <= wanted)
            low = middle;
        else
            high = middle - 1;
    }
    int64_t at = FV_MAX(begin, low * FV_MARK_SPACING);
    double sum = at == begin ? 0 : walker->marks[low];
    while (at < last && (sum += lists->weights[at]) <= wanted) at++;
    return fv_target(lists, at);
}

FV_INLINE double bias(const fv_walker *walker, uint32_t previous, uint32_t next) {
    if (next == previous) return walker->back_bias;
    return fv_find_edge(&walker->lists, previous, next) < 0 ? walker->far_bias : 1.0;
}

/* Straight from the definition, in one pass: each edge replaces the choice so far, with its share
 * of the mass so far. */
static uint32_t scan_neighbours(const fv_walker *walker, uint32_t previous, uint32_t node,
                                draws *random) {
    const fv_adjacency *lists = &walker->lists;
    uint32_t chosen = fv_target(lists, lists->starts[node]);
    double sum = 0;
    for (int64_t at = lists->starts[node]; at < lists->starts[node + 1]; at++) {
        const double mass = weight_at(lists, at) * bias(walker, previous, fv_target(lists, at));
        sum += mass;
        if (uniform(random) * sum < mass) chosen = fv_target(lists, at);
    }
    return chosen;
}

/* By rejection: a neighbour that is drawn by weight stands with a chance of its bias / `ceiling`.
 * What the way back has above the ceiling is drawn apart, so a small p causes no rejections. Each
 * trial that succeeds has the exact distribution, and so has the scan, which bounds the cost. */
FV_INLINE uint32_t draw_biased(const fv_walker *walker, uint32_t previous, uint32_t node,
                               draws *random) {
    const fv_adjacency *lists = &walker->lists;
    const int64_t degree = lists->starts[node + 1] - lists->starts[node];
    const double ceiling = FV_MAX(1.0, walker->far_bias), lowest = FV_MIN(1.0, walker->far_bias);
    const double area = ceiling * (lists->weights ? walker->totals[node] : (double)degree);
    const int64_t back = walker->back_bias > ceiling ? fv_find_edge(lists, node, previous) : -1;
    const double excess = back < 0 ? 0 : (walker->back_bias - ceiling) * weight_at(lists, back);
    for (int64_t trial = 0; trial < degree + SPARE_TRIALS; trial++) {
        if (back >= 0 && uniform(random) * (area + excess) < excess) return previous;
        const uint32_t next = draw_neighbour(walker, node, random);
        const double height = uniform(random) * ceiling;
        if (next != previous && height < lowest) return next; /* whatever a search would find */
        if (height < bias(walker, previous, next)) return next;
    }
    return scan_neighbours(walker, previous, node, random);
}

void fv_walk(const fv_walker *walker, uint64_t key, int64_t first, int64_t count,
             const uint32_t *names, uint32_t *walks) {
    const int64_t *starts = walker->lists.starts;
    const uint64_t n_nodes = (uint64_t)walker->lists.n_nodes;
    const int is_biased = walker->back_bias != 1 || walker->far_bias != 1;
    for (int64_t k = 0; k < count; k++, walks += walker->length) {
        const uint64_t number = (uint64_t)(first + k);
        const uint64_t order = fv_hash(fv_hash(key, DRAW_STARTS), number / n_nodes);
        draws random = {fv_hash(fv_hash(key, DRAW_STEPS), number), 0};
        uint32_t node = (uint32_t)fv_shuffled(order, number % n_nodes, n_nodes), previous = node;
        int64_t at = 0;
        walks[at++] = names[node];
        while (at < walker->length && starts[node] < starts[node + 1]) {
            const uint32_t next = is_biased && at > 1 ? draw_biased(walker, previous, node, &random)
                                                      : draw_neighbour(walker, node, &random);
            previous = node;
            walks[at++] = names[node = next];
        }
        while (at < walker->length) walks[at++] = (uint32_t)n_nodes;
    }
}
