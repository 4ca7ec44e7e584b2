"""An edit of an array that a model hands out takes effect, or is refused."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest

import fastvec

LINES = ["a b c d e f a b", "c d e g h a", "h g f e b b c"] * 4
SIDES = [
    ("Word2Vec", "context_vectors"),
    ("FastText", "context_vectors"),
    ("Doc2Vec", "context_vectors"),
    ("GloVe", "context_vectors"),
    ("GloVe", "word_vectors"),
]
OWN = {
    "Word2Vec": {"sample": 0},
    "FastText": {"sample": 0, "bucket": 20},
    "Doc2Vec": {"sample": 0, "architecture": "dm"},
    "GloVe": {},
}


def fitted(kind, **changes):
    settings = {"vector_size": 6, "epochs": 3, "workers": 1, "min_count": 1} | OWN[kind] | changes
    return getattr(fastvec, kind)(**settings).fit(LINES)


def topics():
    return fastvec.LDA(n_topics=3, epochs=5, min_count=1, workers=1).fit(LINES)


def reloaded(model):
    return pickle.loads(pickle.dumps(model))


def assert_follows(model, edit, text="a b c d"):
    """A model that has answered before answers as one that has only ever had the new weights."""
    before = model.transform(text)
    edit()
    after = model.transform(text)
    assert not np.array_equal(before, after)
    np.testing.assert_array_equal(after, reloaded(model).transform(text))


@pytest.mark.parametrize("text", ["a b c", LINES])
@pytest.mark.parametrize("name", ["wv", "context_vectors"])
@pytest.mark.parametrize("architecture", ["dm", "dm-concat"])
def test_transform_follows_edits_in_place(architecture, name, text):
    model = fitted("Doc2Vec", architecture=architecture)
    assert_follows(model, lambda: getattr(model, name).vectors.__imul__(2), text)
    rows = getattr(model, name).vectors[:-1][::1]  # a view that outlives the array
    for _ in range(2):
        assert_follows(model, lambda: rows.__imul__(-2), text)  # noqa: F821
    rows *= 3
    del rows
    np.testing.assert_array_equal(model.transform(text), reloaded(model).transform(text))


def test_transform_follows_assigned_context_vectors():
    model = fitted("Doc2Vec", architecture="dbow")
    new = -model.context_vectors.vectors
    assert_follows(model, lambda: setattr(model.context_vectors, "vectors", new))
    new *= 2
    np.testing.assert_array_equal(model.transform("a b"), reloaded(model).transform("a b"))


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_transform_follows_edited_and_assigned_counts(loss):
    model = fitted("Doc2Vec", loss=loss)
    for row in (-1, 2):
        assert_follows(model, partial(model.wv.counts.__setitem__, row, 1000))
    assert_follows(model, lambda: setattr(model.wv, "counts", model.wv.counts[::-1] ** 3))


def test_lda_follows_edits_of_its_topics_and_priors():
    model = topics()
    assert_follows(model, lambda: model.topic_words[0].__imul__(5))
    assert_follows(model, lambda: model.priors[0].__imul__(5))


@pytest.mark.parametrize(("kind", "name"), SIDES)
def test_assigned_weights_are_shown_saved_and_trained_on(kind, name, tmp_path):
    model = fitted(kind)
    new = np.random.default_rng(0).normal(0, 0.3, (8, 6)).astype(np.float32)
    getattr(model, name).vectors = new / 2
    getattr(model, name).vectors *= 2
    model.save(tmp_path / "m.fv")
    for each in (model, fastvec.load(tmp_path / "m.fv"), copy.deepcopy(model)):
        np.testing.assert_array_equal(getattr(each, name).vectors, new)
        each.alpha = 1e-8
        np.testing.assert_allclose(getattr(each.update(LINES), name).vectors, new, atol=1e-4)


@pytest.mark.parametrize(("kind", "name"), SIDES)
def test_other_shapes_and_counts_are_refused_but_in_a_copy(kind, name):
    model = fitted(kind)
    side, before = getattr(model, name), getattr(model, name).vectors.copy()
    with pytest.raises(fastvec.SettingError, match="another size"):
        side.vectors = before[:, :2]
    with pytest.raises(fastvec.SettingError, match="the model's wv"):
        side.counts = range(8)
    for own in (copy.deepcopy(side), reloaded(side)):
        own.vectors *= 2
        own.vectors, own.counts = before[:, :2], range(8)
    np.testing.assert_array_equal(getattr(model, name).vectors, before)


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_plain_dbow_says_that_an_update_will_not_keep_an_edited_wv(loss):
    model = fitted("Doc2Vec", architecture="dbow", loss=loss).update(LINES)
    model.wv.vectors += 1
    with pytest.warns(fastvec.FastvecWarning, match="makes wv from them again"):
        model.update(LINES)


@pytest.mark.parametrize("number", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("kind", "name", "method"),
    [
        ("Word2Vec", "wv", "predict"),
        ("Word2Vec", "context_vectors", "predict"),
        ("Doc2Vec", "wv", "transform"),
        ("Doc2Vec", "context_vectors", "transform"),
        ("Doc2Vec", "dv", "update"),
        *((kind, name, "update") for kind, name in SIDES),
    ],
)
def test_nan_is_named_as_the_cause(kind, name, method, number):
    model = fitted(kind)
    getattr(model, name).vectors[0, 0] = number
    with pytest.raises(fastvec.SettingError, match="NaN"):
        getattr(model, method)(LINES if method == "update" else LINES[0])


@pytest.mark.parametrize(
    ("kind", "method", "settings"),
    [
        ("Word2Vec", "update", {}),
        ("Word2Vec", "update", {"deterministic": True, "workers": 2}),
        ("GloVe", "update", {}),
        ("Doc2Vec", "transform", {}),
    ],
)
def test_huge_vectors_are_named_as_the_cause(kind, method, settings):
    model = fitted(kind, **settings)
    model.wv.vectors = np.random.default_rng(0).normal(0, 1e6, (8, 6))
    with pytest.raises(fastvec.DivergenceError, match="numbers as large as"):
        getattr(model, method)(LINES)


@pytest.mark.parametrize("number", [0, np.nan])
def test_lda_refuses_a_word_without_a_probability(number):
    model = topics()
    model.topic_words[:, model.wv.key_to_index["a"]] = number
    for ask in (lambda: model.transform("a b"), lambda: model.perplexity(["b a"])):
        with pytest.raises(fastvec.SettingError, match="topic_words"):
            ask()


def test_new_vectors_for_a_shallow_copy_do_not_reach_the_model(skipgram, topics):
    model = skipgram().fit(topics)
    twin = copy.copy(model.context_vectors)
    twin.vectors = twin.vectors * 0
    assert model.context_vectors.vectors.any() and not twin.vectors.any()
