"""Paragraph vectors (Le and Mikolov 2014)."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.stream import Stream, runs
from fastvec.corpus.tokenizer import Texts, Token
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import SettingError, warn
from fastvec.models.documents import DocumentModel
from fastvec.models.vector_model import Callbacks, Unpack
from fastvec.models.window_model import WindowModel, sum_over_paths
from fastvec.settings import OneOf, Whole, inherited, setting, yes_or_no
from fastvec.training.inference import Inference
from fastvec.training.objective import Objective
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex, is_key, plain_key
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import RowLists

Tags: TypeAlias = Iterable[Token | Iterable[Token]]

_ALPHA, _DM_ALPHA = 0.025, 0.05
_MAX_CONCATENATED = 100_000
_TOKENS_A_BLOCK = 1 << 20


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

    def fit(
        self, source: Corpus | Source, tags: Tags | None = None, *, callbacks: Callbacks = None
    ) -> Self:
        """Train as `Word2Vec.fit` does.

        `tags` has, for each document, a string or an integer or several of them. A tag's vector is
        trained on all the documents that have it. By default a document's tag is its number.
        """
        numbered = None if tags is None else _number_tags(tags)
        return self._fit(source, callbacks, partial(self._prepare, numbered))

    def _prepare(
        self, tags: tuple[list[Token], RowLists] | None, corpus: Corpus, words: Vocabulary
    ) -> tuple[dict[str, Any], Unpack]:
        keys, lists = tags or _own_numbers(corpus.n_documents)
        if len(lists.starts) - 1 != corpus.n_documents:
            raise SettingError(
                f"there are tags for {len(lists.starts) - 1:,} documents, but the corpus has "
                f"{corpus.n_documents:,}; an empty line of the corpus needs a tag too, "
                "and tags have no header"
            )
        is_trained = np.zeros(len(keys), bool)
        is_trained[
            lists.rows[np.repeat(_has_words(corpus._stream, len(words)), np.diff(lists.starts))]
        ] = True
        if not is_trained.all():
            warn(
                f"{np.count_nonzero(~is_trained):,} tag(s), such as {keys[is_trained.argmin()]!r}, "
                "have no known word in their documents, and get zero vectors"
            )

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, KeyedVectors]:
            documents, tokenizer = weights.pop("documents"), corpus._tokenizer
            documents[~is_trained] = 0
            vectors = weights.pop("inputs") if "inputs" in weights else _directions(weights, words)
            return (
                KeyedVectors._of_words(words, vectors, tokenizer),
                KeyedVectors._assemble(KeyIndex(keys), documents, None, tokenizer),
            )

        return {"tags": lists}, unpack

    def transform(self, texts: Texts, *, epochs: int | None = None) -> Floats:
        """Infer a row for each text, in as many epochs as training took unless told otherwise.

        A text is a string or a list of tokens; one string stands for a list of one. Its vector
        depends only on the model and on its own words.
        """
        epochs = None if epochs is None else Whole(1, 2**31 - 1)("epochs", epochs)
        return self._inference().run(*self._encode(texts), epochs, self._n_threads)

    def _inference(self) -> Inference:
        fitted = self._learned
        if fitted.cache.get("inference") is None:
            recipe, weights = type(self)(**fitted.settings)._recipe(), fitted.matrices
            if recipe.combination == "separate":
                recipe = replace(recipe, window=0)  # DBOW's document vector never meets the words'
            else:
                weights = weights | {"inputs": fitted.wv.vectors}
            objective = Objective(recipe, np.asarray(fitted.wv.counts))
            fitted.cache["inference"] = Inference(objective, weights)
        inference: Inference = fitted.cache["inference"]
        return inference


def _own_numbers(n_documents: int) -> tuple[list[Token], RowLists]:
    rows = np.arange(n_documents, dtype=np.uint32)
    return list(range(n_documents)), RowLists(np.arange(n_documents + 1), rows, n_documents)


def _number_tags(tags: Tags) -> tuple[list[Token], RowLists]:
    if isinstance(tags, str | bytes | dict | set) or not isinstance(tags, Iterable):
        raise SettingError(f"tags must be a list with an entry for each document, not {tags!r:.50}")
    numbers: dict[Token, int] = {}
    starts, rows = [0], []
    for document, entry in enumerate(tags):
        several = isinstance(entry, Iterable) and not isinstance(entry, str | bytes)
        own: list[Any] = list(entry) if several else [entry]  # type: ignore[arg-type]
        if not own or not all(map(is_key, own)):
            raise SettingError(
                f"tags must be strings or integers; document {document} has {entry!r:.50}"
            )
        rows += [
            numbers.setdefault(tag, len(numbers)) for tag in dict.fromkeys(map(plain_key, own))
        ]
        starts.append(len(rows))
    return list(numbers), RowLists(np.array(starts), np.array(rows, np.uint32), len(numbers))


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


def _directions(weights: dict[str, Floats], words: Vocabulary) -> Floats:
    """Plain DBOW has no input words. A word's vector is then the direction in which a document's
    must move to make the word more likely, so words and documents can be compared."""
    if "context_vectors" in weights:
        return weights["context_vectors"].copy()
    return sum_over_paths(words.counts, -weights["nodes"], weights["nodes"])
