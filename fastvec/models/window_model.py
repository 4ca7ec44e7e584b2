"""What the models that predict a word from its surroundings share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec._core import HuffmanTree
from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.vocabulary import Vocabulary, frequent_words
from fastvec.errors import NotFittedError, SettingError, warn
from fastvec.models.vector_model import (
    VECTOR_SIZE,
    Callbacks,
    IterativeModel,
    Shapes,
    Unpack,
    checked_callbacks,
)
from fastvec.settings import (
    OneOf,
    Real,
    Whole,
    setting,
)
from fastvec.training.objective import Objective, Recipe
from fastvec.training.window_task import WindowTask
from fastvec.vectors.keyed_vectors import KeyedVectors

_DEFAULT_MIN_ALPHA = 1e-4

# Gives a model's own arguments of `WindowTask`, and how its weights become vectors.
Prepare: TypeAlias = Callable[[Corpus, Vocabulary], tuple[dict[str, Any], Unpack]]


@dataclass(kw_only=True, eq=False, repr=False)
class WindowModel(IterativeModel):
    # For each architecture: how its input rows are combined, and its default learning rate.
    _architectures: ClassVar[dict[str, tuple[str, float]]]

    architecture: str
    vector_size: int = setting(100, VECTOR_SIZE, "Numbers in a vector.")
    loss: str = setting(
        "negative",
        OneOf(("negative", "hierarchical", "both")),
        "Negative sampling, hierarchical softmax, or their sum.",
    )
    window: int = setting(5, Whole(0, 10**9), "The farthest neighbour on each side.")
    sample: float = setting(
        1e-3, Real(0, 1), "Thin out words that are a larger share of the text; 0 keeps all."
    )
    negative: int = setting(5, Whole(0, 10_000), "Noise words for each prediction.")
    ns_exponent: float = setting(0.75, Real(-100, 100), "Draw noise by count to this power.")
    alpha: float | None = setting(None, Real(0), "The first learning rate.")
    min_alpha: float | None = setting(
        None, Real(0), f"The last learning rate.  [default: {_DEFAULT_MIN_ALPHA}, at most alpha]"
    )

    @property
    def _trains_words(self) -> bool:
        return True

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.window == 0 and self._trains_words:
            raise SettingError("window must be at least 1, not 0")
        if self.negative == 0 and self.loss != "hierarchical":
            raise SettingError("negative must be at least 1, unless loss is 'hierarchical'")
        recipe = self._recipe()
        if recipe.alpha == 0:
            raise SettingError("alpha must be above 0")
        if recipe.min_alpha > recipe.alpha:
            raise SettingError(
                f"min_alpha ({self.min_alpha}) must not be above alpha ({recipe.alpha})"
            )

    def _recipe(self) -> Recipe:
        combination, default_alpha = self._architectures[self.architecture]
        alpha = default_alpha if self.alpha is None else self.alpha
        return Recipe(
            combination=combination,
            window=self.window if self._trains_words else 0,
            width=self.vector_size,
            negative=0 if self.loss == "hierarchical" else self.negative,
            hierarchical=self.loss != "negative",
            sample=self.sample,
            ns_exponent=self.ns_exponent,
            alpha=alpha,
            min_alpha=min(alpha, _DEFAULT_MIN_ALPHA) if self.min_alpha is None else self.min_alpha,
            epochs=self.epochs,
            seed=self.seed,
        )

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        recipe = self._recipe()
        shapes: Shapes = {}
        if recipe.negative:
            shapes["context_vectors"] = n_words, recipe.width * recipe.n_slots
        if recipe.hierarchical:
            shapes["nodes"] = n_words - 1, recipe.width * recipe.n_slots
        return shapes

    def _fit(self, source: Corpus | Source, callbacks: Callbacks, prepare: Prepare) -> Self:
        settings, hooks = self._check_run(), checked_callbacks(callbacks)
        corpus = as_corpus(source, self.workers)
        words = frequent_words(corpus.vocabulary, self.min_count, self.max_vocab)
        arguments, unpack = prepare(corpus, words)
        objective = Objective(self._recipe(), words.counts)
        task = WindowTask(objective, corpus._stream, self._n_threads, **arguments)
        self._train(task, unpack, settings, hooks)
        if all(math.isnan(epoch.loss) for epoch in self.history):
            warn(
                "nothing was trained, since no document kept two words; a line is a document, "
                "and on a tiny corpus try sample=0 and min_count=1"
            )
        return self

    @property
    def context_vectors(self) -> KeyedVectors:
        """The output vectors of negative sampling."""
        if "context_vectors" not in self._learned.matrices:
            raise NotFittedError("only negative sampling learns context vectors; see loss=")
        return self._matrix_by_word("context_vectors")


def sum_over_paths(
    counts: NDArray[np.int64], lighter: NDArray[Any], heavier: NDArray[Any]
) -> NDArray[Any]:
    """For each word, add up each Huffman node's value for the branch that leads to the word."""
    tree = HuffmanTree(counts)
    by_link = np.stack([lighter, heavier], axis=1).reshape(-1, *lighter.shape[1:])
    links, words = tree.word_links, np.arange(len(counts))
    totals = np.zeros((len(counts), *lighter.shape[1:]), by_link.dtype)
    while len(words):  # climbs from every leaf at once
        totals[words] += by_link[links]
        parents = links // 2
        words, links = words[parents > 0], tree.node_links[parents[parents > 0]]
    return totals
