"""Paragraph vectors (Le and Mikolov 2014)."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.stream import Stream, runs
from fastvec.corpus.tokenizer import Texts
from fastvec.errors import SettingError, warn
from fastvec.models.continuable import Prepared
from fastvec.models.documents import DocumentModel
from fastvec.models.start import Start, Words
from fastvec.models.tags import Tagged, Tags
from fastvec.models.window_model import WindowModel
from fastvec.settings import OneOf, Whole, inherited, setting, yes_or_no
from fastvec.training.inference import Inference
from fastvec.training.objective import Objective
from fastvec.training.tree import word_directions
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import RowLists

_ALPHA, _DM_ALPHA = 0.025, 0.05
_MAX_CONCATENATED = 100_000
_TOKENS_A_BLOCK = 1 << 20
_TAGS_A_BLOCK = 1 << 16


@dataclass(kw_only=True, eq=False, repr=False)
class Doc2Vec(WindowModel, DocumentModel):
    """A vector for each document, learned by predicting the document's words."""

    _kind = "doc2vec"
    _architectures: ClassVar = {
        "dbow": ("separate", _ALPHA),
        "dm": ("average", _DM_ALPHA),
        "dm-concat": ("concatenate", _ALPHA),
    }

    architecture: str = setting(
        "dbow",
        OneOf(("dbow", "dm", "dm-concat")),
        "Predict from the document alone, or with the window: averaged, or side by side.",
    )
    alpha: float | None = inherited(
        WindowModel,
        "alpha",
        None,
        f"The first learning rate.  [default: {_ALPHA}; for dm {_DM_ALPHA}]",
    )
    epochs: int = inherited(WindowModel, "epochs", 10)
    train_words: bool = setting(False, yes_or_no, "With DBOW, also train skip-gram word vectors.")

    @property
    def _trains_words(self) -> bool:
        return self.train_words or self.architecture != "dbow"

    def _check_settings(self) -> None:
        super()._check_settings()
        if self._recipe().n_slots * self.vector_size > _MAX_CONCATENATED:
            raise SettingError(
                f"dm-concat needs (2 * window + 1) * vector_size <= {_MAX_CONCATENATED:,}"
            )

    def fit(self, source: Corpus | Source, tags: Tags | None = None, **options: Any) -> Self:
        """Train as `Word2Vec.fit` does, with the same `options`.

        `tags` has, for each document, a string or an integer or several of them. A tag's vector is
        trained on all the documents that have it. By default a document's tag is its number.
        """
        tagged: Any = Tagged.of(source, tags, KeyIndex([]))
        return super().fit(tagged, **options)

    def update(
        self,
        source: Corpus | Source,
        add_words: bool = True,
        *,
        tags: Tags | None = None,
        **options: Any,
    ) -> Self:
        """Train on more documents, as `Word2Vec.update` does. New tags are added; by default, the
        documents are numbered on from the highest number so far."""
        tagged: Any = Tagged.of(source, tags, self.dv._index)
        return super().update(tagged, add_words, **options)

    def _shaping_settings(self) -> list[str]:
        slots = ["window"] if self.architecture == "dm-concat" else []
        return [*super()._shaping_settings(), "train_words", *slots]

    def _check_start(self, start: Start) -> None:
        if not self._trains_words and (start.freeze or (start.vectors and not start.old)):
            raise SettingError("plain DBOW has no word vectors to start from; see train_words")

    def _files_of(self, source: Tagged) -> list[str]:
        return super()._files_of(source.source)

    def _prepare(self, source: Tagged, start: Start) -> Prepared:
        corpus, words = start.read(source.source, self)
        keys, lists = source.for_documents(corpus.n_documents)
        untrained = _untrained(lists, len(source.old_keys), _has_words(corpus._stream, len(words)))
        if len(untrained):
            warn(
                f"{len(untrained):,} tag(s), such as {keys.key(int(untrained[0]))!r}, "
                "have no known word in their documents, and get zero vectors"
            )

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, KeyedVectors]:
            documents = weights.pop("documents")
            documents[untrained] = 0
            vectors = weights.pop("inputs") if "inputs" in weights else _directions(weights, words)
            dv = KeyedVectors._assemble(keys, documents, None, words.tokenizer)
            return words.keyed(vectors), dv

        return Prepared(self._task(words, corpus._stream, tags=lists), unpack, {})

    def transform(self, texts: Texts, *, epochs: int | None = None) -> Floats:
        """Infer a row for each text, in as many epochs as training took unless told otherwise.

        A text is a string or a list of tokens; one string stands for a list of one. Its vector
        depends only on the model and on its own words.
        """
        epochs = None if epochs is None else Whole(1, 2**31 - 1)("epochs", epochs)
        return self._inference().run(*self._encode(texts), epochs, self._n_threads)

    def _inference(self) -> Inference:
        fitted = self._learned
        if fitted.cache.get("made from") is not fitted.wv.vectors:  # a user may replace them
            recipe, weights = type(self)(**fitted.settings)._recipe(), fitted.matrices
            if recipe.combination == "separate":
                recipe = replace(recipe, window=0)  # DBOW's document vector never meets the words'
            else:
                weights = weights | {"inputs": fitted.wv.vectors}
            counts = fitted.wv._require_counts()
            objective = Objective(recipe, counts, counts)
            fitted.cache["inference"] = Inference(objective, weights)
            fitted.cache["made from"] = fitted.wv.vectors
        inference: Inference = fitted.cache["inference"]
        return inference


def _untrained(tags: RowLists, n_old: int, has_words: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The rows of the new tags that have no document with words."""
    is_trained = np.zeros(tags.n_rows, bool)
    is_trained[:n_old] = True
    for first, last in runs(tags.starts, _TAGS_A_BLOCK):
        starts = tags.starts[first : last + 1]
        rows = tags.rows[starts[0] : starts[-1]]
        is_trained[rows[np.repeat(has_words[first:last], np.diff(starts))]] = True
    return np.flatnonzero(~is_trained)


def _has_words(stream: Stream, n_words: int) -> NDArray[np.bool_]:
    """For each document, whether it holds a word that is trained."""
    found = []
    for first, last in runs(stream.offsets, _TOKENS_A_BLOCK):
        offsets = stream.offsets[first : last + 1]
        is_known = np.append(stream.ids[offsets[0] : offsets[-1]] < n_words, False)
        found.append(
            np.logical_or.reduceat(is_known, offsets[:-1] - offsets[0]) & (np.diff(offsets) > 0)
        )
    return np.concatenate(found)


def _directions(weights: dict[str, Floats], words: Words) -> Floats:
    """Plain DBOW has no input words. A word's vector is then the direction in which a document's
    must move to make the word more likely, so words and documents can be compared."""
    if "context_vectors" in weights:
        return weights["context_vectors"].copy()
    return word_directions(words.vocabulary.counts, weights["nodes"])
