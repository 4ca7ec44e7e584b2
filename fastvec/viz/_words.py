"""The map of words."""

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import inner
from fastvec._base.settings import OneOf, Whole
from fastvec._base.types import Doubles, PathName, Token
from fastvec.errors import SettingError, warn
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.viz._canvas import BLUE, MAX_LABELS, canvas, few, listed, write_labels
from fastvec.viz._groups import Groups, Look, group_of_each, looks_of
from fastvec.viz._projection import METHODS, project

MAX_DOTS = 100_000
DEFAULT_WORDS = 100
_DEFAULT_GROUPED = 10_000
_ROOMY = 120  # labels, past which the figure grows
_CELLS = 9  # along each side of the grid that spreads labels over a cloud
_INK = "#1c2230"
_PLATE = {"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.8, "linewidth": 0}


def plot_words(
    wv: KeyedVectors,
    words: Iterable[Token] | None = None,
    path: PathName | None = None,
    *,
    groups: Groups | None = None,
    labels: Iterable[Token] | bool | None = None,
    method: str = "pca",
    seed: int = 1,
    ax: Any = None,
) -> Any:
    """Draw a map on which similar words lie near each other.

    Args:
        wv: The word vectors, or a model's `dv` for a map of its documents.
        words: Up to 100,000 keys, each drawn as a dot. The default is the first hundred or, with
            `groups`, the first 10,000 that have a group.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        groups: What to colour by. Give a dict of groups to lists of words, a dict or Series of
            words to groups (as `KeyedVectors.cluster` returns), or a list with each word's group.
        labels: Up to 300 words to name, which are drawn even if they are not among `words`. `True`
            names all, and `False` none. By default all are named if there are at most 300, and
            otherwise the first word in each part of the map.
        method: How the vectors are flattened to two dimensions: `"pca"`, `"tsne"` or `"umap"`.
        seed: The seed of t-SNE and UMAP. One seed always gives one picture on the same machine.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        UnknownKeyError: If one of `words` or `labels` has no vector.
        SettingError: If there are too many dots or labels, or a word is in two groups.
        MissingExtraError: If t-SNE lacks the `sklearn` extra, or UMAP the `umap` extra.
    """
    wv, method = checked_vectors("wv", wv), OneOf(METHODS)("method", method)
    seed = Whole(0, 2**32 - 1)("seed", seed)
    keys, group_of = _chosen(wv, None if words is None else listed(words), groups)
    named = _named(keys, labels)
    keys = list(dict.fromkeys(keys + (named or [])))
    if not 0 < len(keys) <= MAX_DOTS:
        raise SettingError(f"a plot can show 1 to {MAX_DOTS:,} words, not {len(keys):,}")
    vectors, row_of = wv[keys], {key: row for row, key in enumerate(keys)}
    growth = max(len(named or ()) / _ROOMY, 1) ** 0.5
    with canvas(path, ax, (9 * growth + 1.5 * bool(group_of), 6.5 * growth)) as ax:
        points = project(vectors, method, seed)
        rows = _spread(points, keys) if named is None else [row_of[key] for key in named]
        looks = looks_of(keys, group_of) if group_of else [Look("", [*row_of.values()], BLUE, BLUE)]
        _name_axes(ax, method, len(keys))
        _draw_dots(ax, points, looks, rows)
        if group_of:
            _draw_legend(ax, looks)
        inks = {row: look.ink for look in looks for row in look.rows}
        is_cloud = len(rows) < len(keys)
        colours = [_INK if is_cloud and not group_of else inks[row] for row in rows]
        style = {"bbox": _PLATE, "zorder": 4} if is_cloud else {}
        write_labels(ax, points[rows], [keys[row] for row in rows], colours, **style)
    return ax.figure


def _chosen(
    wv: KeyedVectors, words: list[Token] | None, groups: Groups | None
) -> tuple[list[Token], dict[Token, Hashable]]:
    """The words to draw, and each word's group."""
    if groups is None:
        return wv.index_to_key[:DEFAULT_WORDS] if words is None else words, {}
    group_of = group_of_each(groups, wv.index_to_key if words is None else words)
    is_drawn = wv.__contains__ if words is None else set(words).__contains__
    if not any(map(is_drawn, group_of)):
        raise SettingError(
            f"no word of the plot is in groups, whose words start {list(islice(group_of, 3))}; "
            "give each group a list of words, or each word a group"
        )
    if words is not None:
        return words, group_of
    if unknown := [word for word in group_of if word not in wv]:
        fault = f"of groups, such as {unknown[0]!r}, have no vector to draw"
        warn(f"{len(unknown):,} word(s) {fault}{inner(wv).hint(unknown[0])}")
    if len(keys := list(filter(is_drawn, group_of))) > _DEFAULT_GROUPED:
        warn(
            f"only the first {_DEFAULT_GROUPED:,} of the {len(keys):,} words in groups are drawn; "
            "choose others with words= (--first)"
        )
        keys = list(islice(filter(group_of.__contains__, wv), _DEFAULT_GROUPED))
    return keys, group_of


def _named(keys: list[Token], labels: Iterable[Token] | bool | None) -> list[Token] | None:
    """The words to label, or None if that depends on where they fall."""
    if labels is None and len(keys) > MAX_LABELS:
        return None
    wanted = keys if labels is None or labels is True else [] if labels is False else listed(labels)
    return few(dict.fromkeys(wanted), "words") if wanted else []


def _spread(points: Doubles, keys: list[Token]) -> list[int]:
    """The first word, and so the commonest, near the middle of each cell of a grid."""
    places = (_CELLS - 0.5) * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9) + 0.25
    is_central = (np.abs(places % 1 - 0.5) < 0.3).all(axis=1)
    rows = np.flatnonzero(is_central & [isinstance(key, str) for key in keys])  # numbers say little
    cells = places[rows].astype(int) @ [_CELLS, 1]
    return sorted(rows[np.unique(cells, return_index=True)[1]].tolist())


