import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fastvec import CorpusError, Graph, SettingError
from tests.measures import unpickled

ROWS = [(0, 1, 2.0), (1, 2, 0.5), (2, 2, 3.0), (3, 1, 1.0)]
DIRECTED = np.array([[0, 2, 0, 0], [0, 0, 0.5, 0], [0, 0, 3, 0], [0, 1, 0, 0]])
UNDIRECTED = np.maximum(DIRECTED, DIRECTED.T)


def dense(graph):
    return graph.to_scipy().toarray()


def networkx_of(kind):
    (graph := kind()).add_weighted_edges_from(ROWS)
    return graph


@pytest.mark.parametrize(
    "make",
    [
        lambda: ROWS,
        lambda: iter(ROWS),
        lambda: np.array(ROWS),
        lambda: pd.DataFrame(ROWS),
        lambda: pd.DataFrame(ROWS, columns=["source", "target", "weight"]).iloc[:, ::-1],
        lambda: sparse.coo_matrix(DIRECTED),
        lambda: networkx_of(nx.DiGraph),
    ],
)
def test_every_source_gives_the_same_graph(make):
    for directed, expected in [(True, DIRECTED), (False, UNDIRECTED)]:
        graph = Graph(make(), directed=directed)
        assert (graph.nodes, graph.n_edges, graph.weighted) == ([0, 1, 2, 3], 4, True)
        assert set(map(type, graph.nodes)) == {int}
        np.testing.assert_array_equal(dense(graph), expected)
        plain = Graph(make(), directed=directed, weighted=False)
        np.testing.assert_array_equal(dense(plain), expected > 0)


@pytest.mark.parametrize("source", [sparse.csr_array(UNDIRECTED), networkx_of(nx.Graph)])
def test_an_undirected_source_keeps_both_ways(source):
    assert not Graph(source).directed
    for directed in (None, True):
        np.testing.assert_array_equal(dense(Graph(source, directed=directed)), UNDIRECTED)


def test_matrices_and_networkx_know_their_direction_and_their_lone_nodes():
    (named := nx.DiGraph([("a", "b")])).add_node("c")
    for source in (named, sparse.csr_array(([1], ([0], [1])), (3, 3))):
        assert repr(Graph(source)) == "<Graph of 3 nodes and 1 edges, directed>"


def test_repeats_count_once_or_add_up_and_zeros_keep_their_nodes():
    assert dense(Graph([("a", "b"), ("b", "a"), ("a", "b")])).tolist() == [[0, 1], [1, 0]]
    graph = Graph([("a", "b", 1), ("b", "a", 2), ("a", "a", 4), ("b", "c", 0)])
    assert dense(graph).tolist() == [[4, 3, 0], [3, 0, 0], [0, 0, 0]] and graph.n_edges == 2


def test_the_keys_of_a_multigraph_are_no_weights():
    multi = nx.MultiGraph([(0, 1), (0, 1), (1, 2)])
    for source in (multi, multi.edges):
        assert dense(Graph(source)).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_columns_choose_among_those_of_a_frame_or_an_array():
    frame = pd.DataFrame(ROWS, columns=["user", "item", "stars"])
    with pytest.raises(ValueError, match="columns="):
        Graph(frame)
    np.testing.assert_array_equal(dense(Graph(frame, columns=list(frame))), UNDIRECTED)
    np.testing.assert_array_equal(
        dense(Graph(np.array(ROWS)[:, ::-1], columns=[2, 1, 0])), UNDIRECTED
    )


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        (np.zeros((2, 9), int), SettingError, "transpose"),
        (sparse.csr_array((2, 3)), SettingError, "square"),
        (["ab", "cd"], SettingError, "two nodes"),
        ([(1, 2), (2, 3, 1)], SettingError, "two nodes"),
        ([(1, 2.5)], SettingError, "2.5"),
        (pd.DataFrame({"from": ["a", "b"], "to": ["b", None]}), SettingError, "string or an int"),
        (nx.grid_2d_graph(2, 2), SettingError, "relabel_nodes"),
        ({"a": ["b"]}, SettingError, "not dict"),
        ([(1, 2, -1)], CorpusError, "negative"),
        ([(1, 2, {"weight": 1})], CorpusError, "must be a number"),
        ([(1, 2, 3e38)] * 2, CorpusError, "add up"),
        ([], CorpusError, "no nodes"),
    ],
)
def test_what_is_no_graph_is_refused(source, error, cause):
    with pytest.raises(error, match=cause):
        Graph(source)


@pytest.mark.parametrize("directed", [False, True])
def test_a_split_shares_out_the_edges_and_leaves_each_node_one(directed):
    graph = Graph(np.random.default_rng(0).integers(1, 150, (300, 3)), directed=directed)
    train, test = graph.split(0.3)
    assert train.nodes == test.nodes == graph.nodes and test.n_edges == round(0.3 * graph.n_edges)
    np.testing.assert_array_equal(dense(train) + dense(test), dense(graph))
    assert (dense(train) + dense(train).T).any(axis=1).all() and not dense(test).diagonal().any()
    assert np.array_equal(dense(graph.split(0.3)[1]), dense(test))
    assert not np.array_equal(dense(graph.split(0.3, seed=2)[1]), dense(test))
    with pytest.raises(SettingError, match="for each node to keep one"):
        graph.split(0.9)


def test_its_pickle_names_only_restore():
    graph = Graph([("a", 7, 2), (7, "7", 1)], directed=True)
    twin, names = unpickled(pickle.dumps(graph))
    assert names == {"fastvec._pickles.restore"} and twin.directed and twin.nodes == ["a", 7, "7"]
    np.testing.assert_array_equal(dense(twin), dense(graph))
