"""Skip-gram and CBOW (Mikolov et al. 2013)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastvec._core import HuffmanTree
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Token
from fastvec.corpus.vocabulary import frequent_words
from fastvec.errors import NotFittedError, SettingError, warn
from fastvec.models.base import Callback, Fitted, Model, checked_callbacks
from fastvec.settings import (
    MAX_WORKERS,
    OneOf,
    Real,
    Whole,
    checked_settings,
    setting,
    thread_count,
)
from fastvec.training.driver import Epoch, run_epochs
from fastvec.training.isa import instruction_set
from fastvec.training.window_task import WindowTask
from fastvec.vectors.keyed_vectors import KeyedVectors, Neighbours
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.search import Floats

_DEFAULT_ALPHA = {"skipgram": 0.025, "cbow": 0.05}
_DEFAULT_MIN_ALPHA = 1e-4


@dataclass(kw_only=True, eq=False, repr=False)
class Word2Vec(Model):
    """Word vectors learned by predicting each word from its neighbours.

    With `workers=1`, one seed gives the same bits every time on one instruction set.
    """

    _kind = "word2vec"

    architecture: str = setting(
        "skipgram", OneOf(("skipgram", "cbow")), "Predict from each neighbour, or from their mean."
    )
    loss: str = setting(
        "negative",
        OneOf(("negative", "hierarchical", "both")),
        "Negative sampling, hierarchical softmax, or their sum.",
    )
    vector_size: int = setting(100, Whole(1, 100_000), "Numbers in a vector.")
    window: int = setting(5, Whole(1, 10**9), "The farthest neighbour on each side.")
    min_count: int = setting(5, Whole(0), "Leave out words that occur less often.")
    max_vocab: int | None = setting(None, Whole(1), "Keep only so many of the most frequent words.")
    sample: float = setting(
        1e-3, Real(0, 1), "Thin out words that are a larger share of the text; 0 keeps all."
    )
    negative: int = setting(5, Whole(0, 10_000), "Noise words for each prediction.")
    ns_exponent: float = setting(0.75, Real(-100, 100), "Draw noise by count to this power.")
    alpha: float | None = setting(
        None,
        Real(0),
        "The first learning rate.  [default: {skipgram} for skip-gram, {cbow} for CBOW]".format_map(
            _DEFAULT_ALPHA
        ),
    )
    min_alpha: float | None = setting(
        None, Real(0), f"The last learning rate.  [default: {_DEFAULT_MIN_ALPHA}, at most alpha]"
    )
    epochs: int = setting(5, Whole(1), "Passes over the corpus.")
    workers: int | None = setting(None, Whole(-1, MAX_WORKERS), "Threads.  [default: all CPUs]")
    seed: int = setting(1, Whole(0, 2**64 - 1), "Seed of every random choice.")

    def _check_settings(self) -> None:
        super()._check_settings()
        thread_count(self.workers)
        if self.negative == 0 and self.loss != "hierarchical":
            raise SettingError("negative must be at least 1, unless loss is 'hierarchical'")
        alpha, min_alpha = self._rates()
        if alpha == 0:
            raise SettingError("alpha must be above 0")
        if min_alpha > alpha:
            raise SettingError(f"min_alpha ({min_alpha}) must not be above alpha ({alpha})")

    def _rates(self) -> tuple[float, float]:
        alpha = _DEFAULT_ALPHA[self.architecture] if self.alpha is None else self.alpha
        return alpha, min(alpha, _DEFAULT_MIN_ALPHA) if self.min_alpha is None else self.min_alpha

    def _matrix_shapes(self, n_words: int) -> dict[str, tuple[int, int]]:
        shapes = {}
        if self.loss != "hierarchical":
            shapes["context_vectors"] = n_words, self.vector_size
        if self.loss != "negative":
            shapes["nodes"] = n_words - 1, self.vector_size
        return shapes

    def fit(
        self, source: Corpus | Source, *, callbacks: Callback | Iterable[Callback] | None = None
    ) -> Self:
        """Train from scratch on a `Corpus`, or on anything that `Corpus` takes.

        Each callback is called with the model and an `Epoch` after every epoch, and may return
        True to stop there. If training fails or is interrupted, the model stays as it was.
        """
        self._check_settings()
        settings, hooks, isa = (
            checked_settings(self),
            checked_callbacks(callbacks),
            instruction_set(),
        )
        corpus = source if isinstance(source, Corpus) else Corpus(source, workers=self.workers)
        vocabulary = frequent_words(corpus.vocabulary, self.min_count, self.max_vocab)
        task = WindowTask(self, corpus._stream, vocabulary.counts, isa)
        index, counts, tokenizer = KeyIndex(vocabulary.words), vocabulary.counts, corpus._tokenizer

        def fitted(history: list[Epoch], weights: dict[str, Floats]) -> Fitted:
            wv = KeyedVectors._assemble(index, weights.pop("vectors"), counts, tokenizer)
            return Fitted(settings, list(history), wv, weights)

        history = run_epochs(
            task, lambda past: bool(hooks) and self._call_back(hooks, fitted(past, task.snapshot()))
        )
        if all(math.isnan(epoch.loss) for epoch in history):
            warn(
                "nothing was trained, since no document kept two words; a line is a document, "
                "and on a tiny corpus try sample=0 and min_count=1"
            )
        self._fitted = fitted(history, task.finish())
        return self

    @property
    def context_vectors(self) -> KeyedVectors:
        """The output vectors of negative sampling."""
        wv, rows = self.wv, self._learned.matrices.get("context_vectors")
        if rows is None:
            raise NotFittedError("only negative sampling learns context vectors; see loss=")
        return KeyedVectors._assemble(wv._index, rows, wv.counts, wv._tokenizer)

    def predict(self, context: str | Iterable[Token], topn: int = 10) -> Neighbours:
        """The likeliest centre words for a context, a text or tokens, with their probabilities.

        These are a softmax over all the output vectors or, where only the tree was trained, the
        products along its paths. Either way they sum to one over the vocabulary.
        """
        wv, matrices, topn = self.wv, self._learned.matrices, Whole(0)("topn", topn)
        known = [token for token in wv.tokenize(context) if token in wv]
        if not known:
            warn("no word of the context has a vector, so there is no prediction")
            return []
        hidden = wv[known].mean(axis=0)
        if "context_vectors" in matrices:
            scores = (matrices["context_vectors"] @ hidden).astype(np.float64)
        else:
            tree = HuffmanTree(np.asarray(wv.counts))
            scores = _path_log_probabilities(tree, matrices["nodes"] @ hidden)
        weights = np.exp(scores - scores.max())
        best = np.argsort(-weights, kind="stable")[np.newaxis, :topn]
        return wv._name_rows(best, weights[best] / weights.sum())[0]


def _path_log_probabilities(tree: HuffmanTree, node_scores: Floats) -> NDArray[np.float64]:
    """Climb from every leaf at once."""
    by_link = -np.logaddexp(0, np.outer(node_scores, [1.0, -1.0])).ravel()
    links = tree.word_links
    totals, words = np.zeros(len(links)), np.arange(len(links))
    while len(words):
        totals[words] += by_link[links]
        parents = links // 2
        words, links = words[parents > 0], tree.node_links[parents[parents > 0]]
    return totals
