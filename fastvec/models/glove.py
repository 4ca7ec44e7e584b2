"""GloVe (Pennington, Socher and Manning 2014)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fastvec._core import padded_width
from fastvec.corpus import count_matrix
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.count_matrix import CountMatrix
from fastvec.corpus.sources import Source
from fastvec.errors import SettingError
from fastvec.memory import require_memory
from fastvec.models.continuable import ContinuableModel, Prepared
from fastvec.models.cooccurrences import cooccurrences_for
from fastvec.models.start import Start, Words
from fastvec.models.vector_model import Fitted, Shapes
from fastvec.settings import SIDE, OneOf, Positive, Real, inherited, setting
from fastvec.threads import slices
from fastvec.training.glove_task import GloveTask, prepare_targets
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats

_ROWS_A_BLOCK = 1024
_WINDOW = ("window", "side", "weighting")


def _memory_needs(vector_size: int, max_vocab: int) -> dict[str, int]:
    a_matrix = 4 * max_vocab * padded_width(vector_size)
    return {"the weights": 2 * a_matrix, "the result": a_matrix}


def _combined(weights: dict[str, Floats], combine: str) -> Floats:
    if combine == "sum":
        return weights["word_vectors"] + weights["context_vectors"]
    return weights[f"{combine}_vectors"].copy()


def _put_with_edits(task: GloveTask, fitted: Fitted, combine: str) -> None:
    """Start from a model's weights, moved to agree with `wv`, which a user may have changed."""
    sides = ["word", "context"] if combine == "sum" else [combine]
    task.put(fitted.matrices)
    for some in slices(len(fitted.wv), _ROWS_A_BLOCK):
        weights = {name: matrix[some] for name, matrix in fitted.matrices.items()}
        edits = (fitted.wv.vectors[some] - _combined(weights, combine)) / np.float32(len(sides))
        for side in sides:
            task.matrices[f"{side}_vectors"].padded[some, : edits.shape[1]] += edits
    task.allow_for_weights()


@dataclass(kw_only=True, eq=False, repr=False)
class GloVe(ContinuableModel):
    """Word vectors whose dot products fit the logarithms of co-occurrence counts."""

    _kind = "glove"

    epochs: int = inherited(ContinuableModel, "epochs", 15, "Passes over the counts.")
    window: int = setting(10, count_matrix.WINDOW, "The farthest neighbour on each side, or all.")
    side: str = setting("both", SIDE, "Which neighbours of a word are counted.")
    weighting: str = setting(
        "distance", count_matrix.WEIGHTING, "Count a pair as 1 / distance, or as 1."
    )
    x_max: float = setting(10.0, Positive(), "Counts from here up get the full weight.")
    exponent: float = setting(0.75, Real(0), "Lower ones get (count / x_max) to this power.")
    alpha: float = setting(0.05, Positive(), "AdaGrad's learning rate.")
    combine: str = setting(
        "sum", OneOf(("sum", "word", "context")), "Which vectors are the result."
    )

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        shape = n_words, self.vector_size
        return {"word_vectors": shape, "context_vectors": shape, "biases": (n_words, 2)}

    def fit(self, source: CountMatrix | Corpus | Source, **options: Any) -> Self:
        """Count and train, as `Word2Vec.fit` does and with the same `options`. A `CountMatrix`
        brings its own way of counting, in place of the model's settings for that."""
        return super().fit(source, **options)

    def _shaping_settings(self) -> list[str]:
        return [*super()._shaping_settings(), "combine"]

    def _count(self, source: Any, start: Start) -> tuple[CountMatrix, Words, dict[str, Any]]:
        if start.old is None:
            counts, counted = cooccurrences_for(self, source, (*_WINDOW, "min_count", "max_vocab"))
            origin = counts._origin
            if origin.settings["positional"] or origin.settings["markers"]:
                raise SettingError(
                    "GloVe's contexts are words: count without positional or markers"
                )
            return counts, start.words(origin.words, origin.tokenizer, 0, None), counted
        if isinstance(source, CountMatrix):
            raise SettingError("update takes text, since it counts with the model's own words")
        corpus, words = start.read(source, self)
        return cooccurrences_for(self, corpus, _WINDOW, min_count=0)[0], words, {}

    def _prepare(self, source: CountMatrix | Corpus | Source, start: Start) -> Prepared:
        (counts, words, counted), combine = self._count(source, start), self.combine
        sizes = {"vector_size": self.vector_size, "max_vocab": len(words)}
        require_memory(_memory_needs, words.least_sizes(), **sizes)
        targets = counts._copy_counts() if counts is source else counts._counts
        prepare_targets(targets, self.x_max, self.exponent, self.seed, self._n_threads)
        task = GloveTask(
            targets,
            n_tokens=counts._origin.n_tokens,
            width=self.vector_size,
            alpha=self.alpha,
            epochs=self.epochs,
            seed=self.seed,
            n_threads=self._n_threads,
            is_frozen=words.is_frozen,
        )
        if words.old:
            _put_with_edits(task, words.old, combine)
        elif len(words.given_rows):
            share = np.float32(0.5 if combine == "sum" else 1)
            for matrix in task.matrices.values():
                matrix.padded[words.given_rows, : self.vector_size] = words.given_vectors * share
            task.allow_for_weights()

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, None]:
            vectors = _combined(weights, combine)
            if words.is_frozen is not None:  # the sides of an edited vector add up with rounding
                vectors[words.is_frozen] = words.given_vectors[words.is_frozen[words.given_rows]]
            return words.keyed(vectors), None

        return Prepared(task, unpack, counted)

    def _weights(self, fitted: Fitted) -> dict[str, Floats]:
        return fitted.matrices

    @property
    def word_vectors(self) -> KeyedVectors:
        """The vectors of the words as rows of the counts; `context_vectors` are the columns'."""
        return self._matrix_by_word("word_vectors")

    @property
    def context_vectors(self) -> KeyedVectors:
        return self._matrix_by_word("context_vectors")
