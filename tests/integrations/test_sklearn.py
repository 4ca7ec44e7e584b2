import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import fastvec
from fastvec.integrations.sklearn import (
    Doc2VecTransformer,
    LDATransformer,
    LSITransformer,
    WordVectorTransformer,
)
from tests.measures import unpickled

TRANSFORMERS = [
    (WordVectorTransformer(sample=0, lowercase=True, workers=1), "vector_size"),
    (Doc2VecTransformer(sample=0, epochs=30, lowercase=True, workers=1), "vector_size"),
    (LSITransformer(lowercase=True, workers=1), "n_topics"),
    (LDATransformer(epochs=30, lowercase=True, workers=1), "n_topics"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("transformer", "size"), TRANSFORMERS)
def test_a_grid_search_in_several_processes(transformer, size, topic_lines):
    texts, labels = np.array(topic_lines[:600]), [line[1] for line in topic_lines[:600]]
    pipeline = Pipeline([("text", transformer), ("classes", LogisticRegression(C=100))])
    search = GridSearchCV(pipeline, {f"text__{size}": [1, 16]}, cv=2, n_jobs=2).fit(texts, labels)
    assert search.best_params_ == {f"text__{size}": 16} and search.best_score_ > 0.95
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert best.predict(["T3W1 T3W2 T3W3 T3W4 T3W5"]) == ["3"]
    assert len(best[:-1].get_feature_names_out()) == 16
    assert clone(best).get_params()["text__lowercase"]
    with pytest.raises(NotFittedError):
        clone(transformer).transform(texts)


def test_ready_vectors_in_a_column_of_a_table(wv, tmp_path):
    wv.save(tmp_path / "v.vec")
    table = pd.DataFrame({"text": ["W1 w2", "w3"]})
    for vectors in (wv, tmp_path / "v.vec"):
        pooling = WordVectorTransformer(vectors=vectors, lowercase=True)
        rows = make_column_transformer((pooling, "text")).fit_transform(table)
        np.testing.assert_allclose(rows, [wv[["w1", "w2"]].mean(axis=0), wv["w3"]], atol=1e-6)
    assert wv.tokenize("W1") == ["W1"]


@pytest.mark.parametrize("texts", ["a b", np.array([["a b"], ["c"]]), pd.DataFrame({"a": ["b"]})])
def test_what_is_not_a_list_of_texts(texts):
    with pytest.raises(fastvec.CorpusError, match="list of texts"):
        LSITransformer().fit(texts)


def test_ready_vectors_leave_no_use_for_training_settings(wv):
    with pytest.warns(fastvec.FastvecWarning, match="no use for vector_size$"):
        WordVectorTransformer(vectors=wv, vector_size=50, workers=1).fit(["w1"])
    with pytest.raises(fastvec.SettingError, match="a model has them as wv"):
        WordVectorTransformer(vectors=fastvec.Word2Vec()).fit(["w1"])


@pytest.mark.parametrize(("transformer", "size"), TRANSFORMERS)
def test_a_pickle_holds_the_vectors_once(transformer, size, topic_lines):
    fitted = clone(transformer).set_params(**{size: 8}).fit(topic_lines[:200])
    data = pickle.dumps(fitted)
    assert len(data) - len(pickle.dumps(fitted.model_)) < fitted.wv_.vectors.nbytes / 2
    twin, names = unpickled(data)
    own = f"fastvec.integrations.sklearn.{type(fitted).__name__}"
    assert names == {own, "fastvec._pickles.restore"} and twin.wv_ is twin.model_.wv
    np.testing.assert_array_equal(twin.transform(["T1W1 T1W2"]), fitted.transform(["t1w1 t1w2"]))
