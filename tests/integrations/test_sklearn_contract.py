"""What scikit-learn expects of a transformer."""

from functools import wraps

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import estimator_checks

import fastvec
from fastvec.integrations.sklearn import (
    Doc2VecTransformer,
    LDATransformer,
    LSITransformer,
    WordVectorTransformer,
)

SETTINGS = {
    WordVectorTransformer: {"vector_size": 2, "sample": 0, "epochs": 1},
    Doc2VecTransformer: {"vector_size": 2, "sample": 0, "epochs": 1},
    LSITransformer: {"n_topics": 2},
    LDATransformer: {"n_topics": 2, "epochs": 2},
}
TEXTS = [f"w{n % 5} w{n % 3} w{n % 7} v{n % 4}" for n in range(12)]

# `check_estimator` passes over whatever takes text, so the checks are named here.
WITHOUT_DATA = """do_not_raise_errors_in_init_or_set_params estimator_cloneable estimator_repr
estimator_tags_renamed get_feature_names_out_error get_params_invariance mixin_order set_params
no_attributes_set_in_init parameters_default_constructible transformers_unfitted valid_tag_types"""
WITH_DATA = """dict_unchanged dont_overwrite_parameters estimators_fit_returns_self fit_idempotent
estimators_overwrite_params estimators_pickle fit_check_is_fitted fit_score_takes_y
methods_sample_order_invariance methods_subset_invariance pipeline_consistency"""


def made(kind):
    return kind(min_count=1, workers=1, **SETTINGS[kind])


def run_check(name, transformer):
    if (check := getattr(estimator_checks, f"check_{name}", None)) is None:
        pytest.skip("this scikit-learn is older than the check")
    check(type(transformer).__name__, transformer)


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("name", WITHOUT_DATA.split())
def test_estimator_checks(kind, name):
    run_check(name, kind())


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("name", WITH_DATA.split())
def test_estimator_checks_with_their_numbers_as_words(kind, name, monkeypatch):
    def spelling(method):
        @wraps(method)
        def spelled(self, samples, *others, **named):
            if isinstance(samples, np.ndarray):
                numbers = (samples * 99).astype(int).reshape(len(samples), -1) % 5
                samples = [" ".join(f"w{each}" for each in row) for row in numbers]
            return method(self, samples, *others, **named)

        return spelled

    for method in ("fit", "transform", "fit_transform"):
        monkeypatch.setattr(kind, method, spelling(getattr(kind, method)))
    run_check(name, made(kind))


@pytest.mark.parametrize("kind", SETTINGS)
def test_rows_keep_their_index(kind):
    table = pd.DataFrame({"text": TEXTS, "n": range(12)}).sample(frac=1, random_state=0)
    columns = ColumnTransformer([("n", "passthrough", ["n"]), ("text", made(kind), "text")])
    expected = clone(columns).fit_transform(table)
    for found in (
        columns.set_output(transform="pandas").fit_transform(table),
        columns.transform(table),
    ):
        assert found.index.equals(table.index)
        np.testing.assert_allclose(found, expected)


def test_a_rule_for_text_adds_to_those_of_given_vectors():
    corpus = fastvec.Corpus(TEXTS, tokenizer="words", lowercase=True)
    wv = fastvec.Word2Vec(vector_size=2, min_count=1, sample=0, epochs=1).fit(corpus).wv
    transformer = made(WordVectorTransformer).fit(TEXTS)
    transformer.set_params(**WordVectorTransformer(vectors=wv, stopwords=["w2"]).get_params())
    np.testing.assert_allclose(transformer.fit_transform(["W1, w2"]), wv[["w1"]])
    assert not hasattr(transformer, "model_")
