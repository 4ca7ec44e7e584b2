"""Where a run looks for Ray. Ray itself is a mock, so nothing is started or reached."""

import logging
import signal
import socket
import sys
from unittest.mock import Mock

import pytest

import fastvec


@pytest.fixture
def ray(monkeypatch):
    def init(address, **options):
        logging.getLogger("ray").setLevel(options["logging_level"])
        signal.signal(signal.SIGTERM, lambda *_: None)

    mock = Mock(init=Mock(side_effect=init), is_initialized=lambda: False, nodes=list)
    mock.exceptions.RayError = ZeroDivisionError
    monkeypatch.setitem(sys.modules, "ray", mock)
    monkeypatch.setattr(socket, "create_connection", mock.knock)
    monkeypatch.setenv("RAY_ADDRESS", "preset.invalid:1")
    return mock


def train(address, failure="no machine"):
    with pytest.raises(fastvec.ClusterError, match=failure):
        fastvec.Word2Vec().fit(["a b"] * 9, cluster=fastvec.RayCluster(address))


@pytest.mark.parametrize(
    ("given", "used"),
    [(None, "preset.invalid:1"), ("given.invalid:2", "given.invalid:2"), ("local", "local")],
)
def test_the_variable_is_the_default_address(given, used, ray):
    train(given)
    assert ray.init.call_args.args == (used,)


def test_without_the_variable_an_instance_is_started(ray, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS")
    train(None)
    assert ray.init.call_args.args == ("local",)


@pytest.mark.parametrize(
    ("flag", "used"), [("--ray=local", "local"), ("--nodes=2", "preset.invalid:1")]
)
def test_the_command_stays_local_when_told_to(flag, used, ray, cli, write, tmp_path):
    cli("train", "cbow", write("a b\n" * 9), "-o", tmp_path / "m.fv", flag)
    assert ray.init.call_args.args == (used,)


def test_a_wrong_variable_is_named(ray):
    ray.knock.side_effect = ConnectionRefusedError
    train(None, r"preset\.invalid:1 \(from RAY_ADDRESS\)")


def test_what_ray_changes_in_the_process_is_put_back(ray):
    before = signal.getsignal(signal.SIGTERM), logging.getLogger("ray").level
    train("local")
    assert (signal.getsignal(signal.SIGTERM), logging.getLogger("ray").level) == before
    ray.shutdown.assert_called_once()
