"""Latent semantic indexing (Deerwester et al. 1990)."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists, TopicList, WeightedWords
from fastvec._base.settings import OneOf, Whole, setting, yes_or_no
from fastvec._base.types import Floats, Settings, Text, Texts, Token
from fastvec._ranking import top_scores
from fastvec.counts.counting import SparseRows, count_terms
from fastvec.counts.weighting import Weighting, column_sums
from fastvec.counts.word_counts import count_by_document
from fastvec.engine.learned import Embedding, Shapes
from fastvec.errors import SettingError
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.documents import VectorSearch, encoded, numbered
from fastvec.models.kind import Command, declare
from fastvec.models.svd.decomposition import ITERATIONS, project, truncated_svd
from fastvec.models.topic_tables import documents_by_topics
from fastvec.text.corpus import Source, stream_of
from fastvec.vectors.batches import Queries
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import keyed

_MAX_RECONSTRUCTED = 10**9


class LsiVectors(Embedding):
    kind, has_documents = "lsi", True

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        sizes = {"singular_values": vector_size, "term_weights": n_words, "reconstruction_error": 1}
        return {name: (size,) for name, size in sizes.items()}


@declare(LsiVectors, Command("lsi", "Find word and document vectors together."))
class LSI(Model[LsiVectors]):
    """Latent semantic indexing, which gives documents and words short vectors in one space.

    Use it to search documents by subject, or to get features for clustering. It has no training
    loop: it factorises the weighted term-document matrix as U S V' by a truncated singular value
    decomposition (SVD). `wv` holds U S, and `dv` holds V S. The topics of `LDA` are easier to read.

    Example:
        >>> texts = ["cat dog pet", "dog pet vet", "stock bond", "bond fund", "stock fund"]
        >>> model = fastvec.LSI(n_topics=2).fit(texts)
        >>> sorted(number for number, cosine in model.search("cat", topn=2))
        [0, 1]
    """

    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    iterations: int = ITERATIONS(8)
    min_documents: int = common.MIN_DOCUMENTS(1)
    n_topics: int = common.VECTOR_SIZE(
        100, help="The number of topics, which is the length of each vector."
    )
    weighting: str = setting(
        "tfidf",
        OneOf(("tfidf", "count", "log", "log-entropy", "ppmi")),
        "How counts are weighted. tfidf, log-entropy and ppmi play down common words.",
    )
    normalize: bool = setting(
        True,
        yes_or_no,
        "Scale each document's weights to length one, so that long ones do not dominate.",
    )

    wv, dv = common.WV, common.DV

    @property
    def singular_values(self) -> Floats:
        """The diagonal of S: the strength of each topic, the largest first."""
        return self._learned.matrices["singular_values"]

    def fit(self, source: Source) -> Self:
        """Count the words of each document, weight the counts and factorise them.

        If the matrix has a lower rank than `n_topics`, there are fewer topics and a warning.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word is frequent enough.
        """
        settings, stream = self._checked(), stream_of(source, self.workers)
        words, matrix = count_by_document(stream, settings, thread_count(self.workers))
        weighting = Weighting.fit(self.weighting, matrix)
        matrix = weighting.apply(matrix, normalize=self.normalize)
        documents, values, terms = truncated_svd(matrix, settings, "n_topics")
        terms *= values.astype(np.float32)
        lost = column_sums(matrix, np.square).sum() - values @ values
        matrices = {
            "singular_values": values.astype(np.float32),
            "term_weights": weighting.column_weights,
            "reconstruction_error": np.sqrt([max(lost, 0)], dtype=np.float32),
        }
        wv = keyed(words, terms, stream.text_settings)
        dv = numbered(documents, stream.text_settings)
        self._inner = LsiVectors(settings, [], matrices, wv, dv)
        return self

    def topics(self, topn: int = 10) -> TopicList:
        """List the words that weigh most in each topic.

        A topic is an axis, and the words with negative weights are at its other end.

        Args:
            topn: The most words to list for each topic.

        Returns:
            For each topic, pairs of a word and its weight, by falling absolute weight. The weights
            are entries of the topic's column of U, which has length one.
        """
        topn, answers = Whole(0)("topn", topn), []
        for column, value in zip(self.wv.vectors.T, self.singular_values, strict=True):
            best = top_scores(np.abs(column), topn)[0]
            answers += self._learned.words.named(best, column[best] / value, WeightedWords)
        return TopicList.of(answers)

    def to_frame(self, texts: Texts | None = None, *, topn: int = 3) -> Any:
        """Make a table of documents by topics. This needs the `frames` extra.

        Args:
            texts: New texts to use in place of the training documents. The table takes the index of
                a pandas series.
            topn: How many of a topic's words follow its number in the heading of its column.
                A word with a negative weight has a minus sign.

        Returns:
            A pandas data frame with a row for each document and a column for each topic. A cell is
            a coordinate of the document's vector.
        """
        return documents_by_topics(self, texts, topn)

    def transform(self, texts: Texts) -> Floats:
        """Give new texts vectors that can be compared with those of `dv`.

        A text whose weighted counts are q gets q' U. For a training document, that is its row of
        `dv`.

        Args:
            texts: A list of texts, each a string or a list of tokens. A single string counts as a
                list of one.

        Returns:
            An array with a row for each text. A text with no known word gets zeros, and a warning.
        """
        learned, n_threads = self._learned, thread_count(self.workers)
        counts = count_terms(*encoded(learned, texts, n_threads), len(self.wv), n_threads)
        weighting = Weighting(learned.settings["weighting"], learned.matrices["term_weights"])
        weights = weighting.apply(counts, normalize=learned.settings["normalize"])
        # Only the rows that are needed, so that a query reads little of a mapped file.
        if weights.n_rows == 1:
            used, columns = weights.columns, np.arange(len(weights.columns))
        else:
            used, columns = np.unique(weights.columns, return_inverse=True)
        rows = self.wv.vectors[used] if len(used) else np.zeros_like(self.wv.vectors[:1])
        if not math.isfinite(np.einsum("ij,ij", rows, rows)):
            finite_vectors(self.wv, list(map(learned.words.keys.key, used)))  # which names the word
        rows /= self.singular_values
        renumbered = SparseRows(weights.starts, columns.astype(np.int32), weights.values, len(used))
        return project(renumbered, rows, n_threads)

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

    def add_documents(self, texts: Texts) -> range:
        """Add texts to `dv`, so that `search` can find them. The topics and words do not change.

        Args:
            texts: A list of texts, each a string or a list of tokens. A single string counts as a
                list of one.

        Returns:
            The numbers of the new documents.
        """
        first, vectors = len(self.dv), np.concatenate([self.dv.vectors, self.transform(texts)])
        self._inner = replace(self._learned, dv=numbered(vectors, self._learned.text_settings))
        return range(first, len(vectors))

    def term_document_similarity(self, word: Token, document: int) -> float:
        """Measure how well a word fits a document, even one that lacks it.

        Args:
            word: A key of `wv`.
            document: A document's number.

        Returns:
            The cosine between the word's row of U sqrt(S) and the document's row of V sqrt(S).

        Raises:
            UnknownKeyError: If the model has no such word or document.
        """
        roots = np.sqrt(self.singular_values)
        pair = finite_vectors(self.wv, [word])[0], finite_vectors(self.dv, [document])[0]
        rows = unit(np.array(pair / roots, np.float32))
        return float(rows[0] @ rows[1])

    def reconstruct(
        self, words: Iterable[Token] | None = None, documents: Iterable[int] | None = None
    ) -> Floats:
        """Compute U S V', the model's approximation of the weighted term-document matrix.

        Args:
            words: The words to give a row each. The default is all of them.
            documents: The numbers of the documents to give a column each. The default is all.

        Returns:
            A dense array of words by documents.

        Raises:
            UnknownKeyError: If the model lacks one of the words or documents.
            SettingError: If the array would have over a billion numbers.
        """
        rows = self.wv.vectors if words is None else self.wv[words]
        columns = self.dv.vectors if documents is None else self.dv[documents]
        if (size := rows.size * columns.size // self.wv.vector_size**2) > _MAX_RECONSTRUCTED:
            raise SettingError(f"that would be {size:,} numbers; name some words or documents")
        return np.asarray(rows / self.singular_values @ columns.T, np.float32)

    @property
    def reconstruction_error(self) -> float:
        """How much the topics leave out: the Frobenius norm of the weighted matrix less U S V'."""
        return float(self._learned.matrices["reconstruction_error"][0])
