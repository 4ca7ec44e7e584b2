"""The vectors are as good on many workers as on one, even where the data is sorted."""

import numpy as np
import pytest

import fastvec
from fastvec import Corpus

N_GROUPS, GROUP_SIZE = 20, 5
MODELS = {
    "skipgram": (fastvec.Word2Vec, {}),
    "cbow": (fastvec.Word2Vec, {"architecture": "cbow"}),
    "fasttext": (fastvec.FastText, {"architecture": "cbow", "bucket": 1000}),
    "dm": (fastvec.Doc2Vec, {"architecture": "dm"}),
    "dbow": (fastvec.Doc2Vec, {"architecture": "dbow", "train_words": True}),
}
MANY = {"8": {"workers": 8}, "64": {"workers": 64}}
MANY["64 repeatable"] = {"workers": 64, "deterministic": True}
MANY["8 int16"] = {"workers": 8, "precision": "int16"}


@pytest.fixture(scope="module")
def baskets():
    """Sorted by group. Three items in ten are of a basket's own group."""
    random, shape = np.random.default_rng(0), (40_000, 20)
    groups = np.sort(random.integers(N_GROUPS, size=(shape[0], 1)), axis=0)
    own = groups * GROUP_SIZE + random.integers(GROUP_SIZE, size=shape)
    others = random.integers(N_GROUPS * GROUP_SIZE, size=shape)
    return Corpus(np.where(random.random(shape) < 0.3, own, others).tolist())


@pytest.fixture(scope="module")
def walks():
    """On a graph of the same groups, in which half of the steps leave the group."""
    random, n_nodes = np.random.default_rng(0), N_GROUPS * GROUP_SIZE
    steps = [np.repeat(np.arange(n_nodes), 20)]
    for _ in range(39):
        near = steps[-1] // GROUP_SIZE * GROUP_SIZE + random.integers(GROUP_SIZE, size=2000)
        steps.append(np.where(random.random(2000) < 0.5, near, random.integers(n_nodes, size=2000)))
    return Corpus(np.transpose(steps).tolist())


def purity(wv):
    """How often an item's nearest neighbour is of its group."""
    return np.mean([wv.most_similar(k, topn=1)[0][0] // GROUP_SIZE == k // GROUP_SIZE for k in wv])


@pytest.mark.parametrize("workers", [1, 16])
def test_cbow_finds_the_groups_of_sorted_baskets(baskets, workers):
    model = fastvec.Word2Vec(architecture="cbow", vector_size=16, sample=0, epochs=1)
    model.workers = workers
    assert purity(model.fit(baskets).wv) > 0.97


@pytest.mark.slow
@pytest.mark.parametrize("many", MANY)
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("data", "epochs"), [("baskets", 1), ("walks", 5)])
def test_every_model_finds_the_groups(request, data, epochs, model, loss, many):
    kind, own = MODELS[model]
    made = kind(vector_size=16, sample=0, epochs=epochs, loss=loss, **own, **MANY[many])
    assert purity(made.fit(request.getfixturevalue(data)).wv) > 0.95


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("precision", ["float32", "int16"])
def test_repeatable_workers_settle_on_a_tiny_graph_of_tight_groups(architecture, precision):
    """Each round's copies all correct the same error, so too weak a merge overshoots."""
    random = np.random.default_rng(0)
    steps = [random.integers(36, size=4000)]
    for _ in range(39):
        near = steps[-1] // 6 * 6 + random.integers(6, size=4000)
        steps.append(np.where(random.random(4000) < 0.95, near, random.integers(36, size=4000)))
    settings = {"architecture": architecture, "precision": precision, "sample": 0, "epochs": 5}
    one, many = (
        fastvec.Word2Vec(vector_size=32, workers=workers, deterministic=True, **settings)
        .fit(np.transpose(steps).tolist())
        .history[-1]
        for workers in (1, 16)
    )
    assert many.loss == pytest.approx(one.loss, rel=0.03)
