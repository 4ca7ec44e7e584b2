"""The `GloVe` class."""

from typing import Self

from fastvec._base.settings import OneOf, Positive, Real, setting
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
    """Word vectors learned from counts of how often words occur near each other.

    Each word gets two vectors, one as a word and one as a context. They are fitted so that the dot
    product of a word's vector and a context's predicts the logarithm of the pair's count. To try
    several settings on the same text, count once with `CountMatrix.cooccurrence`, and pass the
    counts to `fit`.

    Example:
        >>> model = fastvec.GloVe(vector_size=50).fit("corpus.txt")
        >>> model.wv["king"].shape
        (50,)
        >>> counts = fastvec.CountMatrix.cooccurrence("corpus.txt", window=5)
        >>> smaller = fastvec.GloVe(vector_size=20).fit(counts)
    """

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(15, help="How many passes to make over the counts.")
    vector_size: int = common.VECTOR_SIZE(100)
    window: int | str = common.WINDOW(10, WINDOW)
    side: str = common.WINDOW_SIDE("both")
    weighting: str = setting(
        "distance", WEIGHTING, "Whether a pair of neighbours counts as 1 / their distance, or as 1."
    )
    x_max: float = setting(
        10.0,
        Positive(),
        "Pairs with at least this count get full weight. Use 100 for billions of words.",
    )
    exponent: float = setting(
        0.75, Real(0), "A rarer pair gets the weight (count / x_max) to this power."
    )
    alpha: float = setting(
        0.05, Positive(), "The learning rate at the start, which AdaGrad lowers for each vector."
    )
    combine: str = setting(
        "sum",
        OneOf(("sum", "word", "context")),
        "Make the result from each word's word vector, its context vector, or their sum.",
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
        """Count and train. If that fails or is interrupted, the model stays as it was.

        Args:
            source: A `Corpus`, anything that `Corpus` takes, or a `CountMatrix`. The settings that
                a `CountMatrix` was counted with take the place of the model's `window`, `side`,
                `weighting`, `min_count` and `max_vocab`.
            callbacks: As in `Word2Vec.fit`.
            vectors: `KeyedVectors`, or a file of them, for the corpus's words to start from.
            freeze: Words whose starting vectors must not change, or True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Whether to go on from the checkpoint, with the same corpus and settings.
            cluster: Must be None. Only `Word2Vec` and `FastText` train on a cluster.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times.
            DivergenceError: If the learning rate is so high that training breaks down.
        """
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
        """Go on training with more text, as `Word2Vec.update` does.

        Only the new text's counts are fitted. It is counted as the first text or `CountMatrix`
        was, apart from settings that you have changed since.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            add_words: Whether new words get vectors, once they have occurred `min_count` times.
            keep_neighbours: As in `Word2Vec.update`.
            callbacks: As in `fit`.
            freeze: Words whose vectors must not change, or True for all the old words.
            checkpoint: As in `fit`.
            checkpoint_every: As in `fit`.
            resume: As in `fit`.
            cluster: As in `fit`.

        Returns:
            The model itself.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        own, old, overruled = self._checked(), self._learned, getattr(self, "_overruled", {})
        counted = {name: old.settings[name] for name in overruled if own[name] == overruled[name]}
        start = RunStart.of_model(own | counted, old, add_words, freeze, keep_neighbours)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        self._train(GloveTrainer(start, kind_of(self).defaults), source, options)
        self._overruled = {name: own[name] for name in counted}
        return self

    @property
    def word_vectors(self) -> KeyedVectors:
        """Each word's vector as a word. By default `wv` is this plus `context_vectors`."""
        return self._learned.by_word("word_vectors")

    @property
    def context_vectors(self) -> KeyedVectors:
        """Each word's vector as the context of other words."""
        return self._learned.by_word("context_vectors")
