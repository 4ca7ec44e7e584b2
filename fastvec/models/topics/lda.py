"""The `LDA` class."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.matches import Matches, MatchLists, TopicList, WeightedWords
from fastvec._base.settings import Real, Whole, setting, yes_or_no
from fastvec._base.threads import in_order, run_bounds, slices
from fastvec._base.types import Floats, Ids, Longs, Mask, Settings, Text, Texts
from fastvec._core import fold_in_topics
from fastvec.counts.counting import count_terms
from fastvec.engine.learned import Embedding, Shapes
from fastvec.engine.mirror import Mirror
from fastvec.engine.run import Callbacks, RunOptions
from fastvec.engine.warm_start import RunStart
from fastvec.errors import CorpusError, SettingError
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.documents import VectorSearch, encoded
from fastvec.models.kind import Command, declare
from fastvec.models.topic_tables import documents_by_topics
from fastvec.models.topics.priors import MAX_PRIOR, MIN_PRIOR
from fastvec.models.topics.trainer import TopicTrainer, to_shares
from fastvec.text.corpus import Source
from fastvec.vectors.batches import Queries
from fastvec.vectors.encoding import known_rows, read_source

_PRIOR = Real(MIN_PRIOR, MAX_PRIOR)
_PRODUCTS_A_CALL = 1 << 20  # entries times topics
_FIRST = np.zeros(1, np.int64)
_NOT_PROBABILITIES = (
    "the model's topic_words or priors give a word no probability; make them finite and above zero"
)


class Topics(Embedding):
    kind, has_documents = "lda", True

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.matrices["document_lengths"]) != len(self.dv or ()):
            raise ValueError("the documents and their lengths differ in number")

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        return {
            "word_probabilities": (n_words, vector_size),
            "document_prior": (vector_size,),
            "word_prior": (1,),
            "document_lengths": (None,),
            "log_likelihood": (1,),
        }

    def are_empty(self, documents: Longs | slice) -> Mask:
        """Their vectors are the prior's mixture, which is somewhat like every query."""
        return np.asarray(self.matrices["document_lengths"][documents] == 0)

    @cached_property
    def _mirrors(self) -> tuple[Mirror, Mirror]:
        n_topics = self.wv.vector_size
        return Mirror("topic_words", len(self.wv), n_topics), Mirror("priors", 1, n_topics)

    def mixtures(self, ids: Ids, offsets: Longs, n_threads: int) -> Floats:
        counts, n_topics = count_terms(ids, offsets, len(self.wv), n_threads), self.wv.vector_size
        (of_words, of_prior), isa = self._mirrors, instruction_set()
        table = of_words.showing(self.matrices["word_probabilities"], counts.columns)
        (prior,) = of_prior.showing(self.matrices["document_prior"][np.newaxis], _FIRST)

        def fold_in(starts: Longs) -> Floats:
            padded = fold_in_topics(starts, counts.columns, counts.values, table, prior, isa)
            if not 0 <= padded.min() <= padded.max() < np.inf or not padded.any(axis=1).all():
                raise SettingError(_NOT_PROBABILITIES)
            return to_shares(padded[:, :n_topics])

        some = run_bounds(counts.starts, _PRODUCTS_A_CALL // n_topics)
        return np.concatenate([table[:0, :n_topics], *in_order(fold_in, some, n_threads)])


@declare(Topics, Command("lda", "Find topics, and each document's mixture of them."))
class LDA(Model[Topics]):
    """Topics by collapsed Gibbs sampling. `dv` holds P(topic | document); `wv`, P(topic | word).

    A seed gives the same topics every time on the same number of threads.
    """

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(200, help="Sweeps of the sampler.")
    min_documents: int = common.MIN_DOCUMENTS(1)
    n_topics: int = setting(20, Whole(1, 2**16), "Topics, and so the numbers in a vector.")
    document_prior: float = setting(0.1, _PRIOR, "Alpha: lower gives documents fewer topics.")
    word_prior: float = setting(0.01, _PRIOR, "Beta: lower gives topics fewer words.")
    learn_priors: bool = setting(False, yes_or_no, "Start from those priors, and fit them too.")

    wv, dv, history = common.WV, common.DV, common.HISTORY

    def fit(self, source: Source, *, callbacks: Callbacks = None) -> Self:
        """Train as `Word2Vec.fit` does."""
        return self._train(TopicTrainer(RunStart(self._checked())), source, RunOptions(callbacks))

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

    def topics(self, topn: int = 10) -> TopicList:
        """Each topic's likeliest words, with their probabilities."""
        topn, table = Whole(0)("topn", topn), self.topic_words
        best = np.array([np.argsort(-row, kind="stable")[:topn].copy() for row in table])
        weights = np.take_along_axis(table, best, 1)
        return TopicList.of(self._learned.words.named(best, weights, WeightedWords))

    def to_frame(self, texts: Texts | None = None, *, topn: int = 3) -> Any:
        """A pandas data frame with a row for each document and a column for each topic.

        Args:
            texts: New ones, to take in place of the corpus's. A pandas series keeps its index.
            topn: How many of a topic's words follow its number in the heading.
        """
        return documents_by_topics(self, texts, topn)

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
        learned, n_threads = self._learned, thread_count(self.workers)
        ids, offsets = encoded(learned, texts, n_threads, "the prior's mixture")
        return learned.mixtures(ids, offsets, n_threads)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """The documents that are most like a text, with their cosines, best first."""
        return VectorSearch.of(self._learned, self.transform).one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """What `search` gives for each of a list of texts, or of a dict of them by their ids."""
        return VectorSearch.of(self._learned, self.transform).many(queries, topn)

    def perplexity(self, source: Source) -> float:
        """Of held-out documents, by completion: every other known word of a document gives its
        mixture, which predicts the words between. Unknown words are left out."""
        rows, n_threads = self._learned.words, thread_count(self.workers)
        stream = read_source(rows.text_settings, source, n_threads, rows.keys)
        ids, offsets = known_rows(rows.keys, stream)
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        is_given = (np.arange(len(ids)) - offsets[owners]) % 2 == 0
        if is_given.all():
            raise CorpusError("there is no perplexity, since no document has two known words")
        given_offsets = np.searchsorted(np.flatnonzero(is_given), offsets)
        mixtures = self._learned.mixtures(ids[is_given], given_offsets, n_threads)
        words, owners, table = ids[~is_given], owners[~is_given], self.topic_words.T
        blocks = slices(len(words), _PRODUCTS_A_CALL // self.wv.vector_size)
        chances = (np.einsum("ij,ij->i", table[words[b]], mixtures[owners[b]]) for b in blocks)
        with np.errstate(divide="ignore", invalid="ignore"):
            total = sum(np.log(each).sum(dtype=float) for each in chances)
        if not math.isfinite(total):
            raise SettingError(_NOT_PROBABILITIES)
        return math.exp(-total / len(words))
