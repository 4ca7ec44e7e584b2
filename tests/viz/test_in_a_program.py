"""Plots and the explorer, called from someone's notebook or program."""

import io
import json
import logging
import pickle
import webbrowser
from urllib.request import ProxyHandler, build_opener

import pytest
from matplotlib.image import imread

import fastvec


@pytest.fixture
def ask(wv, monkeypatch):
    """Runs the explorer for one question, which is asked in place of opening a browser."""

    def run(question):
        answers = []

        def visit(address):
            with build_opener(ProxyHandler({})).open(address + question, timeout=60) as response:
                answers.append(json.load(response))
            raise KeyboardInterrupt

        monkeypatch.setattr(webbrowser, "open", visit)
        fastvec.viz.explore(wv)
        return answers[0]

    return run


def test_the_explorer_leaves_logging_as_it_was(ask, tmp_path):
    handler = logging.FileHandler(tmp_path / "log", "w")
    theirs = logging.getLogger("uvicorn.access")
    before = theirs.level, list(theirs.handlers), theirs.propagate
    assert ask("api/overview")["keys"] == 300
    handler.handle(logging.makeLogRecord({"msg": "still open"}))
    handler.close()
    assert (tmp_path / "log").read_text() == "still open\n"
    assert (theirs.level, theirs.handlers, theirs.propagate) == before


def test_a_query_of_thousands_of_digits_is_an_unknown_word(ask):
    assert "999" in ask("api/neighbours?text=" + "9" * 5000)["error"]
    assert ask("api/complete?text=" + "9" * 5000) == {"words": []}


def test_a_plot_gives_a_notebook_its_picture(wv):
    figure = fastvec.viz.plot_words(wv, ["w1", "w2", "w3"])
    for each in figure, pickle.loads(pickle.dumps(figure)):
        picture = imread(io.BytesIO(each._repr_png_()))
        assert picture.shape[:2] == (650, 900) and picture.min() < 0.5
