"""One epoch over a small graph, as karateclub trains, is too short to forgive a slow start."""

import networkx as nx
import numpy as np
import pytest
from gensim import models as theirs

from fastvec.integrations.gensim import models as ours
from fastvec.integrations.gensim.models.doc2vec import TaggedDocument

N_NODES, A_GROUP = 300, 75
SETTINGS = {"vector_size": 32, "epochs": 1, "alpha": 0.05, "min_count": 1, "workers": 1}


def walks(n_walks, length):
    """In no order, or gensim's vectors would show each node's place in the text."""
    graph = nx.planted_partition_graph(N_NODES // A_GROUP, A_GROUP, 0.12, 0.02, seed=1)
    random, neighbours = np.random.default_rng(0), [list(graph[node]) for node in graph]
    found = [[node] for node in random.permutation(np.tile(graph, n_walks)).tolist()]
    for walk in found:
        for draw in random.random(length - 1):
            walk.append(neighbours[walk[-1]][int(draw * len(neighbours[walk[-1]]))])
    return [list(map(str, walk)) for walk in found]


def nodes(lib, text, seed):
    return lib.Word2Vec(text, hs=1, seed=seed, **SETTINGS).wv


def documents(lib, text, seed):
    """As in Role2Vec, a node's words are three features of each of the nodes that it meets."""
    near = {walk[0]: [] for walk in text}
    for walk in text:
        for at, node in enumerate(walk):
            near[node] += [
                feature
                for met in (node, *walk[max(at - 1, 0) : at + 2])
                for feature in (f"kind {int(met) % 9}", met, f"round {met}")
            ]
    tagged = [TaggedDocument(words, [node]) for node, words in near.items()]
    return lib.Doc2Vec(tagged, dm=0, sample=1e-4, seed=seed, **SETTINGS).dv


def purity(kv):
    near = ((node, kv.most_similar(str(node), topn=5)) for node in range(N_NODES))
    return np.mean(
        [int(key) // A_GROUP == node // A_GROUP for node, each in near for key, _ in each]
    )


@pytest.mark.parametrize(("train", "n_walks", "length"), [(nodes, 2, 16), (documents, 5, 18)])
def test_a_very_short_run_finds_the_groups_as_gensim_does(train, n_walks, length):
    text = walks(n_walks, length)
    found, expected = (
        np.mean([purity(train(lib, text, seed)) for seed in range(5)]) for lib in (ours, theirs)
    )
    assert found > expected - 0.03
    assert expected > 0.35  # chance gives 0.25
