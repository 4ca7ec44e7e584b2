"""Dirichlet priors that make counts likeliest, by Minka's fixed point (2000):

    a_k <- a_k * sum_d [psi(n_dk + a_k) - psi(a_k)] / sum_d [psi(n_d + A) - psi(A)]

where A is the sum of the a_k. Zeros add nothing, and equal counts are taken together.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._base.types import Array, Doubles, Floats, Longs

_STEPS = 10
MIN_PRIOR, MAX_PRIOR = 1e-6, 1e6


def _gain(counts: Array, prior: Any) -> Doubles:
    from scipy.special import digamma

    return np.asarray(digamma(counts + prior) - digamma(prior))


def fit_prior(counts: NDArray[np.int32], totals: Longs, start: Floats) -> Doubles:
    """One for each column of `counts`, whose rows sum to `totals`."""
    rows, columns = np.nonzero(counts)
    keys, repeats = np.unique(columns << 32 | counts[rows, columns], return_counts=True)
    columns, values, prior = keys >> 32, keys & 0xFFFFFFFF, start.astype(np.float64)
    totals, total_repeats = np.unique(totals, return_counts=True)
    for _ in range(_STEPS):
        gains = np.bincount(columns, repeats * _gain(values, prior[columns]), len(prior))
        prior *= gains / (total_repeats @ _gain(totals, prior.sum()))
        prior = prior.clip(MIN_PRIOR, MAX_PRIOR)
    return prior


def fit_symmetric_prior(
    counts: NDArray[np.int32], totals: Longs, n_outcomes: int, prior: float
) -> float:
    """One for all `n_outcomes`. `totals` has the sum of the counts of each distribution."""
    values, repeats = np.unique(counts[counts > 0], return_counts=True)
    for _ in range(_STEPS):
        of_totals = n_outcomes * _gain(totals, n_outcomes * prior).sum()
        prior *= repeats @ _gain(values, prior) / of_totals
        prior = min(max(prior, MIN_PRIOR), MAX_PRIOR)
    return float(prior)
