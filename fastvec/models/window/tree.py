"""Between values of a Huffman tree's nodes and values of its words."""

from collections.abc import Iterator

import numpy as np

from fastvec._base.types import Array, Floats, Ids, Longs
from fastvec._core import HuffmanTree


def _climb(counts: Longs) -> Iterator[tuple[Longs, Ids]]:
    """From every leaf at once. A link is 2 * node, plus 1 for the heavier branch."""
    tree = HuffmanTree(counts)
    depths = np.diff(tree.starts)
    for height in range(depths.max()):
        words = np.flatnonzero(depths > height)
        yield words, tree.links[tree.starts[words] + height]


def sum_over_paths(counts: Longs, lighter: Array, heavier: Array) -> Array:
    """For each word, add up each node's value for the branch that leads to the word."""
    by_link = np.stack([lighter, heavier], axis=1).reshape(-1, *lighter.shape[1:])
    totals = np.zeros((len(counts), *lighter.shape[1:]), by_link.dtype)
    for words, links in _climb(counts):
        totals[words] += by_link[links]
    return totals


def word_directions(counts: Longs, nodes: Floats) -> Floats:
    """For each word, the direction in which an input must move to make it more likely."""
    return sum_over_paths(counts, -nodes, nodes)


def nodes_for(counts: Longs, directions: Floats) -> Floats:
    """The inverse of `word_directions`, which carries what one tree has learned to another.

    A node is half the difference of its branches' directions; a branch's is its children's mean.
    """
    from scipy.sparse import csr_array

    steps = [
        (np.where(links % 2, 1, -1) * 0.5**height, links // 2, words)
        for height, (words, links) in enumerate(_climb(counts), 1)
    ]
    shares, nodes, words = map(np.concatenate, zip(*steps, strict=True))
    paths = csr_array((shares.astype(np.float32), (nodes, words)), (len(counts) - 1, len(counts)))
    return np.asarray(paths @ directions, np.float32)
