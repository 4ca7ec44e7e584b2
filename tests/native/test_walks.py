"""The walks against their definition."""

import numpy as np
import pytest
from scipy.stats import chi2, chisquare

from fastvec._graphs import Walker, are_edges, list_neighbours

N_NODES = 40


def random_graph(directed, weighted):
    """With a hub, loops, a lone node and perhaps dead ends."""
    random = np.random.default_rng(0)
    dense = (random.random((N_NODES, N_NODES)) < 0.08).astype(np.float32)
    dense[7] = dense[[3, 4], [3, 4]] = 1
    dense *= random.choice([0.1, 1, 2.5, 6], dense.shape).astype(np.float32) if weighted else 1
    dense[5] = dense[-1] = dense[:, -1] = 0
    if not directed:
        dense = np.maximum(dense, dense.T)
    pairs = random.permutation(np.argwhere(dense if directed else np.triu(dense)))
    weights = dense[tuple(pairs.T)] if weighted else None
    return dense, list_neighbours(pairs.astype(np.uint32), weights, N_NODES, directed)


def walks_of(lists, count, p=1, q=1, length=12, key=1, first=0):
    walks, names = np.empty((count, length), np.uint32), np.arange(len(lists[0]) - 1, dtype="u4")
    Walker(*lists, p, q, length).fill(walks, key, first, names)
    return walks


def by_definition(dense, p, q):
    """The mass of going on to x, at [t, v, x]."""
    bias = np.where(np.eye(len(dense)), 1 / p, np.where(dense > 0, 1, 1 / q))
    return dense[np.newaxis] * bias[:, np.newaxis]


def chance_of_such_counts(steps, masses):
    """By Pearson's test. The last column of `steps` is drawn, given the others."""
    counts = np.zeros(masses.shape)
    np.add.at(counts, tuple(steps[steps[:, -1] < N_NODES].T), 1)
    assert not counts[masses == 0].any()
    totals = np.maximum(masses.sum(axis=-1, keepdims=True), 1e-30)
    expected = counts.sum(axis=-1, keepdims=True) * masses / totals
    is_large = expected >= 5
    # The rare cells of all the rows are pooled into one.
    seen, expected = (np.append(x[is_large], x[~is_large].sum()) for x in (counts, expected))
    freedom = is_large.sum() - is_large.any(axis=-1).sum() + 1
    return chi2.sf(((seen - expected) ** 2 / np.maximum(expected, 1)).sum(), freedom)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
# These reach the first-order draw, the way back drawn apart, plain rejection and the scan.
@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 0.25), (0.1, 2), (4, 0.5), (50, 200)])
def test_steps_have_the_chances_of_the_definition(directed, weighted, p, q):
    dense, lists = random_graph(directed, weighted)
    walks = walks_of(lists, 40_000, p, q)
    triples = np.lib.stride_tricks.sliding_window_view(walks, 3, axis=1).reshape(-1, 3)
    assert chance_of_such_counts(walks[:, :2], dense) > 1e-4
    assert chance_of_such_counts(triples, by_definition(dense, p, q)) > 1e-4
    assert chance_of_such_counts(triples, by_definition(dense, p, 1.3 * q)) < 1e-6


@pytest.mark.parametrize("n_nodes", [2**16, 2**16 + 1])
def test_a_hub_over_many_marks_with_targets_of_either_width(n_nodes):
    leaves = np.arange(n_nodes - 500, n_nodes, dtype=np.uint32)
    pairs = np.column_stack([np.tile(np.uint32([0, 1]), 250), leaves])
    weights = np.random.default_rng(0).integers(1, 9, 500).astype(np.float32)
    lists = list_neighbours(pairs, weights.copy(), n_nodes, False)
    np.testing.assert_array_equal(lists[1], [*leaves[::2], *leaves[1::2], *[0, 1] * 250])
    walks = walks_of(lists, n_nodes, length=200)
    seen = np.bincount(walks[:, 1:][walks[:, :-1] == 1])[leaves[1::2]]
    assert (
        chisquare(seen, seen.sum() * (own := weights[1::2].astype(float)) / own.sum()).pvalue > 1e-4
    )


