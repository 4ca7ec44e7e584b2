"""Weightings of counts. Each is fitted to one matrix, and can then be applied to new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._base.settings import Real
from fastvec._base.types import Doubles, Floats, Longs
from fastvec.counts.counting import SparseRows

WEIGHTINGS = ("count", "log", "tfidf", "log-entropy", "pmi", "ppmi")
SHIFT = Real(1)
CONTEXT_EXPONENT = Real(0, 1)


@dataclass(frozen=True)
class Weighting:
    """A row is an item, such as a document; a column is a feature of it, such as a term.

    With n for a count, and g for the weight of its column:

        count        n                   log          log(1 + n)
        tfidf        (1 + log n) g       g = 1 + log((1 + rows) / (1 + rows that have the column))
        log-entropy  log(1 + n) g        g = 1 + sum of p log p / log(rows), with p = n / column sum
        pmi          log(n / row sum) + g        g = -log(P(column) * shift)
        ppmi         the same, where that is positive
    """

    name: str
    column_weights: Floats

    @classmethod
    def fit(
        cls, name: str, counts: SparseRows, *, shift: float = 1, context_exponent: float = 1
    ) -> Self:
        weights = np.ones(counts.n_columns)
        if name == "tfidf":
            weights += np.log((1 + counts.n_rows) / (1 + column_sums(counts, np.ones_like)))
        elif name == "log-entropy" and counts.n_rows > 1:
            sums = _or_one(column_sums(counts))
            entropy = np.log(sums) - column_sums(counts, lambda n: n * np.log(n)) / sums
            weights -= entropy / np.log(counts.n_rows)
            weights[weights < 1e-12] = 0  # rounding, for a term that is spread evenly
        elif name in ("pmi", "ppmi"):
            sums = column_sums(counts)
            smoothed = np.where(sums > 0, sums**context_exponent, 0)
            weights = np.log(_or_one(smoothed.sum()) / (_or_one(smoothed) * shift))
        return cls(name, weights.astype(np.float32))

    def apply(self, counts: SparseRows, *, normalize: bool = False) -> SparseRows:
        """`normalize` scales each row to length one. Entries that become zero are dropped."""
        values = np.empty_like(counts.values)
        for _, entries, lengths in counts.blocks():
            n = counts.values[entries].astype(np.float64)
            weighted = self._weigh(n, self.column_weights[counts.columns[entries]], lengths)
            if normalize:
                weighted /= np.sqrt(_or_one(_row_sums(weighted**2, lengths)))
            values[entries] = weighted
        if values.all():
            return SparseRows(counts.starts, counts.columns, values, counts.n_columns)
        kept = np.flatnonzero(values)
        starts = np.searchsorted(kept, counts.starts)
        return SparseRows(starts, counts.columns[kept], values[kept], counts.n_columns)

    def _weigh(self, n: Doubles, g: Floats, lengths: Longs) -> Doubles:
        if self.name == "count":
            return n
        if self.name in ("log", "log-entropy"):
            return np.log1p(n) * g
        if self.name == "tfidf":
            return np.where(n < 1, n, 1 + np.log(n)) * g  # weighting by distance gives fractions
        pmi: Doubles = np.log(n / _row_sums(n, lengths)) + g
        return np.where(pmi > 1e-6, pmi, 0) if self.name == "ppmi" else pmi  # g was rounded


def column_sums(counts: SparseRows, function: Callable[[Doubles], Doubles] = np.asarray) -> Doubles:
    sums = np.zeros(counts.n_columns)
    for _, entries, _ in counts.blocks():
        np.add.at(sums, counts.columns[entries], function(counts.values[entries].astype(float)))
    return sums


def _row_sums(values: Doubles, lengths: Longs) -> Doubles:
    """For each entry, the sum of its row."""
    lengths = lengths[lengths > 0]
    return np.add.reduceat(values, lengths.cumsum() - lengths).repeat(lengths)


def _or_one(values: Doubles) -> Doubles:
    return np.where(values > 0, values, 1)
