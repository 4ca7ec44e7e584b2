"""Other things than words: baskets of products, and walks on a graph. gensim sets the standard."""

import gensim
import numpy as np
import pytest

from fastvec import KeyedVectors, Word2Vec


def group_precision(wv, size):
    """The share of each item's nearest neighbours that are of its own group."""
    found = zip(wv, wv.search(wv.index_to_key, 5), strict=True)
    return np.mean([near // size == key // size for key, each in found for near, _ in each])


def baskets():
    """Two to five of 600 products, half of them from one aisle of twenty."""
    random = np.random.default_rng(0)
    aisles = random.integers(0, 30, (8000, 1)) * 20 + random.integers(0, 20, (8000, 5))
    rows = np.where(random.random((8000, 5)) < 0.5, aisles, random.integers(0, 600, (8000, 5)))
    return [row[: random.integers(2, 6)] for row in rows]


def walks():
    """On 80 nodes in four planted groups."""
    random, groups = np.random.default_rng(0), np.arange(80) // 20
    links = np.triu(random.random((80, 80)) < np.where(groups[:, None] == groups, 0.35, 0.05), 1)
    neighbours = [np.flatnonzero(row) for row in links | links.T]
    rows = np.tile(np.arange(80)[:, None], (10, 30))
    for step in range(1, 30):
        rows[:, step] = [random.choice(neighbours[node]) for node in rows[:, step - 1]]
    return rows


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize(("make", "window"), [(baskets, "all"), (walks, 5)])
def test_quality_matches_gensim(make, window, architecture):
    items, shared = make(), {"vector_size": 16, "alpha": 0.025, "epochs": 20, "workers": 1}
    ours = Word2Vec(architecture=architecture, window=window, **shared).fit(items)
    theirs = gensim.models.Word2Vec(
        [[str(item) for item in row] for row in items],
        sg=architecture == "skipgram",
        shrink_windows=window != "all",
        **shared,
    ).wv
    standard = group_precision(KeyedVectors(map(int, theirs.index_to_key), theirs.vectors), 20)
    assert group_precision(ours.wv, 20) > standard - 0.03
    assert {type(key) for key in ours.wv} == {int}


def test_a_window_of_all_reaches_the_whole_document():
    model = Word2Vec(window="all", sample=0, min_count=1, epochs=1).fit([list(range(40))] * 9)
    assert model.history[0].predictions == 9 * 40 * 39


@pytest.mark.parametrize(("side", "step"), [("left", 1), ("right", -1)])
def test_a_one_sided_window_learns_direction(side, step):
    model = Word2Vec(side=side, window=1, sample=0, vector_size=16).fit([list(range(30))] * 300)
    assert model.predict([9], 1)[0][0] == 9 + step
