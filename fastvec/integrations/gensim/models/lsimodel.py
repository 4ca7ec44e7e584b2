"""`gensim.models.lsimodel`."""

from functools import partial
from typing import Any

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole
from fastvec._base.types import Array, Doubles
from fastvec.counts.counting import SparseRows
from fastvec.integrations.gensim.models import _originals
from fastvec.integrations.gensim.models._bags import Bags, batches, blocks
from fastvec.integrations.gensim.models._originals import GensimLsi, warn_of_gensim
from fastvec.integrations.gensim.models._topic_files import SavedAsGensim
from fastvec.models.svd.decomposition import (
    SPARE_COLUMNS,
    exact_vectors,
    fix_signs,
    iterated_vectors,
    project,
)

__all__ = ["LsiModel"]
__getattr__ = partial(getattr, _originals.lsimodel)  # the rest, such as `Projection`, is gensim's

_MAX_EXACT_SIDE = 300  # past which iterating is quicker
# The iteration is shifted, so two more steps on a third of gensim's spare columns do better.
_MORE_ITERATIONS, _SHARE_OF_SPARE_COLUMNS = 2, 1 / 3


class LsiModel(SavedAsGensim, GensimLsi):  # type: ignore[misc]
    """gensim's `LsiModel`, whose SVD is fastvec's.

    It takes all of gensim's arguments, and has its methods. These bear on the SVD.

    Args:
        corpus: Bags of words with any weights, or a SciPy matrix with a column for each document.
        num_topics: The most topics to find. A matrix of lower rank gives fewer.
        id2word: The word of each id, such as a `Dictionary`.
        power_iters: More make the SVD of a large matrix more exact.
        extra_samples: So do more of these.
        random_seed: It gives the same topics every time.

    Raises:
        CorpusError: A document is no bag of words, or has an id that `id2word` lacks.

    Example:
        >>> from gensim.corpora import Dictionary
        >>> from fastvec.integrations.gensim.models import LsiModel
        >>> texts = [["cat", "dog", "cat"], ["oil", "gas", "oil", "oil"]] * 20
        >>> dictionary = Dictionary(texts)
        >>> bags = [dictionary.doc2bow(text) for text in texts]
        >>> model = LsiModel(bags, num_topics=2, id2word=dictionary)
        >>> model.print_topic(0, topn=2)
        '0.949*"oil" + 0.316*"gas"'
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
                decays = self.onepass or self.docs_processed == n_before
                self.projection.merge(self._projection_of(bags), decay if decays else 1.0)
            self.docs_processed += bags.shape[0]
        if self.docs_processed == n_before:
            GensimLsi.add_documents(self, [])  # which logs that there were none

    def _projection_of(self, bags: Bags) -> Any:
        bags.sum_duplicates()
        scale = abs(bags.data).max()  # which float32 may not hold
        bags.data /= scale
        values, vectors = self._singular_vectors(bags)
        fix_signs(vectors)
        # As in gensim, no topics are spent on the last millionth of the matrix.
        rank = 1 + np.count_nonzero(np.cumsum(values**2) < (1 - 1e-6) * np.sum(bags.data**2))
        projection = self.projection.empty_like()
        projection.u = vectors[:, :rank].astype(self.dtype)
        projection.s = (values[:rank] * scale).astype(self.dtype)
        return projection

    def _singular_vectors(self, bags: Bags) -> tuple[Doubles, Array]:
        """The singular values, and the terms' vectors."""
        rank, n_threads = self.num_topics, thread_count(None)
        extra = rank if self.extra_samples is None else self.extra_samples
        n_spare = max(SPARE_COLUMNS, int(extra * _SHARE_OF_SPARE_COLUMNS))
        if min(bags.shape) <= max(_MAX_EXACT_SIDE, 2 * (rank + n_spare)):
            return exact_vectors(bags, rank)
        is_wide = bags.shape[0] < bags.shape[1]  # the work grows with the columns
        tall = SparseRows.of((bags.T if is_wide else bags).astype(np.float32))
        iterations = max(self.power_iters, 0) + _MORE_ITERATIONS
        seed = np.random.RandomState(self.random_seed).randint(2**31)
        values, right = iterated_vectors(tall, rank, n_spare, iterations, seed, n_threads)
        if is_wide:
            return values, project(tall, np.divide(right, values, dtype=np.float32), n_threads)
        return values, right