def test_a_walk_ends_only_at_a_dead_end():
    dense, lists = random_graph(directed=True, weighted=False)
    walks = walks_of(lists, 400)
    ends = np.append(~dense.any(axis=1), True)
    np.testing.assert_array_equal(walks[:, 1:] == N_NODES, ends[walks[:, :-1]])
    assert ends[walks[:, 1]].any()


def test_each_round_starts_once_at_each_node_in_a_new_order():
    rounds = walks_of(random_graph(False, False)[1], 3 * N_NODES)[:, 0].reshape(3, -1)
    assert (np.sort(rounds) == np.arange(N_NODES)).all() and len(np.unique(rounds, axis=0)) == 3


def test_a_walk_depends_only_on_the_key_and_its_number():
    lists = random_graph(False, True)[1]
    walks = walks_of(lists, 100, 0.5, 2)
    np.testing.assert_array_equal(walks_of(lists, 30, 0.5, 2, first=55), walks[55:85])
    assert not np.array_equal(walks_of(lists, 100, 0.5, 2, key=2), walks)


def test_a_light_edge_after_a_heavy_one_keeps_its_chance():
    """A running sum in float32 would not move past the first weight."""
    pairs = np.column_stack([np.zeros(300_001), np.arange(1, 300_002)]).astype(np.uint32)
    weights = np.append(2**25, np.ones(300_000)).astype(np.float32)
    back = np.array([[1, 0]], np.uint32), np.ones(1, np.float32)
    pairs = np.vstack([pairs, pairs[1:, ::-1], back[0]])
    lists = list_neighbours(pairs, np.concatenate([weights, weights[1:], back[1]]), 300_002, True)
    walks = walks_of(lists, 5000, length=81)
    steps = walks[:, 1:][walks[:, :-1] == 0]
    assert np.mean(steps > 1) == pytest.approx(300_000 / (2**25 + 300_000), rel=0.1)


@pytest.mark.parametrize("directed", [False, True])
def test_the_lists_hold_the_edges(directed):
    dense, (starts, targets, weights) = random_graph(directed, weighted=True)
    np.testing.assert_array_equal(targets, dense.nonzero()[1])
    np.testing.assert_array_equal(weights, dense[dense > 0])
    every_pair = np.argwhere(np.ones_like(dense)).astype(np.uint32, order="C")
    np.testing.assert_array_equal(are_edges(starts, targets, every_pair), dense.ravel() > 0)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n_pairs", [0, 1, 30, 5000])
def test_repeats_and_zeros_in_any_order_are_listed_where_they_lie(directed, n_pairs):
    random = np.random.default_rng(n_pairs)
    pairs = random.integers(N_NODES, size=(n_pairs, 2), dtype=np.uint32)
    weights, dense = random.integers(3, size=n_pairs).astype("f4"), np.zeros((N_NODES, N_NODES))
    np.add.at(dense, tuple(pairs.T), weights)
    dense += 0 if directed else dense.T - np.diag(dense.diagonal())
    starts, targets, sums = list_neighbours(pairs, weights, N_NODES, directed)
    assert targets.base is pairs and sums is weights
    np.testing.assert_array_equal(np.diff(starts), np.count_nonzero(dense, axis=1))
    np.testing.assert_array_equal(targets, dense.nonzero()[1])
    np.testing.assert_array_equal(sums, dense[dense > 0])


def test_arrays_that_would_lead_outside_are_refused():
    starts, targets, weights = random_graph(False, True)[1]
    for lists in [(starts + 1, targets, None), (starts, targets + 9, None)]:
        with pytest.raises(ValueError, match="out of range"):
            Walker(*lists, 1, 1, 5)
    with pytest.raises(ValueError, match="do not match"):
        Walker(starts, targets, weights[1:], 1, 1, 5)
