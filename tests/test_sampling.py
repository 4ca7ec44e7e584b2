import heapq

import numpy as np
import pytest
import reference

from fastvec import _core
from fastvec.engine.matrix import PaddedMatrix, count_hot_rows
from fastvec.models.window import objective
from fastvec.text.vocabulary import keep_probabilities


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


@pytest.mark.parametrize("width", [1, 16, 100, 256])
def test_padded_rows_are_aligned_and_survive_compaction(width):
    matrix = PaddedMatrix(20_000, width)
    matrix.randomize(np.random.default_rng(0), 1)
    assert matrix.padded.ctypes.data % 64 == matrix.padded.strides[0] % 64 == 0
    rows, packed = matrix.copy(), matrix.compact()
    assert packed.flags.c_contiguous and packed.ctypes.data == matrix.padded.ctypes.data
    np.testing.assert_array_equal(packed, rows)


@pytest.mark.parametrize(
    ("width", "floats"), [(100, 112), (128, 128), (250, 272), (1000, 1008), (1024, 1040)]
)
def test_rows_are_never_a_whole_number_of_kilobytes_apart(width, floats):
    assert PaddedMatrix(2, width).padded.shape[1] == floats


def test_starting_weights_are_uniform_and_the_same_on_any_threads():
    alone, together = (PaddedMatrix(20_000, 100, n_threads=n) for n in (1, 3))
    for matrix in alone, together:
        matrix.randomize(np.random.default_rng(0), 2)
    rows = alone.copy()
    np.testing.assert_array_equal(together.copy(), rows)
    assert len(np.unique(rows[:, :4], axis=0)) == len(rows)  # no block repeats another's draws
    assert rows.var() == pytest.approx(4 / 3, rel=0.01)
    together.padded[-1, 0] = -3
    assert together.largest() == 3


def test_rows_are_copied_only_if_busy_and_shared_in_a_long_run():
    updates = np.array([5000.0, 200, 0.1, 5000])
    assert count_hot_rows(updates, 10_000, 4) == 2
    assert count_hot_rows(updates, 10_000, 1) == 0
    assert count_hot_rows(updates, 10, 4) == 1