def _name_axes(ax: Any, method: str, n_dots: int) -> None:
    ax.set(xticks=[], yticks=[])
    if method == "pca":
        ax.set(xlabel="first component", ylabel="second component")
    else:
        ax.spines[:].set_visible(False)
        name = "t-SNE" if method == "tsne" else "UMAP"
        ax.set_xlabel(f"{name} of {n_dots:,} vectors; long distances mean little", color="#5d6675")


def _draw_dots(ax: Any, points: Doubles, looks: list[Look], named: list[int]) -> None:
    """Unnamed dots shrink and fade as they grow many. Large groups go under small ones."""
    size = float(np.clip(600 / len(points) ** 0.5, 1.5, 18))
    alpha = 0.85 if len(points) <= MAX_LABELS else 0.7 if len(looks) > 1 else 0.3
    for look in sorted(looks, key=lambda look: (look is not looks[-1], -len(look.rows))):
        style = {"c": look.colour, "marker": look.marker}
        if len(plain := np.setdiff1d(look.rows, named)):
            ax.scatter(*points[plain].T, s=size, alpha=alpha, linewidths=0, **style)
        if len(marked := np.intersect1d(look.rows, named)):
            edge = look.colour if len(named) == len(points) else _INK
            ax.scatter(*points[marked].T, s=18, edgecolors=edge, linewidths=0.7, zorder=3, **style)
    ax.margins(0.1 if len(named) == len(points) else 0.04)


def _draw_legend(ax: Any, looks: list[Look]) -> None:
    line = require("matplotlib.lines").Line2D
    marks = [line([], [], color=look.colour, marker=look.marker, linestyle="") for look in looks]
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "handletextpad": 0.2}
    size = 10 if len(looks) <= 20 else 8
    legend = ax.legend(marks, [" "] * len(looks), frameon=False, fontsize=size, **place)
    for text, look in zip(legend.get_texts(), looks, strict=True):
        text.set(text=look.name, parse_math=False)  # `legend` would drop a name that starts with _
