"""From a corpus to the sampler, and from the sampler's counts to probabilities."""

from typing import Any

import numpy as np

from fastvec._base.machine import require_memory
from fastvec._base.types import Floats, Weights
from fastvec.counts.word_counts import count_by_document
from fastvec.engine.trainer import EmbeddingTrainer
from fastvec.models.documents import numbered
from fastvec.models.topics.task import TopicTask
from fastvec.text.corpus import stream_of
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed


class TopicTrainer(EmbeddingTrainer):
    def task(self, source: Any) -> TopicTask:
        stream = stream_of(source, self.settings["workers"])
        self._words, documents = count_by_document(stream, self.settings, self.n_threads)
        self._text_settings = stream.text_settings
        require_memory(
            lambda n_topics, max_vocab: {
                "the words' topics": 12 * n_topics * max_vocab,
                "the documents' topics": 8 * n_topics * stream.n_documents,
            },
            n_topics=self.settings["n_topics"],
            max_vocab=len(self._words),
        )
        return TopicTask(documents, self._words.counts, len(stream.ids), self.settings)

    def unpack(self, weights: Weights) -> tuple[KeyedVectors, KeyedVectors]:
        by_word, by_document = weights.pop("word_counts"), weights.pop("document_counts")
        alpha, beta = weights["document_prior"], weights["word_prior"]
        evidence = _log_evidence(by_document, alpha) + _log_evidence(by_word.T, beta)
        weights["log_likelihood"] = np.array([evidence / self._words.counts.sum()], np.float32)
        weights["document_lengths"] = by_document.sum(axis=1)
        by_word += beta
        by_document += alpha
        weights["word_probabilities"] = to_shares(by_word.copy(), axis=0)
        wv = keyed(self._words, to_shares(by_word), self._text_settings)
        return wv, numbered(to_shares(by_document), self._text_settings)


def to_shares(weights: Floats, axis: int = 1) -> Floats:
    """In place."""
    weights /= weights.sum(axis=axis, dtype=np.float64, keepdims=True).astype(np.float32)
    return weights


def _log_evidence(counts: Floats, prior: Floats) -> float:
    """log P(sequences with these counts, one a row), under a Dirichlet prior."""
    from scipy.special import gammaln

    priors = np.broadcast_to(prior.astype(np.float64), counts.shape[1])
    rows, columns = np.nonzero(counts)
    outcomes = gammaln(counts[rows, columns] + priors[columns]) - gammaln(priors[columns])
    totals = gammaln(counts.sum(axis=1, dtype=np.float64) + priors.sum()) - gammaln(priors.sum())
    return float(outcomes.sum() - totals.sum())
