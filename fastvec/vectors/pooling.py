"""A text's vector as a weighted mean of its words'."""

import numpy as np

from fastvec._base.types import Doubles, Floats, Longs
from fastvec.counts.counting import SparseRows

WEIGHTINGS = ("flat", "frequency")

_HALVING_FREQUENCY = 1e-3


def frequency_weights(rows: Longs, counts: Longs | None, n_keys: int) -> Doubles:
    """a / (a + frequency), from Arora, Liang and Ma 2017. Row -1 is a word that was never seen.

    Without counts, the rows are taken to be in falling order of frequency, by Zipf's law.
    """
    if counts is None or not counts.any():
        frequencies = 1 / (np.maximum(rows, 0) + 1) / (np.log(n_keys) + np.euler_gamma)
    else:
        frequencies = counts[rows] / counts.sum()
    return np.where(rows < 0, 1, _HALVING_FREQUENCY / (_HALVING_FREQUENCY + frequencies))


def weighted_mean(vectors: Floats, weights: Doubles) -> Floats:
    """Of one text, as a matrix of one row."""
    mean: Floats = (weights / (weights.sum() or 1)).astype(np.float32).dot(vectors)
    return mean[np.newaxis]


def weighted_means(counts: SparseRows, vectors: Floats, weights: Doubles) -> Floats:
    """A row of zeros for a text with no words."""
    matrix, singles = counts.view(), weights.astype(np.float32)
    sums: Floats = matrix @ (vectors * singles[:, np.newaxis])
    totals = matrix @ singles
    sums /= np.where(totals > 0, totals, 1)[:, np.newaxis]
    return sums
