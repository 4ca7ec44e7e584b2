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
    """Word vectors learned by predicting each word from its neighbours."""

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
            callbacks: Each gets the model and an `Epoch` after every epoch; True stops training.
            vectors: `KeyedVectors`, or a file of them, for the corpus's words to start from.
            freeze: Words whose starting vectors stay as they are; True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Go on from the checkpoint. The corpus and settings must be the same.
            cluster: Train on several machines (`Word2Vec` and `FastText`).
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
        """Train on more text, for the model's `epochs` and from its `alpha` again.

        With `add_words`, this text's new words get rows after the old ones, once they have occurred
        `min_count` times in it and the earlier texts. With `keep_neighbours`, the old words move
        only so far that they keep this share of their ten nearest neighbours, and `drift` reports
        it. The other arguments are those of `fit`.
        """
        start = RunStart.of_model(
            self._checked(), self._learned, add_words, freeze, keep_neighbours
        )
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        return self._train(self._trainer(start), source, options)

    def predict(self, context: Text, topn: int = 10) -> Matches:
        """The likeliest centre words for a context, a text or tokens, with their probabilities.

        These are a softmax over all the output vectors or, where only the tree was trained, the
        products along its paths. Either way they sum to one over the vocabulary.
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
