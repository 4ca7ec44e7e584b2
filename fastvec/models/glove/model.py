"""The `GloVe` class."""

from typing import Self

from fastvec._base.settings import SIDE, OneOf, Positive, Real, setting
from fastvec._base.types import PathName
from fastvec.counts.count_matrix import WEIGHTING, WINDOW, CountMatrix
from fastvec.engine.cluster import RayCluster
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks, RunOptions
from fastvec.engine.warm_start import Freeze, RunStart, Vectors
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.glove.learned import GloveEmbedding
from fastvec.models.glove.trainer import GloveTrainer
from fastvec.models.kind import Command, declare, kind_of
from fastvec.text.corpus import Source
from fastvec.vectors.keyed_vectors import KeyedVectors


@declare(
    GloveEmbedding,
    Command("glove", "Train word vectors by GloVe.", is_compared=True),
)
class GloVe(Model[GloveEmbedding]):
    """Word vectors whose dot products fit the logarithms of co-occurrence counts."""

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(15, help="Passes over the counts.")
    vector_size: int = common.VECTOR_SIZE(100)
    window: int | str = setting(10, WINDOW, "The farthest neighbour on each side, or all.")
    side: str = setting("both", SIDE, "Which neighbours of a word are counted.")
    weighting: str = setting("distance", WEIGHTING, "Count a pair as 1 / distance, or as 1.")
    x_max: float = setting(10.0, Positive(), "Counts from here up get the full weight.")
    exponent: float = setting(0.75, Real(0), "Lower ones get (count / x_max) to this power.")
    alpha: float = setting(0.05, Positive(), "AdaGrad's learning rate.")
    combine: str = setting(
        "sum", OneOf(("sum", "word", "context")), "Which vectors are the result."
    )
    precision: str = common.PRECISION("auto")

    wv, history = common.WV, common.HISTORY
    drift = common.DRIFT

    def fit(
        self,
        source: CountMatrix | Source,
        *,
        callbacks: Callbacks = None,
        vectors: Vectors = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Count and train, as `Word2Vec.fit` does. A `CountMatrix` brings its own way of counting,
        in place of the model's settings for that."""
        start = RunStart.of_vectors(own := self._checked(), vectors, freeze)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        self._train(GloveTrainer(start, kind_of(self).defaults), source, options)
        self._overruled = {n: each for n, each in own.items() if each != self._learned.settings[n]}
        return self

    def update(
        self,
        source: Source,
        add_words: bool = True,
        *,
        keep_neighbours: float | None = None,
        callbacks: Callbacks = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train on more text, as `Word2Vec.update` does. It is counted as the first was, but for
        settings that have been changed since."""
        own, old, overruled = self._checked(), self._learned, getattr(self, "_overruled", {})
        counted = {name: old.settings[name] for name in overruled if own[name] == overruled[name]}
        start = RunStart.of_model(own | counted, old, add_words, freeze, keep_neighbours)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        self._train(GloveTrainer(start, kind_of(self).defaults), source, options)
        self._overruled = {name: own[name] for name in counted}
        return self

    @property
    def word_vectors(self) -> KeyedVectors:
        """The vectors of the words as rows of the counts; `context_vectors` are the columns'."""
        return self._learned.by_word("word_vectors")

    @property
    def context_vectors(self) -> KeyedVectors:
        return self._learned.by_word("context_vectors")
