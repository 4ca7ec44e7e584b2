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
    """Latent Dirichlet allocation, which finds the topics of a collection of documents.

    A topic is a probability for each word, and each document is a mixture of topics. `dv` holds
    P(topic | document) and `wv` holds P(topic | word), so each of their rows sums to one. Drop stop
    words and very common words first, or they will lead every topic.

    Training is by collapsed Gibbs sampling. A seed gives the same topics every time on the same
    number of threads.

    Example:
        >>> texts = ["cat dog pet", "stock bond fund"] * 50
        >>> model = fastvec.LDA(n_topics=2).fit(texts)
        >>> sorted(sorted(word for word, _ in topic) for topic in model.topics(topn=3))
        [['bond', 'fund', 'stock'], ['cat', 'dog', 'pet']]
        >>> model.transform(["my cat and dog"]).shape
        (1, 2)
    """

    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(200, help="Passes of the sampler over the corpus.")
    min_documents: int = common.MIN_DOCUMENTS(1)
    n_topics: int = setting(20, Whole(1, 2**16), "The number of topics to find.")
    document_prior: float = setting(
        0.1, _PRIOR, "Often called alpha. Lower gives each document fewer topics."
    )
    word_prior: float = setting(
        0.01, _PRIOR, "Often called beta or eta. Lower gives each topic fewer words."
    )
    learn_priors: bool = setting(
        False, yes_or_no, "Adjust both priors to the corpus during training."
    )

    wv, dv, history = common.WV, common.DV, common.HISTORY

    def fit(self, source: Source, *, callbacks: Callbacks = None) -> Self:
        """Find the topics. If that fails or is interrupted, the model stays as it was.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            callbacks: Functions to call with the model and an `Epoch` after each epoch. One that
                returns True stops the training.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word is frequent enough.
        """
        return self._train(TopicTrainer(RunStart(self._checked())), source, RunOptions(callbacks))

    @property
    def topic_words(self) -> Floats:
        """P(word | topic), with a row for each topic and a column for each key of `wv`."""
        return self._learned.matrices["word_probabilities"].T

    @property
    def priors(self) -> tuple[Floats, float]:
        """An array of each topic's document prior, and the word prior, as training left them."""
        matrices = self._learned.matrices
        return matrices["document_prior"], float(matrices["word_prior"][0])

    @property
    def log_likelihood(self) -> float:
        """How well the model fits its training text: log P(words, topics), in nats a token."""
        return float(self._learned.matrices["log_likelihood"][0])

    def topics(self, topn: int = 10) -> TopicList:
        """List the likeliest words of each topic.

        Args:
            topn: The most words to list for each topic.

        Returns:
            For each topic, pairs of a word and its probability in that topic, the likeliest first.
        """
        topn, table = Whole(0)("topn", topn), self.topic_words
        best = np.array([np.argsort(-row, kind="stable")[:topn].copy() for row in table])
        weights = np.take_along_axis(table, best, 1)
        return TopicList.of(self._learned.words.named(best, weights, WeightedWords))

    def to_frame(self, texts: Texts | None = None, *, topn: int = 3) -> Any:
        """Make a table of documents by topics. This needs the `frames` extra.

        Args:
            texts: New texts to use in place of the training documents. The table takes the index of
                a pandas series.
            topn: How many of a topic's words follow its number in the heading of its column.

        Returns:
            A pandas data frame with a row for each document and a column for each topic. A cell is
            the topic's share of the document.
        """
        return documents_by_topics(self, texts, topn)

    def pyldavis_arrays(self) -> dict[str, Any]:
        """Get what the pyLDAvis package needs to draw the model.

        Returns:
            A dict of arguments, for `pyLDAvis.prepare(**model.pyldavis_arrays())`.
        """
        return {
            "topic_term_dists": self.topic_words,
            "doc_topic_dists": self.dv.vectors,
            "doc_lengths": self._learned.matrices["document_lengths"].astype(np.int64),
            "vocab": [str(word) for word in self.wv],
            "term_frequency": self.wv.counts,
        }

    def transform(self, texts: Texts) -> Floats:
        """Find the mixture of topics in new texts.

        A text's mixture depends only on the model and on that text.

        Args:
            texts: A list of texts, each a string or a list of tokens. A single string counts as a
                list of one.

        Returns:
            An array with a row for each text, which sums to one. A text with no known word gets the
            mixture of the document priors, and a warning.
        """
        learned, n_threads = self._learned, thread_count(self.workers)
        ids, offsets = encoded(learned, texts, n_threads, "the prior's mixture")
        return learned.mixtures(ids, offsets, n_threads)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """Find the documents whose topics are most like those of a query.

        A document that has no known word is never found. A query that has none finds nothing, and
        gives a warning.

        Args:
            query: A text, which is cut as the documents were, or a list of tokens.
            topn: The most documents to return.

        Returns:
            Pairs of a document's number and its cosine with the query, best first.
        """
        return VectorSearch.of(self._learned, self.transform).one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries at once.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        return VectorSearch.of(self._learned, self.transform).many(queries, topn)

    def perplexity(self, source: Source) -> float:
        """Measure how well the model predicts documents that it was not trained on.

        Unknown words are left out. The first, third, fifth and so on of a document's words give its
        mixture of topics, and that mixture predicts the words between them.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes, so a string names a file.

        Returns:
            The perplexity of the predicted words. Lower is better.

        Raises:
            CorpusError: If no document has two known words.
        """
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
