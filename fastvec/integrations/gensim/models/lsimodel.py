"""`gensim.models.lsimodel`."""

from typing import Any

import numpy as np
import scipy.linalg

from fastvec._base.threads import blas_threads
from fastvec._base.types import Doubles
from fastvec.counts.counting import SparseRows
from fastvec.integrations.gensim.models import _originals
from fastvec.integrations.gensim.models._bags import Bags, batches, blocks
from fastvec.integrations.gensim.models._originals import GensimLsi, SavedAsGensim, warn_of_gensim
from fastvec.models.svd.decomposition import right_singular_pairs

__all__ = ["LsiModel"]
Projection, stochastic_svd = _originals.lsimodel.Projection, _originals.lsimodel.stochastic_svd

_MAX_EXACT_SIDE = 300  # past which iterating is quicker
_MORE_ITERATIONS = 4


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
        scale, is_wide = abs(bags.data).max(), bags.shape[0] < bags.shape[1]
        tall = (bags.T if is_wide else bags) / scale  # the work grows with the columns
        settings = {
            "iterations": max(self.power_iters, 0) + _MORE_ITERATIONS,
            "seed": np.random.RandomState(self.random_seed).randint(2**31),
            "workers": None,
        }
        singles = SparseRows.of(tall.astype(np.float32))
        _, rough = right_singular_pairs(singles, self.num_topics, settings, _MAX_EXACT_SIDE)
        # The best vectors in that span, in doubles. The values' error is the square of the span's.
        basis = rough.astype(np.float64)
        image = tall @ basis
        with blas_threads(1):
            squares, rotation = scipy.linalg.eigh(image.T @ image, basis.T @ basis)
            values, rotation = np.sqrt(squares[::-1]), rotation[:, ::-1]
            vectors = image @ (rotation / values) if is_wide else basis @ rotation
        vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
        return vectors, values * scale
