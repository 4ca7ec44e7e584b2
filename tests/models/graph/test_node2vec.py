import json
import warnings

import numpy as np
import pytest

import fastvec
from fastvec import Graph, Node2Vec
from fastvec._base.facade import inner
from fastvec.engine.checkpoints import Checkpoints
from fastvec.evaluation import node_classification
from fastvec.models.graph import walks as walks_module
from fastvec.models.graph.walks import Walks
from tests.measures import peak_bytes, weights_of

SMALL = {"vector_size": 16, "walk_length": 20, "window": 3, "workers": 1}


@pytest.fixture(scope="module")
def pairs():
    """Node n is in group n % 4, and nine edges in ten stay in their group."""
    drawn = np.random.default_rng(0).integers(0, 200, (40_000, 2))
    is_inside = drawn[:, 0] % 4 == drawn[:, 1] % 4
    return np.vstack([drawn[is_inside][:1350], drawn[~is_inside][:150]])


@pytest.fixture
def small_slices(monkeypatch):
    monkeypatch.setattr(walks_module, "_SLICE_STEPS", 6100)
    monkeypatch.setattr(walks_module, "_CALL_STEPS", 500)


def purity(wv):
    nearest = zip(wv, wv.search(wv.index_to_key, 5), strict=True)
    return np.mean([near % 4 == node % 4 for node, each in nearest for near, _ in each])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"p": 0.25, "q": 4, "workers": 3},
        {"loss": "hierarchical"},
        {"precision": "int16", "deterministic": True, "workers": 2},
    ],
)
def test_it_finds_planted_groups_a_slice_at_a_time(pairs, settings, small_slices):
    assert purity(Node2Vec(**SMALL | settings).fit(pairs).wv) > 0.95


def test_every_step_of_every_walk_is_trained_once(pairs, small_slices):
    model = Node2Vec(**SMALL, epochs=2).fit(pairs)
    words = fastvec.Word2Vec(window=3, sample=0, epochs=1, min_count=1, shrink_windows=False)
    whole = Node2Vec(**SMALL, shrink_windows=False).fit(pairs).history[0].predictions
    assert whole == 2000 * words.fit([list(range(20))]).history[0].predictions
    assert model.history[1].loss < model.history[0].loss


def test_slices_and_threads_do_not_change_the_walks(pairs, small_slices, monkeypatch):
    def all_walks(n_threads, epoch=0):
        walks, found = Walks(inner(Graph(pairs)), vars(Node2Vec(**SMALL, q=2)), n_threads), []
        for number in range(walks.n_slices):
            walks.fill(epoch, number, np.arange(200, dtype=np.uint32))
            found += walks.slice[walks.slice[:, 0] < 200].tolist()
        return found

    sliced = all_walks(3)
    monkeypatch.setattr(walks_module, "_SLICE_STEPS", 10**6)
    assert len(sliced) == 2000 and all_walks(1) == sliced != all_walks(1, epoch=1)


def test_counts_are_the_visits_of_an_epoch():
    wv = Node2Vec(**SMALL).fit([(leaf, "hub") for leaf in range(5)]).wv
    assert wv.index_to_key[0] == "hub" and wv.counts[0] == 600 and wv.counts.sum() == 1200


def test_memory_does_not_grow_with_the_walks(pairs, small_slices):
    graph = Graph(pairs)
    few, many = (peak_bytes(lambda n=n: Node2Vec(**SMALL, n_walks=n).fit(graph)) for n in (3, 60))
    assert many - few < 100_000  # the walks would take 900 kB


def test_a_run_that_is_cut_in_any_slice_goes_on_to_the_same_bits(
    pairs, small_slices, tmp_path, monkeypatch
):
    run, save, n_cuts = (
        {"checkpoint": tmp_path / "run.fv", "checkpoint_every": 0},
        Checkpoints.save,
        0,
    )
    model, expected = Node2Vec(**SMALL), weights_of(Node2Vec(**SMALL).fit(pairs))
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", lambda self: save(self) or 1 / 0)
        for n_cuts in range(3):
            with pytest.raises(ZeroDivisionError):
                model.fit(pairs, **run, resume=n_cuts > 0)
    with pytest.raises(fastvec.SettingError, match="another corpus"):
        model.fit(pairs[:-1], **run, resume=True)
    assert weights_of(model.fit(pairs, checkpoint=run["checkpoint"], resume=True)) == expected


def test_a_lone_node_gets_zeros_and_a_dead_end_a_vector():
    graph = Graph([("a", "b", 1), ("b", "end", 1), ("lone", "a", 0)], directed=True)
    with pytest.warns(fastvec.FastvecWarning, match="1 node.*'lone'"):
        wv = Node2Vec(**SMALL).fit(graph).wv
    assert [node for node in wv if not wv[node].any()] == ["lone"]
    with pytest.raises(fastvec.CorpusError, match="no edge"):
        Node2Vec().fit([("a", "b", 0)])


def test_new_nodes_can_join_frozen_ones(pairs):
    old = Node2Vec(**SMALL).fit(pairs[(pairs < 180).all(axis=1)]).wv
    new = Node2Vec(**SMALL).fit(pairs, vectors=old, freeze=True).wv
    np.testing.assert_array_equal(new[old.index_to_key], old.vectors)
    assert all(new.most_similar(node)[0][0] % 4 == node % 4 for node in range(180, 200))


def test_the_command_reads_a_table_and_its_vectors_can_be_scored(pairs, cli, write, tmp_path):
    edges = write("".join(f"x;{b};{a}\n" for a, b in [("u", "v"), *pairs]), "edges.csv")
    flags = (
        "--columns u,v --directed --q 2 --vector-size 16 --walk-length 20 --window 3 --workers 1"
    )
    status, _, err = cli(
        "train", "node2vec", edges, "-o", output := tmp_path / "m.fv", *flags.split()
    )
    assert status == 0 and "200 nodes" in err
    expected = Node2Vec(**SMALL, q=2).fit(Graph(pairs, directed=True))
    assert weights_of(fastvec.load(output)) == weights_of(expected)
    labels = write("id,group\n" + "".join(f"{node},g{node % 4}\n" for node in range(200)))
    (record,) = json.loads(cli("evaluate", output, labels, "--kind", "nodes", "--json")[1])
    assert record["micro_f1"] > 0.9 and (record["used"], record["unknown"]) == (200, 0)


def test_the_command_refuses_a_node_that_its_output_cannot_hold(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(Walks, "fill", None)  # so before any training
    status, _, err = cli(
        "train", "node2vec", write("a b,c\nc,d\n"), "-o", tmp_path / "v.vec", "--delimiter=,"
    )
    assert status and "a b" in err


def test_cora(data):
    wv = Node2Vec(workers=2).fit(data / "graphs/cora-edges.tsv.xz").wv
    assert node_classification(wv, data / "graphs/cora-labels.tsv.xz", n_splits=2).score > 0.79


def test_walks_that_soon_reach_dead_ends_give_a_warning_until_epochs_make_up_for_it():
    star = Graph([(leaf, "hub") for leaf in range(99)], directed=True)
    with pytest.warns(fastvec.FastvecWarning, match="to 2.0 of their 80 nodes.* about 40"):
        Node2Vec(vector_size=4).fit(star)
    with warnings.catch_warnings(action="error"):
        Node2Vec(vector_size=4, epochs=40).fit(star)
