"""Copies of the weights that merge: repeatable threads, and the nodes of a Ray cluster."""

import os
import signal
import socket
from functools import partial

import numpy as np
import pytest
from conftest import topic_purity
from test_model_contract import MODELS, answers, models_with

import fastvec
from fastvec import Corpus, RayCluster, _core
from fastvec._base.facade import inner
from fastvec.engine import cluster as cluster_module
from fastvec.engine.rounds import Schedule
from fastvec.text.shards import deal_files, deal_stream

skipgram = MODELS["skipgram"]


def test_changes_are_packed_and_added_to_three_digits():
    random, rows = np.random.default_rng(0), np.array([4, 1, 2])
    base = random.normal(size=(6, 32)).astype(np.float32)
    trained, mirror = base + random.normal(size=(6, 32)).astype(np.float32), base * 0
    trained[1] = base[1]
    places, packed = _core.pack_changes(trained, base, rows)
    changes, before = (trained - base)[[4, 2]], base.copy()
    _core.add_changes([base, mirror], rows[places], packed)
    assert places.tolist() == [0, 2]
    np.testing.assert_allclose((base - before)[[4, 2]], changes, rtol=2**-8, atol=1e-6)
    assert (mirror == base).all(axis=1).nonzero()[0].tolist() == [2, 4]


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("width", [32, 400])
def test_damped_changes_go_as_far_as_one_machine_would(isa, width):
    """On a quadratic loss, whose exact solution is known."""
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(width, width)))[0]
    values = np.append(np.geomspace(9, 0.3, 15), np.full(width - 15, 0.05))
    steps, n_copies, optima = (
        np.array([1e-3, 1, 30, 1e4, 30]),
        np.array([8, 8, 3, 8, 1]),
        random.normal(size=(5, width)),
    )

    def moves(steps):
        return (optima @ basis * -np.expm1(-steps[:, None] * values)) @ basis.T

    sums = (n_copies[:, None] * moves(steps / n_copies)).astype("f")
    stiffness = basis.T[:15].astype("f", order="C"), values[:16].astype("f")
    _core.damp_changes(sums, steps.astype("f"), n_copies.astype("f"), *stiffness, isa)
    errors = np.linalg.norm(sums - moves(steps), axis=1) / np.linalg.norm(moves(steps), axis=1)
    assert errors.max() < 0.03


def test_frequent_rows_merge_more_often_and_all_merge_at_the_end():
    schedule = Schedule({"rows": np.array([1, 1e3, 1e5, 0, *[1] * 9999])}, {}, 10**6, 2, 5000)
    due = [
        schedule.due(schedule.level(turn), owner)["rows"] for turn in range(100) for owner in (0, 1)
    ]
    merges = np.bincount(np.concatenate(due))
    assert merges[2] == schedule.n_rounds == 100 > merges[1] > merges[0] > merges[3] == 0
    assert schedule.level(99) == schedule.top > schedule.level(0)


@pytest.fixture(scope="module")
def long_topics(topic_lines):
    """Enough for threads to overlap."""
    return Corpus(topic_lines * 8)


@models_with("deterministic")
def test_repeatable_threads_give_the_same_bits(make, long_topics):
    first, second = (make(workers=3, deterministic=True).fit(long_topics) for _ in "12")
    assert answers(first) == answers(second)
    assert topic_purity(first.wv) > 0.95


def test_hogwild_does_not(long_topics):
    runs = {skipgram(workers=3).fit(long_topics).wv.vectors.tobytes() for _ in "123"}
    assert len(runs) > 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " "])
def test_shards_hold_each_token_once(topic_lines, write, line_end):
    path = write(line_end.join(topic_lines))
    whole = Corpus(path)
    by_file = [inner(Corpus(files)) for files in deal_files(path, 3, can_be_cut=True)]
    by_ids = [deal_stream(inner(whole), shard, 3) for shard in range(3)]
    for shards in (by_file, by_ids):
        words = [shard.vocabulary.words[word] for shard in shards for word in shard.ids]
        assert sorted(words) == sorted(" ".join(topic_lines).split())
        assert all(9000 < len(shard.ids) < 11000 for shard in shards)
        assert line_end == " " or all(set(np.diff(shard.offsets)) == {10} for shard in shards)


@pytest.fixture(scope="module")
def address():
    """Two machines on loopback, each with its own raylet and object store."""
    ray = pytest.importorskip("ray")
    from ray.cluster_utils import Cluster

    machine = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}
    machines = Cluster(True, head_node_args=machine | {"include_dashboard": False})
    machines.add_node(**machine, resources={"second": 1})
    with ray.init(machines.address):  # until the first has heard of it, nothing is placed there
        ray.get(ray.remote(resources={"second": 1})(lambda: None).remote())
    yield machines.address
    ray.shutdown()
    machines.shutdown()


