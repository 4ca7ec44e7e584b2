import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fastvec
from fastvec.integrations.sklearn import TextClassifier
from tests.integrations.test_sklearn_contract import WITHOUT_DATA, run_check
from tests.measures import unpickled

TEXTS = ["cat dog", "saw drill", "apple pear"]


def made(**settings):
    return TextClassifier(**{"vector_size": 8, "epochs": 30, "alpha": 0.5, "workers": 1} | settings)


@pytest.mark.parametrize(
    "name",
    [each for each in WITHOUT_DATA.split() if "transformers" not in each and "feature" not in each],
)
def test_estimator_checks(name):
    run_check(name, TextClassifier())


def test_a_search_over_a_pipeline(topic_lines):
    table = pd.DataFrame({"text": [line.upper() for line in topic_lines[:300]]})
    labels = [line[1] for line in topic_lines[:300]]
    pipeline = make_pipeline(FunctionTransformer(np.ravel), made(lowercase=True))
    grid = {"textclassifier__max_vocab": [1, None]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss").fit(table, labels)
    best = search.best_estimator_[-1]
    assert is_classifier(best) and best.max_vocab is None
    assert cross_val_score(best, table["text"], labels, cv=2).min() > 0.95
    twin, names = unpickled(pickle.dumps(best))
    assert (
        twin.predict(["t3w1 t3w2"]).tolist() == ["3"] and twin.model_.predict("t3w1")[0][0] == "3"
    )
    assert names == {"fastvec.integrations.sklearn.TextClassifier", "fastvec._pickles.restore"}
    with pytest.raises(NotFittedError):
        clone(best).predict(["t3w1"])


@pytest.mark.parametrize(
    "classes",
    [
        np.array([7, -1, 3], np.int8),
        np.array([2.0, 1.0, 5.0]),
        np.array([True, False, False]),
        np.array(["z z", "a", "m"], object),
        np.array(["__label__a", "a", " a"]),
        np.array(["", "b", "c"]),
    ],
    ids=str,
)
@pytest.mark.parametrize("loss", ["softmax", "hierarchical", "one-vs-all"])
def test_classes_come_back_as_they_were_given(classes, loss):
    fitted = made(loss=loss).fit(TEXTS * 10, np.tile(classes, 10))
    found, rows = fitted.predict(TEXTS), fitted.predict_proba([*TEXTS, "", "unknown"])
    assert found.dtype == classes.dtype and found.tolist() == classes.tolist()
    assert fitted.classes_.tolist() == sorted(set(classes.tolist()))
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-12)


def test_a_class_that_is_too_rare_keeps_its_column():
    fitted = made(min_label_count=2).fit(TEXTS[:2] * 10 + TEXTS[2:], ["c", "a"] * 10 + ["b"])
    rows = fitted.predict_proba(TEXTS)
    assert rows[:2].argmax(axis=1).tolist() == [2, 0] and not rows[:, 1].any()


@pytest.mark.parametrize("form", [np.array, csr_array, pd.DataFrame])
def test_several_labels_or_none(form):
    marks = [[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 0]]
    fitted = made(loss="one-vs-all").fit(TEXTS * 10, form(marks * 10))
    assert fitted.predict(TEXTS).tolist() == marks and fitted.predict_proba(TEXTS)[0].sum() > 1.8
    with pytest.raises(fastvec.SettingError, match="needs loss='one-vs-all'"):
        made().fit(TEXTS, form(marks))


@pytest.mark.parametrize(
    ("y", "cause"), [([0.5, 1.5, 2], "continuous"), ([1, 2], "labels for 2"), (None, "requires y")]
)
def test_targets_that_are_not_classes(y, cause):
    with pytest.raises(ValueError, match=cause):
        made().fit(TEXTS, y)
