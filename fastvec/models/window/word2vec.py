"""Skip-gram and CBOW (Mikolov et al. 2013)."""

from typing import Self

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.matches import LikelyWords, Matches
from fastvec._base.settings import Whole
from fastvec._base.types import PathName, Text
from fastvec._ranking import top_scores
from fastvec.engine.cluster import RayCluster
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks, RunOptions
from fastvec.engine.warm_start import Freeze, RunStart, Vectors
from fastvec.errors import SettingError, warn
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.kind import Command, declare
from fastvec.models.window.settings import WindowSettings, check_window
from fastvec.models.window.trainer import CONTEXTS, WindowEmbedding, WindowTrainer
from fastvec.models.window.tree import sum_over_paths
from fastvec.text.corpus import Source
from fastvec.vectors.encoding import finite_vectors


class WordEmbedding(WindowEmbedding):
    kind = "word2vec"


@declare(
    WordEmbedding,
    Command(
        "skipgram",
        "Train word vectors by word2vec's skip-gram.",
        {"architecture": "skipgram"},
        True,
    ),
    Command("cbow", "Train word vectors by word2vec's CBOW.", {"architecture": "cbow"}, True),
    check=check_window,
    trains_on_cluster=True,
)
class Word2Vec(WindowSettings, Model[WindowEmbedding]):
    """Word vectors learned by predicting each word from its neighbours.

    Words that are used alike get similar vectors. Call `fit` with your text, and then query `wv`.
    Only the words of that text get vectors; `FastText` can also make them for unseen words.

    Example:
        >>> model = fastvec.Word2Vec(vector_size=50, epochs=5).fit("corpus.txt")
        >>> model.wv["king"].shape
        (50,)
        >>> neighbours = model.wv.most_similar("king", topn=3)
        >>> model.save("model.fv")
    """

    wv, context_vectors, history = common.WV, CONTEXTS, common.HISTORY
    drift = common.DRIFT
    _trainer = WindowTrainer

    def fit(
        self,
        source: Source,
        *,
        callbacks: Callbacks = None,
        vectors: Vectors = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train from scratch. If that fails or is interrupted, the model stays as it was.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            callbacks: Functions to call after each epoch, with the model and an `Epoch`. One that
                returns True stops training.
            vectors: `KeyedVectors`, or a file of them, for the corpus's words to start from.
            freeze: Words whose starting vectors must not change, or True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Whether to go on from the checkpoint, with the same corpus and settings.
            cluster: A `RayCluster`, to train on several machines.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times.
            DivergenceError: If the learning rate is so high that training breaks down.
            OutOfMemoryError: If the weights cannot fit in memory. The message says what would.
        """
        start = RunStart.of_vectors(self._checked(), vectors, freeze)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        return self._train(self._trainer(start), source, options)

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
        """Go on training with more text.

        The text is tokenised as the first was. Training takes the model's `epochs`, and the
        learning rate starts from `alpha` again, so you may want to lower both first.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            add_words: Whether new words get vectors, once they have occurred `min_count` times in
                this text and the earlier ones together.
            keep_neighbours: A share from 0 to 1. The old words move only so far that they keep
                this share of their ten nearest neighbours, and `drift` reports how far they
                moved. By default they move freely.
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
            SettingError: If a setting that shapes the weights, such as `vector_size`, has changed.
        """
        start = RunStart.of_model(
            self._checked(), self._learned, add_words, freeze, keep_neighbours
        )
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        return self._train(self._trainer(start), source, options)

    def predict(self, context: Text, topn: int = 10) -> Matches:
        """Guess the word in the middle of a context.

        The probabilities sum to one over the vocabulary. They are a softmax over all the
        `context_vectors` or, with `loss="hierarchical"`, the products along the tree's paths.

        Args:
            context: The words around it, as a text or a list of tokens.
            topn: The most words to return.

        Returns:
            Pairs of a word and its probability, likeliest first. If no word of the context has a
            vector, the list is empty and there is a warning.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        wv, matrices, topn = self.wv, self._learned.matrices, Whole(0)("topn", topn)
        known = [token for token in wv.tokenize(context) if token in wv]
        if not known:
            warn("no word of the context has a vector, so there is no prediction")
            return LikelyWords()
        outputs = "context_vectors" if "context_vectors" in matrices else "nodes"
        pool = np.sum if self._learned.settings["architecture"] == "cbow-sum" else np.mean
        with np.errstate(all="ignore"):
            scores = matrices[outputs] @ pool(wv[known], axis=0)
        if not np.isfinite(scores).all():
            finite_vectors(wv, known)  # which names the word, if it is one of these
            raise SettingError(f"the model's {outputs} hold NaN or huge numbers")
        if outputs == "nodes":
            costs = (np.logaddexp(0, each, dtype=np.float64) for each in (scores, -scores))
            scores = -sum_over_paths(inner(wv).require_counts(), *costs)
        with np.errstate(over="ignore"):
            below = np.maximum(scores - scores.max(), -1e38).astype(np.float32, copy=False)
        best = top_scores(below, topn)[0]
        # Only the answers need the range of doubles, whose exponentials take several times as long.
        weights = np.exp(below[best], dtype=np.float64)
        return inner(wv).named(best, weights / np.exp(below, out=below).sum(), LikelyWords)[0]
