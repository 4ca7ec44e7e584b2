#include "huffman.h"

void fv_build_huffman(const int64_t *counts, uint32_t n, uint32_t *word_links, uint32_t *node_links,
                      int64_t *node_weights) {
    /* Nodes are made lightest first, so the words and the nodes are two sorted queues. Both are
     * read from the back. */
    int64_t word = (int64_t)n - 1, node = (int64_t)n - 2;
    for (int64_t parent = node; parent >= 0; parent--) {
        node_weights[parent] = 0;
        for (uint32_t branch = 0; branch < 2; branch++) {
            const uint32_t link = 2 * (uint32_t)parent + branch;
            if (word >= 0 && (node == parent || counts[word] < node_weights[node])) {
                node_weights[parent] += counts[word];
                word_links[word--] = link;
            } else {
                node_weights[parent] += node_weights[node];
                node_links[node--] = link;
            }
        }
    }
    node_links[0] = 0;
}

void fv_list_paths(const uint32_t *word_links, const uint32_t *node_links, uint32_t n,
                   int64_t *starts, uint32_t *links) {
    int64_t count = starts[0] = 0;
    for (uint32_t word = 0; word < n; word++) {
        for (uint32_t link = word_links[word];; link = node_links[link / 2]) {
            if (links) links[count] = link;
            count++;
            if (link / 2 == 0) break;
        }
        starts[word + 1] = count;
    }
}
