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
    """The weighted term-document matrix is nearly U S V'. `wv` holds U S, and `dv` holds V S."""

    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    iterations: int = ITERATIONS(8)
    min_documents: int = common.MIN_DOCUMENTS(1)
    n_topics: int = common.VECTOR_SIZE(100, help="The rank, and so the numbers in a vector.")
    weighting: str = setting(
        "tfidf", OneOf(("tfidf", "count", "log", "log-entropy", "ppmi")), "What is made of a count."
    )
    normalize: bool = setting(True, yes_or_no, "Scale each document's weights to length one.")

    wv, dv = common.WV, common.DV

    @property
    def singular_values(self) -> Floats:
        return self._learned.matrices["singular_values"]

    def fit(self, source: Source) -> Self:
        """Train from scratch on a `Corpus`, or on anything that `Corpus` takes."""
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
        """Each topic's heaviest words, with their entries in its column of U, which has length one.

        They come by falling size. A topic is an axis, and negative words are at its other end.
        """
        topn, answers = Whole(0)("topn", topn), []
        for column, value in zip(self.wv.vectors.T, self.singular_values, strict=True):
            best = top_scores(np.abs(column), topn)[0]
            answers += self._learned.words.named(best, column[best] / value, WeightedWords)
        return TopicList.of(answers)

    def to_frame(self, texts: Texts | None = None, *, topn: int = 3) -> Any:
        """A pandas data frame with a row for each document and a column for each topic.

        Args:
            texts: New ones, to take in place of the corpus's. A pandas series keeps its index.
            topn: How many of a topic's words follow its number in the heading.
        """
        return documents_by_topics(self, texts, topn)

    def transform(self, texts: Texts) -> Floats:
        """Fold in each text: q' U for its weights q, which for a corpus's document is its `dv`.

        A text is a string or a list of tokens; one string stands for a list of one.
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
        """The documents that are most like a text, with their cosines, best first."""
        return VectorSearch.of(self._learned, self.transform).one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """What `search` gives for each of a list of texts, or of a dict of them by their ids."""
        return VectorSearch.of(self._learned, self.transform).many(queries, topn)

    def add_documents(self, texts: Texts) -> range:
        """Fold texts into `dv`, for `search` to find, and return their numbers. The topics stay."""
        first, vectors = len(self.dv), np.concatenate([self.dv.vectors, self.transform(texts)])
        self._inner = replace(self._learned, dv=numbered(vectors, self._learned.text_settings))
        return range(first, len(vectors))

    def term_document_similarity(self, word: Token, document: int) -> float:
        """The cosine between rows of U sqrt(S) and V sqrt(S), whose product is `reconstruct`'s."""
        roots = np.sqrt(self.singular_values)
        pair = finite_vectors(self.wv, [word])[0], finite_vectors(self.dv, [document])[0]
        rows = unit(np.array(pair / roots, np.float32))
        return float(rows[0] @ rows[1])

    def reconstruct(
        self, words: Iterable[Token] | None = None, documents: Iterable[int] | None = None
    ) -> Floats:
        """U S V', with a row for each of these words and a column for each document; or for all."""
        rows = self.wv.vectors if words is None else self.wv[words]
        columns = self.dv.vectors if documents is None else self.dv[documents]
        if (size := rows.size * columns.size // self.wv.vector_size**2) > _MAX_RECONSTRUCTED:
            raise SettingError(f"that would be {size:,} numbers; name some words or documents")
        return np.asarray(rows / self.singular_values @ columns.T, np.float32)

    @property
    def reconstruction_error(self) -> float:
        """The Frobenius norm of the weighted matrix that was fitted, less U S V'."""
        return float(self._learned.matrices["reconstruction_error"][0])
