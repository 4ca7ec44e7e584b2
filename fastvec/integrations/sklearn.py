"""Text transformers and a classifier for scikit-learn's `Pipeline`, `clone` and `GridSearchCV`.

An estimator's parameters are its model's settings, and those of `Corpus` that say how text is cut.
"""

import os
from dataclasses import fields, make_dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray

from fastvec._base.extras import require
from fastvec._base.facade import inner, wrap
from fastvec._base.types import Doubles, Floats, Texts
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.models.classifier.model import Classifier
from fastvec.models.svd.lsi import LSI
from fastvec.models.topics.lda import LDA
from fastvec.models.window.doc2vec import Doc2Vec
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.corpus import Corpus
from fastvec.text.settings import CUTTING
from fastvec.vectors.encoding import listed_texts
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors

if not TYPE_CHECKING:
    require("sklearn")
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted, column_or_1d

__all__ = [
    "Doc2VecTransformer", "LDATransformer", "LSITransformer", "TextClassifier",
    "WordVectorTransformer",
]  # fmt: skip


class _TextEstimator(BaseEstimator):  # type: ignore[misc]
    _model: ClassVar[Any]

    def _model_and_cutting(self) -> tuple[Any, dict[str, Any]]:
        model = self._model(**{name: getattr(self, name) for name in _defaults(self._model)})
        return model, {name: getattr(self, name) for name in CUTTING}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class _TextTransformer(TransformerMixin, _TextEstimator):  # type: ignore[misc]
    def fit(self, X: Texts, y: object = None) -> Self:
        """`X` has a text, or a list of tokens, for each sample. `y` is not used."""
        model, cutting = self._model_and_cutting()
        self.model_ = model.fit(Corpus(listed_texts(_samples(X)), workers=model.workers, **cutting))
        self.wv_: KeyedVectors = self.model_.wv
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Without a second copy of the model's vectors."""
        state = dict(super().__getstate__())
        if state.get("model_") is not None and state.get("wv_") is self.model_.wv:
            del state["wv_"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("model_") is not None and "wv_" not in state:
            self.wv_ = self.model_.wv

    def transform(self, X: Texts) -> Floats:
        check_is_fitted(self, "wv_")
        return self._transform(_samples(X))

    def _transform(self, texts: Texts) -> Floats:
        return cast(Floats, self.model_.transform(texts))

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        texts = _samples(X)
        # With `set_output`, the rows are labelled by the index of what `transform` is given.
        return self.fit(texts).transform(X if hasattr(X, "iloc") else texts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self, "wv_")
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{column}" for column in range(self.wv_.vector_size)], object)


def _samples(texts: Any) -> Texts:
    """As a list, since a generator could not be read again."""
    if isinstance(texts, str):
        raise CorpusError("expected a list of texts, not one string")
    if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,) and texts.dtype.kind in "OU":
        raise CorpusError("expected a list of texts, not a table of one column; see numpy.ravel")
    return list(listed_texts(texts))


def _defaults(model: Any) -> dict[str, Any]:
    return {field.name: field.default for field in fields(model)}


def _estimator_of(model: Any, kind: type = _TextTransformer, **own: Any) -> Any:
    """A base class whose constructor only stores its keywords, as scikit-learn requires."""
    defaults = own | CUTTING | _defaults(model)
    parameters = [(name, Any, default) for name, default in defaults.items()]
    base: dict[str, Any] = {"bases": (kind,), "namespace": {"_model": model}}
    name = f"_{model.__name__}Parameters"
    return make_dataclass(name, parameters, kw_only=True, eq=False, repr=False, **base)


def _given_vectors(vectors: Any) -> KeyedVectors:
    if isinstance(vectors, KeyedVectors):
        return vectors
    if isinstance(vectors, str | os.PathLike):
        return load_vectors(vectors)
    problem = f"vectors must be fastvec's KeyedVectors or a file, not {vectors!r:.50}"
    raise SettingError(f"{problem}; a model has them as wv, and from_gensim converts gensim's")


_POOLING = KeyedVectors.mean_vectors.__kwdefaults__ or {}


