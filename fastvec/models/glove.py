"""GloVe (Pennington, Socher and Manning 2014)."""

from dataclasses import dataclass
from typing import Self

from fastvec.corpus import count_matrix
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.count_matrix import CountMatrix
from fastvec.corpus.sources import Source
from fastvec.errors import SettingError
from fastvec.models.cooccurrences import cooccurrences_for
from fastvec.models.vector_model import (
    VECTOR_SIZE,
    Callbacks,
    IterativeModel,
    Shapes,
    checked_callbacks,
)
from fastvec.settings import OneOf, Real, inherited, setting
from fastvec.training.glove_task import GloveTask, prepare_targets
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats

_COUNTING = ("window", "side", "weighting", "min_count", "max_vocab")


@dataclass(kw_only=True, eq=False, repr=False)
class GloVe(IterativeModel):
    """Word vectors whose dot products fit the logarithms of co-occurrence counts."""

    _kind = "glove"

    vector_size: int = setting(100, VECTOR_SIZE, "Numbers in a vector.")
    epochs: int = inherited(IterativeModel, "epochs", 15, "Passes over the counts.")
    window: int = setting(10, count_matrix.WINDOW, "The farthest neighbour on each side.")
    side: str = setting("both", count_matrix.SIDE, "Which neighbours of a word are counted.")
    weighting: str = setting(
        "distance", count_matrix.WEIGHTING, "Count a pair as 1 / distance, or as 1."
    )
    x_max: float = setting(10.0, Real(0), "Counts from here up get the full weight.")
    exponent: float = setting(0.75, Real(0), "Lower ones get (count / x_max) to this power.")
    alpha: float = setting(0.05, Real(0), "AdaGrad's learning rate.")
    combine: str = setting(
        "sum", OneOf(("sum", "word", "context")), "Which vectors are the result."
    )

    def _check_settings(self) -> None:
        super()._check_settings()
        for name in ("alpha", "x_max"):
            if getattr(self, name) == 0:
                raise SettingError(f"{name} must be above 0")

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        shape = n_words, self.vector_size
        return {"word_vectors": shape, "context_vectors": shape, "biases": (n_words, 2)}

    def fit(self, source: CountMatrix | Corpus | Source, *, callbacks: Callbacks = None) -> Self:
        """Count and train, as `Word2Vec.fit` does. A `CountMatrix` brings its own way of counting,
        which takes the place of the model's settings for that."""
        settings, hooks = self._check_run(), checked_callbacks(callbacks)
        counts, counted = cooccurrences_for(self, source, _COUNTING)
        origin, n_threads = counts._origin, self._n_threads
        if origin.settings["positional"] or origin.settings["markers"]:
            raise SettingError("GloVe's contexts are words: count without positional or markers")
        targets = counts._copy_counts() if counts is source else counts._counts
        prepare_targets(targets, self.x_max, self.exponent, self.seed, n_threads)
        task = GloveTask(
            targets,
            n_tokens=origin.n_tokens,
            width=self.vector_size,
            alpha=self.alpha,
            epochs=self.epochs,
            seed=self.seed,
            n_threads=n_threads,
        )
        del counts, targets  # so that the task can free them

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, None]:
            if settings["combine"] == "sum":
                vectors = weights["word_vectors"] + weights["context_vectors"]
            else:
                vectors = weights[f"{settings['combine']}_vectors"].copy()
            return KeyedVectors._of_words(origin.words, vectors, origin.tokenizer), None

        return self._train(task, unpack, settings | counted, hooks)

    @property
    def word_vectors(self) -> KeyedVectors:
        """The vectors of the words as rows of the counts; `context_vectors` are the columns'."""
        return self._matrix_by_word("word_vectors")

    @property
    def context_vectors(self) -> KeyedVectors:
        return self._matrix_by_word("context_vectors")
