"""Spherical k-means: classes of rows that point the same way."""

import math
from typing import Self

import numpy as np

from fastvec._base.frames import Columns, TabularDict
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs, Token
from fastvec.vectors.index.exact import best_rows, unit

_MAX_STEPS = 100
_SETTLED = 1e-3  # the share of rows that may still be changing class
_SEEDING_ROWS_A_CLASS = 100
_MOST_TRIES = 10
_ROWS_A_BLOCK = 1 << 16
_PRODUCTS_A_STEP = 1 << 26  # a job that is smaller is tried several times


class Clusters(TabularDict[Token, int]):
    """Each key's class. `to_frame` also gives each key's cosine with its class's centroid."""

    centroids: Floats  # a row for each class: the mean of its unit vectors, scaled to length one
    _cosines: tuple[list[Token], Floats]

    @classmethod
    def of(cls, keys: list[Token], vectors: Floats, labels: Longs) -> Self:
        clusters, points = cls(zip(keys, labels.tolist(), strict=True)), _directions(vectors)
        clusters.centroids = centroids = unit(_sums(points, labels, labels.max() + 1))
        blocks = slices(len(points), _ROWS_A_BLOCK)
        cosines = [np.einsum("ij,ij->i", points[some], centroids[labels[some]]) for some in blocks]
        clusters._cosines = list(keys), np.concatenate(cosines)
        return clusters

    def _columns(self) -> Columns:
        keys, cosines = self._cosines
        by_key = dict(zip(keys, cosines.tolist(), strict=True))  # since keys may have been removed
        columns = list(self), list(self.values()), list(map(by_key.get, self))
        return dict(zip(("key", "cluster", "cosine"), columns, strict=True))


def k_means(vectors: Floats, n_classes: int, seed: int) -> Longs:
    """A class for each row, numbered in order of first appearance."""
    points, random = _directions(vectors), np.random.default_rng(seed)
    n_tries = min(_MOST_TRIES, math.ceil(_PRODUCTS_A_STEP / (points.size * n_classes)))
    tries = (_refine(points, _spread_centres(points, n_classes, random)) for _ in range(n_tries))
    _, labels = max(tries, key=lambda each: each[0])
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def _directions(vectors: Floats) -> Floats:
    return np.nan_to_num(unit(vectors), copy=False)


def _sums(points: Floats, labels: Longs, n_classes: int) -> Floats:
    from scipy.sparse import csc_array

    members = np.ones(len(points), np.float32), labels, np.arange(len(points) + 1)
    sums: Floats = csc_array(members, (n_classes, len(points))) @ points
    return sums


def _spread_centres(points: Floats, n_classes: int, random: np.random.Generator) -> Floats:
    """k-means++ on a sample: a point is drawn by its squared distance from the centres so far."""
    size = min(len(points), max(2000, _SEEDING_ROWS_A_CLASS * min(n_classes, 100), 2 * n_classes))
    sample = points[random.choice(len(points), size, replace=False)]
    gaps, chosen = np.where(sample.any(axis=1), 2.0, 0), []
    for _ in range(n_classes):
        odds = gaps.clip(1e-12)
        chosen.append(random.choice(size, p=odds / odds.sum()))
        gaps = np.minimum(gaps, 1 - sample @ sample[chosen[-1]])
    return sample[chosen]


def _refine(points: Floats, centres: Floats) -> tuple[float, Longs]:
    """Lloyd's steps. Returns the sum of the points' cosines with their centres, and the classes."""
    labels, cosines = np.full(len(points), -1), np.empty(len(points), np.float32)
    for _ in range(_MAX_STEPS):
        before = labels.copy()
        for some in slices(len(points), _ROWS_A_BLOCK):
            rows, scores = best_rows(centres, points[some, np.newaxis], 1)
            labels[some], cosines[some] = rows[:, 0], scores[:, 0]
        if np.mean(labels != before) <= _SETTLED:
            break
        centres = _sums(points, labels, len(centres))
        if (is_empty := ~centres.any(axis=1)).any():  # it starts again from the worst fit
            misfits = np.argsort(np.where(points.any(axis=1), cosines, 2), kind="stable")
            centres[is_empty] = points[misfits[: is_empty.sum()]]
    return float(cosines.sum(dtype=float)), labels
