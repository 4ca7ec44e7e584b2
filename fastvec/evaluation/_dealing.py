"""A permutation test of whether groups of vectors have the same mean.

Each word's documents are dealt by themselves. A deal of the whole corpus would even out the word's
frequency, so its controls would be less noisy than the real periods, and a change of frequency
would pass for one of meaning.
"""

from collections.abc import Sequence

import numpy as np

from fastvec._base.threads import slices, stop_if_abandoned
from fastvec._base.types import Doubles, Floats, Longs

_FLOATS_A_STEP = 1 << 20
_LEAST_NOISE = 0.02  # of a group's mean square; the unbiased estimate can fall below zero
_TINY = 1e-12
_TIE = 1 - 1e-3  # the same deal, summed in another order, must count as no smaller


class Groups:
    """For each of several words, bundles of contexts that fall into groups of the given sizes."""

    def __init__(self, sums: Floats, sizes: Sequence[int]) -> None:
        sizes = [size for size in sizes if size]
        self._n_groups, self._labels = len(sizes), np.repeat(np.arange(len(sizes)), sizes)
        vectors, totals = sums[..., :-1], sums[..., -1:]
        centre = means_of(sums.sum(axis=1, keepdims=True))
        # The uses in one document are alike, so it weighs only the root of their number.
        weights = np.sqrt(totals)
        weighted = (vectors - totals * centre) / (weights + _TINY)
        squares = np.einsum("wnk,wnk->wn", weighted, weighted)[..., np.newaxis]
        self._terms = np.concatenate([weighted, weights, totals, squares], axis=2)

    def real(self) -> Floats:
        """Each word's ratio, for the groups as they are."""
        return self._ratios(self._labels[np.newaxis])[:, 0]

    def dealt(self, n_deals: int, random: np.random.Generator) -> Floats:
        """Each word's ratio in each random deal of its bundles into groups of the same sizes."""
        n_words, n_bundles, width = self._terms.shape
        step = _FLOATS_A_STEP // (self._n_groups * max(n_words * width, n_bundles)) + 1
        ratios = np.empty((n_words, n_deals), np.float32)
        for some in slices(n_deals, step):
            stop_if_abandoned()
            labels = np.tile(self._labels, (some.stop - some.start, 1))
            ratios[:, some] = self._ratios(random.permuted(labels, axis=1, out=labels))
        return ratios

    def _ratios(self, labels: Longs) -> Floats:
        """Welch's: the spread of the groups' means over their noise, which is about 1 by chance.

        Each group's noise is its own, so the ratio stays fair when a word is used more often in
        one period, whose documents then give surer means.
        """
        members = labels[:, np.newaxis] == np.arange(self._n_groups)[:, np.newaxis]
        sums = members.reshape(-1, labels.shape[1]).astype(np.float32) @ self._terms
        sums = sums.reshape(len(sums), len(labels), self._n_groups, -1)
        vectors = sums[..., :-3]
        weight, squared_weights, squares = np.moveaxis(sums[..., -3:], -1, 0).astype(np.float64)
        lengths, whole = np.einsum("wdgk,wdgk->wdg", vectors, vectors), weight**2 + _TINY
        # Products of different bundles hold no noise (Chen and Qin 2010).
        signal = (lengths - squares) / np.maximum(whole - squared_weights, 1e-6 * whole)
        noise = np.maximum(lengths / whole - signal, _LEAST_NOISE * squares / whole)
        has_two = whole - squared_weights > 1e-5 * whole + _TINY
        trust = has_two / (noise + _TINY)
        scales = (trust / (weight + _TINY)).astype(np.float32)
        pooled = np.einsum("wdg,wdgk->wdk", scales, vectors)
        common = np.einsum("wdk,wdk->wd", pooled, pooled) / (trust.sum(axis=2) + _TINY)
        spread = (trust * lengths / whole).sum(axis=2) - common
        return np.asarray(spread.clip(0) / max(self._n_groups - 1, 1), np.float32)


def means_of(sums: Floats) -> Floats:
    """The last number of a sum is its weight."""
    return np.asarray(sums[..., :-1] / np.maximum(sums[..., -1:], _TINY), np.float32)


def count_as_large(controls: Floats, real: Floats) -> Longs:
    return np.asarray(np.count_nonzero(controls >= _TIE * real[:, np.newaxis] - 1e-4, axis=1))


def q_values(p_values: Doubles) -> Doubles:
    """The lowest false discovery rate at which each is kept (Benjamini and Hochberg 1995)."""
    falling, result = np.argsort(-p_values), np.empty_like(p_values)
    ranks = np.arange(len(p_values), 0, -1)
    result[falling] = np.minimum.accumulate(p_values[falling] * len(p_values) / ranks)
    return result
