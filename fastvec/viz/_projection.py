"""From many dimensions to two."""

import numpy as np

from fastvec._base.extras import require
from fastvec._base.types import Doubles, Floats
from fastvec.errors import SettingError
from fastvec.vectors.index.exact import unit

METHODS = "pca", "tsne", "umap"

_FEWEST_NEIGHBOURED = 5


def project(vectors: Floats, method: str, seed: int) -> Doubles:
    """Places for the vectors' directions. t-SNE and UMAP keep neighbours, but not distances."""
    if method == "pca":
        return to_plane(vectors)
    # Equal vectors get one place. Both methods would scatter them, or fail if all are equal.
    directions, places = np.unique(np.nan_to_num(unit(vectors)), axis=0, return_inverse=True)
    if (n := len(directions)) < _FEWEST_NEIGHBOURED:
        raise SettingError(
            f"{method} needs {_FEWEST_NEIGHBOURED} or more different vectors, not {n}; use pca"
        )
    if method == "tsne":
        perplexity = min(30, (n - 1) / 3)
        mapper = require("sklearn.manifold").TSNE(perplexity=perplexity, random_state=seed)
    else:
        n_neighbours = int(np.clip(n // 3, 3, 15))
        # The layout is named, since its default is to change, and a seed's picture would with it.
        repeatable = {"random_state": seed, "n_jobs": 1, "compatibility_layout": True}
        mapper = require("umap").UMAP(n_neighbours, min_dist=0.3, **repeatable)
    return np.asarray(mapper.fit_transform(directions), np.float64)[places.ravel()]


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