def test_two_machines_train_one_model(address, topic_lines, write, monkeypatch):
    places, start = set(), cluster_module.Team.start

    def start_and_look(team):
        summaries = start(team)
        where = lambda _: team_ray().get_runtime_context().get_node_id()  # noqa: E731
        places.update(team.get([node.__ray_call__.remote(where) for node in team.nodes]))
        return summaries

    team_ray = partial(__import__, "ray")
    monkeypatch.setattr(cluster_module.Team, "start", start_and_look)
    cluster = RayCluster(address, 2, reading={"lowercase": True})
    model = MODELS["fasttext"]().fit(write("\n".join(topic_lines).upper()), cluster=cluster)
    assert len(places) == 2 and topic_purity(model.wv) > 0.95
    assert model.wv.counts.sum() == 30_000 and model.wv.tokenize("T0W0") == ["t0w0"]
    model.update((line for line in ["NEW t0w0 t0w1"] * 99), cluster=cluster)
    assert model.wv.index_to_key[-1] == "new"


def test_a_killed_actor_costs_only_the_work_since_the_checkpoint(address, topics, monkeypatch):
    unbroken = skipgram().fit(topics, cluster=RayCluster(address, 2))
    run_rounds, epochs = cluster_module.ClusterTask._run_rounds, []

    def kill_in_the_second(task, epoch, turn, report):
        epochs.append(epoch)

        def kill(turn):
            if epochs == [0, 1] and turn == 9:
                (pid,) = task._team.get(
                    [task._team.nodes[1].__ray_call__.remote(lambda _: os.getpid())]
                )
                os.kill(pid, signal.SIGKILL)
            return report(turn)

        return run_rounds(task, epoch, turn, kill)

    monkeypatch.setattr(cluster_module.ClusterTask, "_run_rounds", kill_in_the_second)
    with pytest.warns(fastvec.FastvecWarning, match="a node failed"):
        model = skipgram().fit(topics, cluster=RayCluster(address, 2))
    assert epochs == [0, 1, 1, 2] and answers(model) == answers(unbroken)


@pytest.mark.parametrize("deterministic", [False, True])
def test_a_cluster_pauses_at_once_unless_that_would_change_its_bits(
    address, topics, monkeypatch, tmp_path, deterministic
):
    advance, stops = cluster_module.ClusterTask.advance, []

    def advance_and_look(task, epoch, turn, report):
        progress = advance(task, epoch, turn, lambda turn: turn == 0)
        nodes = task._team.nodes
        copies = task._team.get(
            [n.__ray_call__.remote(lambda n: n._replica.trained["inputs"].padded) for n in nodes]
        )
        assert all((copy == task.matrices["inputs"].padded).all() for copy in copies)
        stops.append(progress.turn)
        return progress

    monkeypatch.setattr(cluster_module.ClusterTask, "advance", advance_and_look)
    skipgram(epochs=1, deterministic=deterministic).fit(topics, cluster=RayCluster(address, 2))
    assert stops == ([16] if deterministic else [1, 16])


def test_the_command_checkpoints_and_names_a_nodes_bad_text(
    address, cli, topic_lines, write, tmp_path
):
    text = "\n".join(topic_lines)
    train = ["train", "cbow", "-o", tmp_path / "m.fv", "--epochs=1", "--ray", address, "--nodes=2"]
    assert cli(*train, write(text), "--checkpoint", tmp_path / "run.fv")[0] == 0
    assert answers(fastvec.load(tmp_path / "run.fv")) == answers(fastvec.load(tmp_path / "m.fv"))
    status, _, err = cli(*train, write(text.encode() + b" caf\xe9"))
    assert status == 1 and "is not utf-8 text" in err


def test_what_cannot_use_a_cluster(topics):
    with pytest.raises(fastvec.SettingError, match="only Word2Vec and FastText"):
        fastvec.GloVe().fit(topics, cluster=RayCluster())
    with pytest.raises(fastvec.SettingError, match="must be a RayCluster"):
        skipgram().fit(topics, cluster="auto")
    with socket.socket() as closed, pytest.raises(fastvec.ClusterError, match="cannot reach"):
        closed.bind(("127.0.0.1", 0))
        skipgram().fit(topics, cluster=RayCluster(f"127.0.0.1:{closed.getsockname()[1]}"))
    with pytest.raises(fastvec.SettingError, match="nodes"):
        RayCluster(nodes=0)
