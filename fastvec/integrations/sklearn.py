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
        """Train the model on some texts.

        Args:
            X: A string or a list of tokens for each sample.
            y: Not used.

        Returns:
            The transformer itself.

        Raises:
            CorpusError: If `X` is not a list of texts, or has no word to learn from.
        """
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
        """Turn texts into features.

        Args:
            X: A string or a list of tokens for each sample.

        Returns:
            A float32 matrix with a row for each text.

        Raises:
            CorpusError: If `X` is not a list of texts.
        """
        check_is_fitted(self, "wv_")
        return self._transform(_samples(X))

    def _transform(self, texts: Texts) -> Floats:
        return cast(Floats, self.model_.transform(texts))

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        """Call `fit` and then `transform` on the same texts.

        Args:
            X: A string or a list of tokens for each sample.
            y: Not used.

        Returns:
            A float32 matrix with a row for each text.
        """
        texts = _samples(X)
        # With `set_output`, the rows are labelled by the index of what `transform` is given.
        return self.fit(texts).transform(X if hasattr(X, "iloc") else texts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Name the columns that `transform` gives.

        Args:
            input_features: Not used.

        Returns:
            An array of names such as "lsitransformer0", from the class and the column's number.
        """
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
    """A scikit-learn transformer that gives each text the mean of its word vectors.

    Its other parameters are the settings of `Word2Vec`, and those of `Corpus` that say how text is
    cut.

    Args:
        vectors: `KeyedVectors`, or a file of them. They keep their own rules for cutting text,
            except for any that you set. By default, `fit` trains `Word2Vec` on its texts.
        weighting: "flat" counts all words alike, and "frequency" makes common words count for less.
        norm: Whether each word's vector is first scaled to length one.

    Attributes:
        model_: The fitted `Word2Vec`. It is absent if `vectors` was given.
        wv_: The word vectors in use.

    Example:
        >>> from fastvec.integrations.sklearn import WordVectorTransformer
        >>> wv = fastvec.KeyedVectors(["cat", "car"], [[1, 0], [0, 1]])
        >>> WordVectorTransformer(vectors=wv).fit_transform(["a cat", "a cat in a car"]).tolist()
        [[1.0, 0.0], [0.5, 0.5]]
    """

    def fit(self, X: Texts, y: object = None) -> Self:
        """Train word vectors on some texts, or open those that were given as `vectors`.

        Args:
            X: A string or a list of tokens for each sample.
            y: Not used.

        Returns:
            The transformer itself.

        Raises:
            SettingError: If `vectors` is neither `KeyedVectors` nor a file's name.
        """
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
    """A scikit-learn transformer that gives each text its `Doc2Vec` vector.

    The vectors of the training texts are inferred too, so that all samples are treated alike.

    Its parameters are the settings of `Doc2Vec`, and those of `Corpus` that say how text is cut.

    Attributes:
        model_: The fitted `Doc2Vec`.
        wv_: That model's word vectors.

    Example:
        >>> from fastvec.integrations.sklearn import Doc2VecTransformer
        >>> texts = ["the cat sat", "the dog barked", "a cat and a dog"]
        >>> Doc2VecTransformer(vector_size=2, min_count=1).fit_transform(texts).shape
        (3, 2)
    """


class LSITransformer(_estimator_of(LSI)):  # type: ignore[misc]
    """A scikit-learn transformer that gives each text its weight in each topic of `LSI`.

    Its parameters are the settings of `LSI`, and those of `Corpus` that say how text is cut.

    Attributes:
        model_: The fitted `LSI`.
        wv_: That model's word vectors.

    Example:
        >>> from fastvec.integrations.sklearn import LSITransformer
        >>> texts = ["the cat sat", "the dog barked", "a cat and a dog"]
        >>> LSITransformer(n_topics=2, min_count=1).fit_transform(texts).shape
        (3, 2)
    """


class LDATransformer(_estimator_of(LDA)):  # type: ignore[misc]
    """A scikit-learn transformer that gives each text its share of each topic of `LDA`.

    Its parameters are the settings of `LDA`, and those of `Corpus` that say how text is cut.

    Attributes:
        model_: The fitted `LDA`.
        wv_: That model's word vectors.

    Example:
        >>> from fastvec.integrations.sklearn import LDATransformer
        >>> texts = ["the cat sat", "the dog barked", "a cat and a dog"]
        >>> LDATransformer(n_topics=2, min_count=1).fit_transform(texts).shape
        (3, 2)
    """


class TextClassifier(ClassifierMixin, _estimator_of(Classifier, _TextEstimator)):  # type: ignore[misc]
    """A scikit-learn classifier of raw texts, for pipelines, cross-validation and grid searches.

    Its parameters are the settings of `Classifier`, and those of `Corpus` that say how text is cut.

    Attributes:
        model_: The fitted `Classifier`.
        classes_: The distinct values of `y`, sorted. If `y` was a matrix, its columns' numbers.

    Example:
        >>> from fastvec.integrations.sklearn import TextClassifier
        >>> texts, labels = ["a fine film", "a dull film"] * 50, ["good", "bad"] * 50
        >>> TextClassifier(epochs=25).fit(texts, labels).predict(["fine"]).tolist()
        ['good']
    """

    def fit(self, X: Texts, y: Any) -> Self:
        """Train the classifier on labelled texts.

        Args:
            X: A string or a list of tokens for each sample.
            y: A class for each text. With `loss="one-vs-all"` it may be a matrix of zeros and ones,
                with a column for each label.

        Returns:
            The classifier itself.

        Raises:
            CorpusError: If `X` is not a list of texts.
            SettingError: If `y` is None, or is a matrix that the loss cannot learn.
        """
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
        """Give the probability of each class for each text.

        Args:
            X: A string or a list of tokens for each sample.

        Returns:
            A matrix with a row for each text and a column for each of `classes_`. A row adds up to
            one, unless `y` was a matrix. Then each probability stands by itself.
        """
        check_is_fitted(self, "model_")
        found = self.model_.probabilities(_samples(X))
        rows = np.where(self._columns < 0, 0, found[:, self._columns]).astype(float)
        if not self._has_several:
            rows[~rows.any(axis=1)] = self._columns >= 0  # one-vs-all may deny every label
            rows /= rows.sum(axis=1, keepdims=True)
        return rows

    def predict(self, X: Texts) -> NDArray[Any]:
        """Give the likeliest class of each text.

        Args:
            X: A string or a list of tokens for each sample.

        Returns:
            An array of classes. If `y` was a matrix, a matrix that has 1 for each label whose
            probability is over 0.5.
        """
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
