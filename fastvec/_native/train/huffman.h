/* The Huffman tree of hierarchical softmax.
 *
 * Inner nodes are numbered by falling weight, so the root is 0 and the busiest come first. A link
 * is a parent's number times two, plus 1 if the child is the parent's heavier one. */
#ifndef FV_HUFFMAN_H
#define FV_HUFFMAN_H

#include <stdint.h>

/* For n >= 2 positive counts in falling order, fills n links from words and n - 1 from nodes (the
 * root's is 0), and the nodes' weights. */
void fv_build_huffman(const int64_t *counts, uint32_t n, uint32_t *word_links, uint32_t *node_links,
                      int64_t *node_weights);

/* Writes each word's links, from its leaf up to the root, and where they start: n + 1 places. With
 * no `links` it only measures. */
void fv_list_paths(const uint32_t *word_links, const uint32_t *node_links, uint32_t n,
                   int64_t *starts, uint32_t *links);

#endif
