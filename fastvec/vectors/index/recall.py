"""How many of the true neighbours an index finds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._base.types import Floats
from fastvec.vectors.index import Candidates, Excluded, Index
from fastvec.vectors.index.exact import ExactIndex, inverse_lengths, unit

_SAMPLE = 1000  # queries, for a standard error of about 0.003
_ROUNDING = 1e-6  # between the kernels for one query and for many


@dataclass(eq=False, repr=False)
class Exam:
    """Some queries, and the scores of their exact answers."""

    among: Candidates
    queries: Floats
    excluded: Excluded
    scores: Floats

    @classmethod
    def of(cls, among: Candidates, queries: Floats, topn: int, excluded: Excluded) -> Self:
        return cls(among, queries, excluded, ExactIndex().search(among, queries, topn, excluded)[1])

    @classmethod
    def of_sample(cls, among: Candidates, topn: int, seed: int) -> Self:
        """The queries are random rows, each left out of its own answer."""
        n_rows = len(among.storage)
        rows = np.random.default_rng(seed).choice(n_rows, min(n_rows, _SAMPLE), replace=False)
        rows = rows[inverse_lengths(among.storage[rows]) > 0]
        return cls.of(among, unit(among.storage[rows]), topn, [{row} for row in rows.tolist()])

    def recall(self, index: Index) -> float:
        """A row that ties with the last true neighbour is as good as that."""
        found = index.search(self.among, self.queries, self.scores.shape[1], self.excluded)[1]
        is_due = self.scores > -np.inf
        least = self.scores.min(axis=1, initial=np.inf, where=is_due, keepdims=True)
        n_due = np.count_nonzero(is_due)
        return float(np.count_nonzero(found >= least - _ROUNDING) / n_due) if n_due else 1.0