class WordVectorTransformer(_estimator_of(Word2Vec, vectors=None, **_POOLING)):  # type: ignore[misc]
    """The mean of each text's word vectors; see `KeyedVectors.mean_vectors`.

    `vectors` is `KeyedVectors` or a file of them. Without it, `fit` trains `Word2Vec`.
    """

    def fit(self, X: Texts, y: object = None) -> Self:
        if self.vectors is None:
            return cast(Self, super().fit(X))
        given = _given_vectors(self.vectors)
        changed = [key for key, each in _defaults(Word2Vec).items() if getattr(self, key) != each]
        if unused := [name for name in changed if name != "workers"]:
            warn(f"given vectors are not trained, so there is no use for {', '.join(unused)}")
        cutting = {name: getattr(self, name) for name in CUTTING}
        if cutting := {key: each for key, each in cutting.items() if each not in [CUTTING[key]]}:
            own = inner(given).text_settings  # the vectors' rules hold where none is given
            if "token_pattern" in cutting:
                cutting.setdefault("tokenizer", CUTTING["tokenizer"])
            texts = listed_texts(_samples(X)) if "max_df" in cutting else []
            corpus = Corpus(texts, workers=self.workers, **own.arguments() | cutting)
            settings = replace(inner(corpus).text_settings, phrases=own.phrases)
            given = wrap(KeyedVectors, replace(inner(given), text_settings=settings))
        if hasattr(self, "model_"):  # of an earlier fit
            delattr(self, "model_")
        self.wv_ = given
        return self

    def _transform(self, texts: Texts) -> Floats:
        return self.wv_.mean_vectors(texts, weighting=self.weighting, norm=self.norm)


class Doc2VecTransformer(_estimator_of(Doc2Vec)):  # type: ignore[misc]
    """Inferred vectors, for the training texts too, so that all samples are treated alike."""


class LSITransformer(_estimator_of(LSI)):  # type: ignore[misc]
    """Each text folded into the topics."""


class LDATransformer(_estimator_of(LDA)):  # type: ignore[misc]
    """Each text's mixture of topics."""


class TextClassifier(ClassifierMixin, _estimator_of(Classifier, _TextEstimator)):  # type: ignore[misc]
    """`Classifier`, with scikit-learn's targets and answers."""

    def fit(self, X: Texts, y: Any) -> Self:
        """`y` has a class for each text; or, with loss="one-vs-all", a row of zeros and ones."""
        (model, cutting), texts = self._model_and_cutting(), _samples(X)
        if y is None:
            raise SettingError("TextClassifier requires y to be passed, but the target y is None")
        check_classification_targets(y)
        if has_several := is_multilabel(y):
            if model.loss != "one-vs-all":
                raise SettingError("y has a column for each label, which needs loss='one-vs-all'")
            marks = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
            classes = np.arange(marks.shape[1])
            names: list[Any] = classes.tolist()
            # Without a label, a text would not even teach that it has none of the others.
            labels = [np.flatnonzero(row == 1).tolist() or [-1] for row in marks]
        else:
            classes, numbers = np.unique(column_or_1d(y, warn=True), return_inverse=True)
            names = _label_names(classes.tolist(), model.label_prefix)
            labels = [names[number] for number in numbers]
        self.model_ = model.fit(texts, labels, **cutting)
        self.classes_, self._has_several = classes, has_several
        places = {label: place for place, label in enumerate(model.labels)}
        self._columns = np.array([places.get(name, -1) for name in names])
        return self

    def predict_proba(self, X: Texts) -> Doubles:
        """A column for each of `classes_`. A row adds up to one, unless `y` was a matrix."""
        check_is_fitted(self, "model_")
        found = self.model_.probabilities(_samples(X))
        rows = np.where(self._columns < 0, 0, found[:, self._columns]).astype(float)
        if not self._has_several:
            rows[~rows.any(axis=1)] = self._columns >= 0  # one-vs-all may deny every label
            rows /= rows.sum(axis=1, keepdims=True)
        return rows

    def predict(self, X: Texts) -> NDArray[Any]:
        """The likeliest class; or, if `y` was a matrix, 1 for each label that is over 0.5."""
        rows = self.predict_proba(X)
        found = (
            (rows > 0.5).astype(int) if self._has_several else self.classes_[rows.argmax(axis=1)]
        )
        return np.asarray(found)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.loss == "one-vs-all"
        return tags


def _label_names(classes: list[Any], prefix: str) -> list[Any]:
    """The classes themselves, if a `Classifier` keeps them as they are; or else their places."""

    def is_kept(name: Any) -> bool:
        is_text = isinstance(name, str) and name.isprintable() and not name.startswith(prefix)
        return type(name) is int or (is_text and "" != name == name.strip())

    return classes if all(map(is_kept, classes)) else list(range(len(classes)))
