"""From many dimensions to two."""

import numpy as np

from fastvec._base.types import Doubles, Floats
from fastvec.vectors.index.exact import unit


def to_plane(vectors: Floats) -> Doubles:
    """The first two principal components of the vectors' directions."""
    points = np.nan_to_num(unit(vectors)).astype(np.float64)
    points -= points.mean(axis=0)
    axes = np.linalg.svd(points, full_matrices=False)[2][:2]
    axes *= np.sign(axes[range(len(axes)), np.abs(axes).argmax(axis=1)])[:, np.newaxis]
    return np.pad(points @ axes.T, ((0, 0), (0, 2 - len(axes))))


def along_offset(firsts: Floats, seconds: Floats) -> tuple[Doubles, Doubles]:
    """Across: the pairs' mean offset. Up: the direction, at right angles, that most parts them."""
    starts, ends = (np.nan_to_num(unit(each)).astype(np.float64) for each in (firsts, seconds))
    across = (ends - starts).mean(axis=0)
    across /= np.linalg.norm(across) or 1
    middles = (starts + ends) / 2
    middles -= middles.mean(axis=0)
    up = np.linalg.svd(middles - np.outer(middles @ across, across), full_matrices=False)[2][0]
    axes = np.stack([across, up], axis=1)
    return starts @ axes, ends @ axes
