"""`gensim.models.lsimodel`."""

from functools import partial
from typing import Any

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole
from fastvec._base.threads import blas_threads
from fastvec._base.types import Doubles
from fastvec.counts.counting import SparseRows
from fastvec.integrations.gensim.models import _originals
from fastvec.integrations.gensim.models._bags import Bags, batches, blocks
from fastvec.integrations.gensim.models._originals import GensimLsi, SavedAsGensim, warn_of_gensim
from fastvec.models.svd.decomposition import leading_span

__all__ = ["LsiModel"]
__getattr__ = partial(getattr, _originals.lsimodel)  # the rest, such as `Projection`, is gensim's

_MAX_EXACT_SIDE = 300  # past which iterating is quicker
# The iteration is shifted, so two more steps on a third of gensim's spare columns do better.
_MORE_ITERATIONS, _SHARE_OF_SPARE_COLUMNS = 2, 1 / 3
_FEWEST_SPARE_COLUMNS = 16


class LsiModel(SavedAsGensim, GensimLsi):  # type: ignore[misc]
    """gensim's `LsiModel`, with its arguments, whose SVD is fastvec's.

    Example:
        model = LsiModel(tfidf[bags], num_topics=200, id2word=dictionary)
        model[tfidf[dictionary.doc2bow(["blood", "flow"])]]
    """

    _original = GensimLsi

    def add_documents(
        self, corpus: Any, chunksize: int | None = None, decay: float | None = None
    ) -> None:
        """Factorise more documents, and merge them into the model.

        Args:
            corpus: Bags of words, or a SciPy matrix with a column for each document.
            chunksize: With a `decay`, how many documents are merged at a time.
            decay: What the model's weight is multiplied by at each merge.

        Raises:
            CorpusError: A document is no bag of words, or has an id that the model lacks.
        """
        if self.dispatcher:
            warn_of_gensim(self, "it is distributed")
            GensimLsi.add_documents(self, corpus, chunksize, decay)
            return
        Whole(1)("num_topics", self.num_topics)
        decay = self.decay if decay is None else decay
        if decay != 1 and self.onepass:
            parts = batches(corpus, self.num_terms, int(chunksize or self.chunksize))
        else:
            parts = (bags for bags, _ in blocks(corpus, self.num_terms, self.num_topics))
        n_before = self.docs_processed
        for bags in parts:
            if bags.data.any():
                update = self.projection.empty_like()
                update.u, update.s = (each.astype(self.dtype) for each in self._factors(bags))
                is_first = self.docs_processed == n_before
                self.projection.merge(update, decay if self.onepass or is_first else 1.0)
            self.docs_processed += bags.shape[0]
        if self.docs_processed == n_before:
            GensimLsi.add_documents(self, [])  # which logs that there were none

    def _factors(self, bags: Bags) -> tuple[Doubles, Doubles]:
        """The terms' singular vectors, and the singular values."""
        bags.sum_duplicates()
        scale, is_wide = abs(bags.data).max(), bags.shape[0] < bags.shape[1]
        tall = (bags.T if is_wide else bags) / scale  # the work grows with the columns
        extra = self.num_topics if self.extra_samples is None else self.extra_samples
        width = self.num_topics + max(_FEWEST_SPARE_COLUMNS, int(extra * _SHARE_OF_SPARE_COLUMNS))
        if tall.shape[1] <= max(_MAX_EXACT_SIDE, 2 * width):
            values, right = _strongest((tall.T @ tall).toarray(), self.num_topics)
            vectors = tall @ (right / values) if is_wide else right
        else:
            iterations = max(self.power_iters, 0) + _MORE_ITERATIONS
            seed = np.random.RandomState(self.random_seed).randint(2**31)
            singles = SparseRows.of(tall.astype(np.float32))
            with blas_threads(1):
                span = leading_span(singles, width, iterations, seed, thread_count(None))
            # The best vectors in that span, in doubles. Values err by the square of its error.
            basis = span.astype(np.float64)
            image, (squares, axes) = tall @ basis, np.linalg.eigh(basis.T @ basis)
            is_spanned = squares > 1e-3  # a matrix of low rank leaves columns that depend on others
            unit = axes[:, is_spanned] / np.sqrt(squares[is_spanned])
            values, turn = _strongest(unit.T @ (image.T @ image) @ unit, self.num_topics)
            turn = unit @ turn
            vectors = image @ (turn / values) if is_wide else basis @ turn
        vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
        # As in gensim, no topics are spent on the last millionth of the matrix.
        rank = 1 + np.count_nonzero(np.cumsum(values**2) < (1 - 1e-6) * np.sum(tall.data**2))
        return vectors[:, :rank], values[:rank] * scale


def _strongest(gram: Doubles, rank: int) -> tuple[Doubles, Doubles]:
    """The singular values that are not mere rounding, and the vectors, from a Gram matrix."""
    squares, vectors = np.linalg.eigh(gram)
    squares, vectors = squares[::-1][:rank], vectors[:, ::-1]
    rank = int(np.count_nonzero(squares > squares[0] * 1e-12))
    return np.sqrt(squares[:rank]), vectors[:, :rank]
