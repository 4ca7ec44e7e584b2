import heapq

import numpy as np
import pytest

from fastvec import _core
from fastvec.models.window import objective
from fastvec.models.window.tree import nodes_for, word_directions
from fastvec.text.vocabulary import keep_probabilities
from tests.native import reference


def random_counts(seed):
    random = np.random.default_rng(seed)
    return -np.sort(-random.zipf(1.5, random.integers(2, 200)))


@pytest.mark.parametrize("exponent", [0.75, 0, -1, 100])
@pytest.mark.parametrize("seed", range(5))
def test_the_alias_table_holds_the_distribution(seed, exponent):
    counts = random_counts(seed)
    thresholds, aliases = _core.AliasTable(objective.noise_distribution(counts, exponent)).entries.T
    stays = thresholds / 2**32
    held = (stays + np.bincount(aliases, 1 - stays, len(counts))) / len(counts)
    weights = (counts / counts[0]) ** exponent
    np.testing.assert_allclose(held, weights / weights.sum(), atol=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_the_huffman_code_is_complete_and_optimal(seed):
    counts = random_counts(seed)
    tree = _core.HuffmanTree(counts)
    paths = [tuple(reference.huffman_path(tree, word)) for word in range(len(counts))]
    heap, best_cost = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        best_cost += merged
    assert len(set(paths)) == len(paths)
    assert sum(2.0 ** -len(path) for path in paths) == 1
    assert counts @ [len(path) for path in paths] == best_cost
    assert (np.diff(tree.node_weights) <= 0).all()


def test_subsampling_follows_word2vec():
    keep = keep_probabilities(np.array([9000, 900, 99, 1]), 0.009)
    np.testing.assert_allclose(keep, [0.11, 0.1**0.5 + 0.1, 1, 1])
    assert objective.keep_thresholds(keep)[2:].tolist() == [2**31]


def test_a_tree_carries_over_to_other_counts():
    random = np.random.default_rng(0)
    counts, nodes = random.integers(1, 99, 50), random.normal(size=(49, 4)).astype(np.float32)
    directions = word_directions(counts, nodes)
    np.testing.assert_allclose(nodes_for(counts, directions), nodes, atol=1e-5)
    carried = word_directions(counts[::-1].copy(), nodes_for(counts[::-1].copy(), directions))
    np.testing.assert_allclose(carried - carried[0], directions - directions[0], atol=1e-4)
