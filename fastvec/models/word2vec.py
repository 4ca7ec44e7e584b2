"""Skip-gram and CBOW (Mikolov et al. 2013)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token
from fastvec.errors import warn
from fastvec.models.continuable import Prepared
from fastvec.models.start import Start, Words
from fastvec.models.window_model import WindowModel
from fastvec.settings import OneOf, Whole, inherited, setting
from fastvec.training.cluster import Team
from fastvec.training.tree import sum_over_paths
from fastvec.vectors.keyed_vectors import KeyedVectors, Neighbours
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import RowLists

_ALPHA = 0.05


@dataclass(kw_only=True, eq=False, repr=False)
class Word2Vec(WindowModel):
    """Word vectors learned by predicting each word from its neighbours."""

    _kind = "word2vec"
    _trains_on_cluster: ClassVar = True
    _architectures: ClassVar = {
        "skipgram": ("separate", _ALPHA),
        "cbow": ("average", _ALPHA),
    }

    architecture: str = setting(
        "skipgram", OneOf(("skipgram", "cbow")), "Predict from each neighbour, or from their mean."
    )
    alpha: float | None = inherited(WindowModel, "alpha", _ALPHA)
    epochs: int = inherited(WindowModel, "epochs", 10)

    def _prepare(self, source: Corpus | Source | Team, start: Start) -> Prepared:
        text: Stream | Team
        if isinstance(source, Team):
            words = start.words(source.vocabulary, source.tokenizer, self.min_count, self.max_vocab)
            text = source
        else:
            corpus, words = start.read(source, self)
            text = corpus._stream

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, None]:
            return self._word_vectors(words, weights.pop("inputs")), None

        return Prepared(self._task(words, text, self._subwords(words)), unpack, {})

    def _subwords(self, words: Words) -> RowLists | None:
        return None

    def _word_vectors(self, words: Words, inputs: Floats) -> KeyedVectors:
        return words.keyed(inputs)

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
            odds = (matrices["nodes"] @ hidden).astype(np.float64)
            scores = -sum_over_paths(
                wv._require_counts(), np.logaddexp(0, odds), np.logaddexp(0, -odds)
            )
        weights = np.exp(scores - scores.max())
        best = np.argsort(-weights, kind="stable")[np.newaxis, :topn]
        return wv._name_rows(best, weights[best] / weights.sum())[0]
