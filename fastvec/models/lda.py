"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003)."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._core import fold_in_topics
from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.count_matrix import count_by_document
from fastvec.corpus.counting import SparseRows, count_terms
from fastvec.corpus.sources import Source
from fastvec.corpus.stream import runs
from fastvec.corpus.tokenizer import Texts
from fastvec.errors import CorpusError
from fastvec.isa import instruction_set
from fastvec.memory import require_memory
from fastvec.models.documents import DocumentModel, numbered
from fastvec.models.vector_model import Callbacks, IterativeModel, Shapes, checked_callbacks
from fastvec.settings import Real, Whole, inherited, setting, yes_or_no
from fastvec.threads import in_order, slices
from fastvec.training.matrix import PaddedMatrix
from fastvec.training.priors import MAX_PRIOR, MIN_PRIOR
from fastvec.training.topic_task import TopicTask
from fastvec.vectors.encoding import known_rows, read_source
from fastvec.vectors.keyed_vectors import KeyedVectors, Neighbours
from fastvec.vectors.search import Floats

_PRIOR = Real(MIN_PRIOR, MAX_PRIOR)
_PRODUCTS_A_CALL = 1 << 20  # entries times topics


@dataclass(kw_only=True, eq=False, repr=False)
class LDA(IterativeModel, DocumentModel):
    """Topics by collapsed Gibbs sampling. `dv` holds P(topic | document); `wv`, P(topic | word).

    A seed gives the same topics every time on the same number of threads.
    """

    _kind = "lda"
    _without_words: ClassVar = "the prior's mixture"

    epochs: int = inherited(IterativeModel, "epochs", 200, "Sweeps of the sampler.")
    min_documents: int = setting(1, Whole(0), "Leave out words that are in fewer documents.")
    n_topics: int = setting(20, Whole(1, 2**16), "Topics, and so the numbers in a vector.")
    document_prior: float = setting(0.1, _PRIOR, "Alpha: lower gives documents fewer topics.")
    word_prior: float = setting(0.01, _PRIOR, "Beta: lower gives topics fewer words.")
    learn_priors: bool = setting(False, yes_or_no, "Start from those priors, and fit them too.")

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        return {
            "word_probabilities": (n_words, vector_size),
            "document_prior": (vector_size,),
            "word_prior": (1,),
            "document_lengths": (None,),
            "log_likelihood": (1,),
        }

    def fit(self, source: Corpus | Source, *, callbacks: Callbacks = None) -> Self:
        """Train as `Word2Vec.fit` does."""
        settings, hooks = self._check_run(), checked_callbacks(callbacks)
        corpus = as_corpus(source, self.workers)
        words, documents = count_by_document(
            corpus, self._n_threads, self.min_count, self.max_vocab, self.min_documents
        )
        require_memory(
            lambda n_topics, max_vocab: {
                "the words' topics": 12 * n_topics * max_vocab,
                "the documents' topics": 8 * n_topics * corpus.n_documents,
            },
            n_topics=self.n_topics,
            max_vocab=len(words),
        )
        shared = ("n_topics", "document_prior", "word_prior", "learn_priors", "epochs", "seed")
        task = TopicTask(
            documents,
            words.counts,
            n_tokens=corpus.n_tokens,
            n_threads=self._n_threads,
            **{name: settings[name] for name in shared},
        )
        del documents

        def unpack(weights: dict[str, Floats]) -> tuple[KeyedVectors, KeyedVectors]:
            by_word, by_document = weights.pop("word_counts"), weights.pop("document_counts")
            alpha, beta = weights["document_prior"], weights["word_prior"]
            evidence = _log_evidence(by_document, alpha) + _log_evidence(by_word.T, beta)
            weights["log_likelihood"] = np.array([evidence / words.counts.sum()], np.float32)
            weights["document_lengths"] = by_document.sum(axis=1)
            by_word += beta
            by_document += alpha
            weights["word_probabilities"] = _to_shares(by_word.copy(), axis=0)
            wv = KeyedVectors._of_words(words, _to_shares(by_word), corpus._tokenizer)
            return wv, numbered(_to_shares(by_document), wv)

        return self._train(task, unpack, settings, hooks, [])

    @property
    def topic_words(self) -> Floats:
        """P(word | topic), with a row for each topic and a column for each key of `wv`."""
        return self._learned.matrices["word_probabilities"].T

    @property
    def priors(self) -> tuple[Floats, float]:
        """The document prior of each topic, and the word prior, as they were at the end."""
        matrices = self._learned.matrices
        return matrices["document_prior"], float(matrices["word_prior"][0])

    @property
    def log_likelihood(self) -> float:
        """log P(words, their topics) in the sampler's last state, in nats a token."""
        return float(self._learned.matrices["log_likelihood"][0])

    def topics(self, topn: int = 10) -> list[Neighbours]:
        """Each topic's likeliest words, with their probabilities."""
        topn, table = Whole(0)("topn", topn), self.topic_words
        best = np.array([np.argsort(-row, kind="stable")[:topn].copy() for row in table])
        return self.wv._name_rows(best, np.take_along_axis(table, best, 1))

    def pyldavis_arrays(self) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        return {
            "topic_term_dists": self.topic_words,
            "doc_topic_dists": self.dv.vectors,
            "doc_lengths": self._learned.matrices["document_lengths"].astype(np.int64),
            "vocab": [str(word) for word in self.wv],
            "term_frequency": self.wv.counts,
        }

    def transform(self, texts: Texts) -> Floats:
        """Each text's mixture of topics, which depends only on the model and on its own words.

        A text is a string or a list of tokens; one string stands for a list of one.
        """
        return self._mixtures(self._count(texts))

    def perplexity(self, source: Corpus | Source) -> float:
        """Of held-out documents, by completion: every other known word of a document gives its
        mixture, which predicts the words between. Unknown words are left out."""
        wv, n_threads = self.wv, self._n_threads
        ids, offsets = known_rows(wv._index, read_source(wv._tokenizer, source, n_threads))
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        is_given = (np.arange(len(ids)) - offsets[owners]) % 2 == 0
        if is_given.all():
            raise CorpusError("there is no perplexity, since no document has two known words")
        given_offsets = np.searchsorted(np.flatnonzero(is_given), offsets)
        mixtures = self._mixtures(count_terms(ids[is_given], given_offsets, len(wv), n_threads))
        words, owners, table = ids[~is_given], owners[~is_given], self.topic_words.T
        log_likelihood = sum(
            np.log(np.einsum("ij,ij->i", table[words[some]], mixtures[owners[some]])).sum(
                dtype=float
            )
            for some in slices(len(words), _PRODUCTS_A_CALL // wv.vector_size)
        )
        return math.exp(-log_likelihood / len(words))

    def _mixtures(self, counts: SparseRows) -> Floats:
        fitted, n_topics, isa = self._learned, self.wv.vector_size, instruction_set()
        if "padded" not in fitted.cache:
            parts = self.topic_words.T, self.priors[0][np.newaxis]
            fitted.cache["padded"] = [PaddedMatrix.holding(each, n_topics).padded for each in parts]
        table, (prior,) = fitted.cache["padded"]

        def fold_in(run: tuple[int, int]) -> Floats:
            starts = counts.starts[run[0] : run[1] + 1]
            padded = fold_in_topics(starts, counts.columns, counts.values, table, prior, isa)
            return _to_shares(padded[:, :n_topics])

        some = runs(counts.starts, _PRODUCTS_A_CALL // n_topics)
        return np.concatenate([table[:0, :n_topics], *in_order(fold_in, some, self._n_threads)])


def _to_shares(weights: Floats, axis: int = 1) -> Floats:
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
