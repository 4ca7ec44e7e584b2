"""Intervals for a statistic of several small samples, such as lists of words and runs."""

from collections.abc import Iterable

import numpy as np
from scipy import special

from fastvec._base.types import Array

Variance = tuple[Array, int]  # an estimate, and its degrees of freedom


def jackknife_variance(without_each: Array) -> Variance:
    """From the statistic with each of a sample's items left out in turn, along the first axis."""
    freedom = len(without_each) - 1
    return freedom * without_each.var(axis=0), freedom


def means_without_each(items: Array) -> Array:
    return np.asarray((items.sum(axis=0) - items) / (len(items) - 1))


def margin(variances: Iterable[Variance]) -> Array:
    """Half of a 95% interval, by Student's t with Satterthwaite's degrees of freedom. On lists of
    a few words, a bootstrap's percentiles would be too narrow. NaN if nothing varies."""
    if not (parts := list(variances)):
        return np.array(np.nan)
    total = np.sum([variance for variance, _ in parts], axis=0)
    spread = np.sum([variance**2 / freedom for variance, freedom in parts], axis=0)
    freedom = np.maximum(total**2 / (spread + 1e-300), 1)
    return np.asarray(special.stdtrit(freedom, 0.975) * np.sqrt(total))
