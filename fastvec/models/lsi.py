"""Latent semantic indexing (Deerwester et al. 1990)."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.count_matrix import count_by_document
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Texts, Token
from fastvec.corpus.weighting import Weighting, column_sums
from fastvec.errors import SettingError
from fastvec.models.documents import DocumentModel, numbered
from fastvec.models.svd_model import SvdModel
from fastvec.models.vector_model import VECTOR_SIZE, Fitted, Shapes
from fastvec.settings import OneOf, Whole, inherited, setting, yes_or_no
from fastvec.training.matrix import PaddedMatrix
from fastvec.training.svd import project
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats, unit

_MAX_RECONSTRUCTED = 10**9


@dataclass(kw_only=True, eq=False, repr=False)
class LSI(SvdModel, DocumentModel):
    """The weighted term-document matrix is nearly U S V'. `wv` holds U S, and `dv` holds V S."""

    _kind = "lsi"

    min_count: int = inherited(SvdModel, "min_count", 1)
    min_documents: int = setting(1, Whole(0), "Leave out words that are in fewer documents.")
    n_topics: int = setting(100, VECTOR_SIZE, "The rank, and so the numbers in a vector.")
    weighting: str = setting(
        "tfidf", OneOf(("tfidf", "count", "log", "log-entropy", "ppmi")), "What is made of a count."
    )
    normalize: bool = setting(True, yes_or_no, "Scale each document's weights to length one.")

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        own: Shapes = {"term_weights": (n_words,), "reconstruction_error": (1,)}
        return super()._matrix_shapes(n_words, vector_size) | own

    def fit(self, source: Corpus | Source) -> Self:
        """Train from scratch on a `Corpus`, or on anything that `Corpus` takes."""
        settings, n_threads = self._check_run(), self._n_threads
        corpus = as_corpus(source, self.workers)
        words, matrix = count_by_document(
            corpus, n_threads, self.min_count, self.max_vocab, self.min_documents
        )
        weighting = Weighting.fit(self.weighting, matrix)
        matrix = weighting.apply(matrix, normalize=self.normalize)
        documents, values, terms = self._factorize(matrix, "n_topics")
        terms *= values.astype(np.float32)
        lost = column_sums(matrix, np.square).sum() - values @ values
        matrices = {
            "singular_values": values.astype(np.float32),
            "term_weights": weighting.column_weights,
            "reconstruction_error": np.sqrt([max(lost, 0)], dtype=np.float32),
        }
        wv = KeyedVectors._of_words(words, terms, corpus._tokenizer)
        self._fitted = Fitted(settings, [], wv, matrices, numbered(documents, wv))
        return self

    def transform(self, texts: Texts) -> Floats:
        """Fold in each text: q' U for its weights q, which for a corpus's document is its `dv`.

        A text is a string or a list of tokens; one string stands for a list of one.
        """
        fitted, counts = self._learned, self._count(texts)
        weighting = Weighting(fitted.settings["weighting"], fitted.matrices["term_weights"])
        weights = weighting.apply(counts, normalize=fitted.settings["normalize"])
        # Only the rows that are needed, so that a query reads little of a mapped file.
        used, columns = np.unique(weights.columns, return_inverse=True)
        rows = self.wv.vectors[used if len(used) else [0]] / self.singular_values
        padded = PaddedMatrix.holding(rows, rows.shape[1]).padded
        weights = replace(weights, columns=columns.astype(np.int32))
        return project(weights, padded, rows.shape[1], self._n_threads)

    def add_documents(self, texts: Texts) -> range:
        """Fold texts into `dv`, for `search` to find, and return their numbers. The topics stay."""
        first, vectors = len(self.dv), np.concatenate([self.dv.vectors, self.transform(texts)])
        self._fitted = replace(self._learned, dv=numbered(vectors, self.wv))
        return range(first, len(vectors))

    def term_document_similarity(self, word: Token, document: int) -> float:
        """The cosine between rows of U sqrt(S) and V sqrt(S), whose product is `reconstruct`'s."""
        roots = np.sqrt(self.singular_values)
        rows = unit(np.array([self.wv[[word]][0], self.dv[[document]][0]] / roots, np.float32))
        return float(rows[0] @ rows[1])

    def reconstruct(
        self, words: Iterable[Token] | None = None, documents: Iterable[int] | None = None
    ) -> Floats:
        """U S V', with a row for each of these words and a column for each document; or for all."""
        rows = self.wv.vectors if words is None else self.wv[words]
        columns = self.dv.vectors if documents is None else self.dv[documents]
        if (
            size := rows.size * columns.size // len(self.singular_values) ** 2
        ) > _MAX_RECONSTRUCTED:
            raise SettingError(f"that would be {size:,} numbers; name some words or documents")
        return np.asarray(rows / self.singular_values @ columns.T, np.float32)

    @property
    def reconstruction_error(self) -> float:
        """The Frobenius norm of the weighted matrix that was fitted, less U S V'."""
        return float(self._learned.matrices["reconstruction_error"][0])
