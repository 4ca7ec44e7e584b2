"""How much of the sum of several copies' changes to keep.

Along a direction of curvature c, steps at rate r take a row 1 - exp(-r c) of the way to its
optimum. If n copies each take 1/n of the steps x = r c, their changes add up to
n (1 - exp(-x / n)), where one machine would have gone 1 - exp(-x). The ratio is 1 for a rare word,
and 1/n for one that has settled.

The curvature of a row is the second moment of the rows that it meets, times the sigmoid's slope.
One direction, their mean, is a hundred times as stiff as most. So no one factor suits a whole row,
and a method that scales a row as a whole, such as Adasum, gives worse vectors.
"""

from typing import NamedTuple

import numpy as np

from fastvec._base.types import Floats
from fastvec._core import DIRECTIONS

SLOPE_A_NAT = 0.18  # the sigmoid's mean slope over the mean loss


class Stiffness(NamedTuple):
    directions: Floats  # the stiffest
    values: Floats  # theirs, and then the mean of all others


def stiffness_of(rows: Floats) -> Stiffness:
    is_wide = rows.shape[1] > len(rows)
    values, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    values, top = np.maximum(values[::-1], 0), vectors[:, ::-1][:, :DIRECTIONS].T
    if is_wide:
        top = top @ rows / np.sqrt(values[:DIRECTIONS, np.newaxis] + 1e-20)
    top = top * (values[:DIRECTIONS, np.newaxis] > 1e-5 * values[0])  # the rest are rounding
    rest = values[DIRECTIONS:].sum() / max(np.count_nonzero(rows.any(axis=0)) - DIRECTIONS, 1)
    means = np.append(values[:DIRECTIONS], rest) / len(rows)
    return Stiffness(np.ascontiguousarray(top, np.float32), means.astype(np.float32))
