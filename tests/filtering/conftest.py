import json

import pytest

import fastvec
from fastvec.filtering import lines, rows, run
from tests.filtering.shards import GOOD


@pytest.fixture(scope="session")
def lm(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "lm.fv"
    fastvec.NGramLM(smoothing="add-k", k=0.01).fit([GOOD] * 9).save(path)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def summary(cli, lm, out):
    """Filter into `out` with the language model, and return the summary."""

    def succeed(*arguments, output=out, models=("--lm", lm)):
        status, printed, err = cli("filter", "-o", output, *models, "--json", *arguments)
        assert status == 0, err
        return json.loads(printed)

    return succeed


@pytest.fixture
def refusal(cli, lm, out):
    """The same, for a run that fails. Returns its message."""

    def fail(*arguments, output=out, models=("--lm", lm)):
        status, _, err = cli("filter", "-o", output, *models, *arguments)
        assert status in (1, 2) and err.splitlines()[-1].startswith("fastvec: ")
        return err

    return fail


@pytest.fixture
def small_batches(monkeypatch):
    for module in (lines, rows):
        monkeypatch.setattr(module, "BATCH_BYTES", 200)


@pytest.fixture
def processes(monkeypatch):
    """Even for a few bytes."""
    monkeypatch.setattr(run, "_BYTES_WORTH_PROCESSES", 0)
