"""Training in int16: when it is chosen, and that a user sees nothing of it but the speed."""

import logging
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Doc2Vec, FastText, GloVe, Word2Vec
from fastvec.engine import headroom, precision
from fastvec.errors import SettingError
from tests.measures import topic_purity, weights_of

MODELS = {
    "skipgram": partial(Word2Vec, sample=0),
    "cbow": partial(Word2Vec, architecture="cbow", loss="hierarchical", sample=0),
    "fasttext": partial(FastText, bucket=500, sample=0),
    "dm": partial(Doc2Vec, architecture="dm", sample=0),
    "glove": partial(GloVe, x_max=10),
}
SMALL = {"vector_size": 20, "epochs": 6, "workers": 1, "precision": "int16"}
each_model = pytest.mark.parametrize("kind", MODELS.values(), ids=MODELS)


@each_model
@pytest.mark.parametrize("workers", [1, 8])
def test_int16_learns_what_float32_does(topics, kind, workers):
    narrow, wide = (
        kind(**SMALL | {"workers": workers, "precision": each}).fit(topics)
        for each in ("int16", "float32")
    )
    assert narrow.wv.vectors.dtype == np.float32 and weights_of(narrow) != weights_of(wide)
    assert topic_purity(narrow.wv) > topic_purity(wide.wv) - 0.02
    assert narrow.history[-1].loss == pytest.approx(wide.history[-1].loss, rel=0.05, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "is_narrow"),
    [
        ({}, True),
        ({"precision": "float32"}, False),
        ({"vector_size": 16}, False),
        ({"alpha": 0.001}, False),
        ({"alpha": 0.26, "architecture": "cbow"}, False),
        ({"epochs": 2}, False),
    ],
)
def test_auto_is_narrow_only_where_it_is_as_good(topics, changes, is_narrow, caplog, monkeypatch):
    monkeypatch.setattr(precision, "instruction_set", lambda: "avx2")
    caplog.set_level(logging.DEBUG, precision.__name__)
    model = Word2Vec(**{"vector_size": 20, "epochs": 40} | changes).fit(topics)
    model.update(topics)
    chosen = [each.args[0] for each in caplog.records if each.name == precision.__name__]
    assert chosen == ["int16" if is_narrow else "float32", "float32"]


def test_a_rate_too_high_for_int16_is_refused(topics):
    with pytest.raises(SettingError, match=r"alpha up to 0\.25"):
        Word2Vec(precision="int16", alpha=0.5).fit(topics)


@each_model
def test_frozen_rows_stay_exact(topics, kind):
    words = ["t0w0", "t1w1", "t2w2"]
    rows = np.random.default_rng(0).normal(0, 0.3, (3, 20)).astype(np.float32)
    model = kind(**SMALL).fit(topics, vectors=fastvec.KeyedVectors(words, rows), freeze=True)
    np.testing.assert_array_equal(model.wv[words], rows)
    before = model.wv[words].copy()
    np.testing.assert_array_equal(model.update(topics, freeze=words).wv[words], before)


@each_model
def test_a_resumed_run_is_the_same_and_its_checkpoint_holds_floats(topics, kind, tmp_path):
    def die(model, epoch):
        if epoch.epoch == 3:
            raise ZeroDivisionError

    path = tmp_path / "run.fv"
    with pytest.raises(ZeroDivisionError):
        kind(**SMALL).fit(topics, checkpoint=path, checkpoint_every=0, callbacks=[die])
    assert fastvec.load(path).wv.vectors.dtype == np.float32
    resumed = kind(**SMALL).fit(topics, checkpoint=path, resume=True)
    assert weights_of(resumed) == weights_of(kind(**SMALL).fit(topics))


def test_the_range_widens_as_the_weights_grow(topics, monkeypatch):
    monkeypatch.setattr(precision, "_FRACTION_BITS", (15, 14, 13, 12, 11))
    monkeypatch.setattr("fastvec.models.window.trainer.first_fraction_bits", lambda *_: 15)
    monkeypatch.setattr(headroom, "_TURNS_A_THREAD", 4)
    model = Word2Vec(**SMALL, sample=0).fit(topics)  # a warning would fail the test
    assert np.abs(model.wv.vectors).max() > 1 and topic_purity(model.wv) > 0.95


def test_saturation_is_never_silent(topics, monkeypatch):
    monkeypatch.setattr("fastvec.models.window.trainer.first_fraction_bits", lambda *_: 15)
    monkeypatch.setattr(headroom, "_TURNS_A_THREAD", 10**6)
    with pytest.warns(UserWarning, match="int16 saturated, and clipped them at 1;"):
        Word2Vec(**SMALL, sample=0).fit(topics)


def test_weights_past_every_range_go_on_as_floats(topics):
    given = fastvec.KeyedVectors(["t0w0"], np.full((1, 20), 70, np.float32))
    with pytest.warns(UserWarning, match="too large for int16, so training goes on in float32"):
        model = Word2Vec(**SMALL, alpha=1e-5, min_alpha=1e-5).fit(topics, vectors=given)
    assert model.wv["t0w0"] == pytest.approx(70, abs=0.5)
