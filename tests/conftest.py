import os
import signal
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec._base.facade import inner, wrap
from fastvec.cli import main
from fastvec.models.graph import trainer as graph_trainer
from fastvec.text.corpus import stream_of
from fastvec.text.sources import Reading
from tests.small_models import all_cases

# Ray stays on loopback, and reports to no one.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
# A shell's background jobs ignore Ctrl-C, and the tests that send it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

CASES = all_cases()


def pytest_generate_tests(metafunc):
    """A test marked `having(...)` runs for each model that has all of those, as `make`."""
    if marker := metafunc.definition.get_closest_marker("having"):
        chosen = {name: case for name, case in CASES.items() if all(map(case.has, marker.args))}
        metafunc.parametrize("make", chosen.values(), ids=list(chosen))


@pytest.fixture(autouse=True)
def labels_for_any_text(request, monkeypatch):
    """The texts of those tests have no labels, so a classifier's take two by turns."""

    def by_turns(stream, *_):
        return ["even", "odd"], (owners := np.arange(stream.n_documents)), owners % 2

    if request.node.get_closest_marker("having"):
        monkeypatch.setattr("fastvec.models.classifier.examples._marked_labels", by_turns)


@pytest.fixture(autouse=True)
def a_graph_for_any_text(request, monkeypatch):
    """Nor are they graphs, so a model of nodes gets one that joins neighbouring words."""

    def of_neighbours(source):
        if isinstance(source, Reading) and "directed" in source.arguments:  # from the command
            source = source.source
        corpus = wrap(fastvec.Corpus, stream_of(source, 1))
        monkeypatch.setattr(graph_trainer, "TextSettings", lambda: inner(corpus).text_settings)
        return inner(fastvec.Graph((*pair, 1) for text in corpus for pair in pairwise(text)))

    if request.node.get_closest_marker("having"):
        monkeypatch.setattr(graph_trainer, "adjacency_of", of_neighbours)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def cases():
    """By name, what makes each small model; see small_models.py."""
    return CASES


@pytest.fixture(scope="session")
def skipgram(cases):
    return cases["skipgram"]


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("FASTVEC_DATA")
    if not folder:
        pytest.skip("set FASTVEC_DATA to the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def topic_lines():
    """Lines that each draw on one of eight topics. Word "t3w5" is word 5 of topic 3."""
    random = np.random.default_rng(0)
    return [
        " ".join(f"t{topic}w{word}" for word in random.integers(0, 12, 10))
        for topic in random.integers(0, 8, 3000)
    ]


@pytest.fixture(scope="session")
def topics(topic_lines):
    return fastvec.Corpus(topic_lines)


@pytest.fixture
def wv():
    vectors = np.random.default_rng(1).normal(size=(300, 12))
    return fastvec.KeyedVectors([f"w{row}" for row in range(300)], vectors, np.arange(300, 0, -1))


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="file.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def cli(capsys):
    """Run a command; return its status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
