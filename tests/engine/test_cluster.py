"""Training on the nodes of a Ray cluster."""

import os
import signal
import socket
from functools import partial

import pytest

import fastvec
from fastvec import RayCluster
from fastvec.engine import cluster as cluster_module
from tests.measures import answers, topic_purity

pytestmark = pytest.mark.slow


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


def test_two_machines_train_one_model(cases, address, topic_lines, write, monkeypatch):
    places, start = set(), cluster_module.Team.start

    def start_and_look(team):
        summaries = start(team)
        where = lambda _: team_ray().get_runtime_context().get_node_id()  # noqa: E731
        places.update(team.get([node.__ray_call__.remote(where) for node in team.nodes]))
        return summaries

    team_ray = partial(__import__, "ray")
    monkeypatch.setattr(cluster_module.Team, "start", start_and_look)
    cluster = RayCluster(address, 2, reading={"lowercase": True})
    model = cases["fasttext"]().fit(write("\n".join(topic_lines).upper()), cluster=cluster)
    assert len(places) == 2 and topic_purity(model.wv) > 0.95
    assert model.wv.counts.sum() == 30_000 and model.wv.tokenize("T0W0") == ["t0w0"]
    model.update((line for line in ["NEW t0w0 t0w1"] * 99), cluster=cluster)
    assert model.wv.index_to_key[-1] == "new"


@pytest.mark.parametrize(("max_df", "first"), [(None, ["film"]), (0.9, [])])
def test_shards_are_cleaned_and_stemmed(max_df, first, skipgram, address, topic_lines, write):
    path = write("".join(f"<p class='a b'>films</p>{line}\n" for line in topic_lines))
    cluster = RayCluster(address, 2, reading={"clean": "html", "stem": "english", "max_df": max_df})
    wv = skipgram(epochs=1).fit(path, cluster=cluster).wv
    assert wv.counts.sum() == 30_000 + len(first) * len(topic_lines)
    assert wv.tokenize("films<br>t0w0") == [*first, "t0w0"]


def test_a_killed_actor_costs_only_the_work_since_the_checkpoint(
    skipgram, address, topics, monkeypatch
):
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
    skipgram, address, topics, monkeypatch, tmp_path, deterministic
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


def test_what_cannot_use_a_cluster(skipgram, topics):
    with pytest.raises(fastvec.SettingError, match="only Word2Vec and FastText"):
        fastvec.GloVe().fit(topics, cluster=RayCluster())
    with pytest.raises(fastvec.SettingError, match="must be a RayCluster"):
        skipgram().fit(topics, cluster="auto")
    with socket.socket() as closed, pytest.raises(fastvec.ClusterError, match="cannot reach"):
        closed.bind(("127.0.0.1", 0))
        skipgram().fit(topics, cluster=RayCluster(f"127.0.0.1:{closed.getsockname()[1]}"))
    with pytest.raises(fastvec.SettingError, match="nodes"):
        RayCluster(nodes=0)
    with pytest.raises(fastvec.SettingError, match="reading must be a dict"):
        RayCluster(reading="lowercase")
