"""What a release saved still opens, and gives the answers that it gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fastvec
from tests.released.questions import answers, opened, run

RELEASES = [each.parent for each in Path(__file__).parent.glob("*/answers.json")]

# The pipeline was pickled with one version of scikit-learn, and is opened with any.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def files(*suffixes):
    paths = sorted(path for each in RELEASES for path in each.iterdir() if path.suffix in suffixes)
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


def given(folder, name):
    return json.loads((folder / "answers.json").read_text())[name]


def assert_same(found, expected):
    """Floats may differ in their last digits, as they do between compilers."""
    if isinstance(expected, list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-5)
    else:
        assert (found, type(found)) == (expected, type(expected))


@pytest.fixture(autouse=True)
def portable(monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", "portable")


@files(".fv", ".gensim", ".pickle", ".joblib")
def test_it_opens_and_answers_as_it_did(path):
    if path.suffix == ".joblib":  # its LogisticRegression lacks what older versions look for
        pytest.importorskip("sklearn", minversion="1.8")
    if path.stem == "protocol-5":  # NumPy 1 lacks the module that NumPy 2 names in these
        pytest.importorskip("numpy", minversion="2")
    assert_same(answers(opened(path)), given(path.parent, path.name))


@files(".checkpoint")
def test_an_unfinished_run_resumes(path, tmp_path):
    name, done = path.name.partition(".")[0], fastvec.load(path, verify=True).history
    model = run(name, path.parent, checkpoint=shutil.copy(path, tmp_path / "run.fv"), resume=True)
    assert len(done) < model.epochs and model.history[: len(done)] == done
    if name != "repeatable":
        assert_same(answers(model), given(path.parent, name))
        return
    # That release averaged the threads' copies, so it ended near to here but not on the spot.
    released = np.array(given(path.parent, name)[0][0][5])
    gaps = [np.linalg.norm(each.wv.vectors - released) for each in (model, fastvec.load(path))]
    assert gaps[0] < gaps[1] / 3
