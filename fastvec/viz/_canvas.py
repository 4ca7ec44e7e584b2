"""Figures, labels that keep out of each other's way, and image files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.types import Doubles, PathName
from fastvec.errors import FormatError, SettingError
from fastvec.formats.drafts import replacing
from fastvec.formats.streams import path_name
from fastvec.text.tokenizers import printable

BLUE, ORANGE, GREY = "#1f5fa8", "#b8500f", "#8a8f98"
MAX_LABELS = 300

_LONGEST_LABEL = 32
_GAP = 4  # points between a dot and its label
# Where a label may go, as multiples of half its size: first beside its dot, and then ever farther.
_WAYS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_RINGS = (1, 2, 3, 4, 5, 7, 9, 12)
_PLACES = np.array([(x * min(ring, 1 + ring / 5), y * ring) for ring in _RINGS for x, y in _WAYS])
_RING_OF = np.arange(len(_PLACES)) // len(_WAYS)
_DETOUR = 2  # rings farther that a label may go, so that its line crosses fewer others


@contextmanager
def canvas(path: PathName | None, ax: Any, size: tuple[float, float] = (9, 6.5)) -> Iterator[Any]:
    """Yield axes to draw on, and then save their figure."""
    name = None if path is None else path_name(path)
    chosen = image_format(name) if name else None
    if ax is None:
        ax = new_figure(size).subplots()
    ax.spines[["top", "right"]].set_visible(False)
    yield ax
    if name:
        # TrueType, since journals refuse the default Type 3 fonts and editors cannot change them.
        with replacing(name) as draft, require("matplotlib").rc_context({"pdf.fonttype": 42}):
            ax.figure.savefig(draft, format=chosen)


def new_figure(size: tuple[float, float]) -> Any:
    require("matplotlib.figure")
    from fastvec.viz._figure import Figure

    return Figure(size)


def image_format(name: str) -> str:
    if (suffix := os.path.splitext(name)[1].lower()) not in (".pdf", ".png", ".svg"):
        raise FormatError(f"cannot write a plot to {name}; end the name in .pdf, .png or .svg")
    return suffix[1:]


def listed(items: Any) -> list[Any]:
    """A string is split at white space, and one key stands for a list of one."""
    split = items.split() if isinstance(items, str) else items
    return list(split) if isinstance(split, Iterable) else [split]


def few(items: Any, name: str, most: int = MAX_LABELS) -> list[Any]:
    if not 0 < len(found := listed(items)) <= most:
        raise SettingError(f"a plot can label 1 to {most} {name}, not {len(found):,}")
    return found


def caption(key: object) -> str:
    text = printable(key)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def scatter(ax: Any, points: Doubles, keys: Sequence[object], colours: Sequence[str]) -> None:
    """Draw labelled dots. Titles must be there already, as for `write_labels`."""
    ax.scatter(*points.T, s=14, c=colours, zorder=3)
    ax.margins(0.1)
    write_labels(ax, points, keys, colours)


def write_labels(
    ax: Any, points: Doubles, keys: Sequence[object], colours: Sequence[str], **looks: Any
) -> None:
    """Each label takes the first place where it covers no other, and none of these points.

    Titles and legends must be there already, since the layout must not change afterwards.
    """
    ax.figure.draw_without_rendering()
    pixels, scale = ax.transData.transform(points), ax.figure.dpi / 72
    centres, halves = pixels, np.full_like(pixels, 2.5 * scale)  # of all that is taken
    style = {"fontsize": 10 if len(points) <= 60 else 8, "parse_math": False, "in_layout": False}
    style |= looks
    for point, pixel, key, colour in zip(points, pixels, keys, colours, strict=True):
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "shrinkA": 0, "shrinkB": 2}
        label = ax.text(0, 0, caption(key), **style)
        half = label.get_window_extent().size / 2 + scale / 2
        label.remove()

        outwards = 1 if pixel[0] > pixels[:, 0].mean() else -1, 1
        options = pixel + _PLACES * outwards * (half + _GAP * scale)
        shared = half + halves - np.abs(options[:, np.newaxis] - centres)
        outside = np.maximum(ax.bbox.min - (options - half), options + half - ax.bbox.max)
        covered = shared.clip(0).prod(axis=2).sum(axis=1) + outside.clip(0).sum(axis=1) * half.sum()
        is_best = covered == covered.min()
        is_best &= _RING_OF[is_best.argmax()] + _DETOUR >= _RING_OF
        crossed = _crossings(pixel, options, centres[len(points) :], halves[len(points) :])
        place = int(np.where(is_best, crossed, np.inf).argmin())
        centres, halves = np.vstack([centres, options[place]]), np.vstack([halves, half])
        offset, arrow = (options[place] - pixel) / scale, line if place >= len(_WAYS) else None
        placing = {"textcoords": "offset points", "ha": "center", "va": "center"}
        ax.annotate(caption(key), point, offset, arrowprops=arrow, color=colour, **placing, **style)


def _crossings(start: Doubles, ends: Doubles, centres: Doubles, halves: Doubles) -> Any:
    """How many of the boxes the line to each end passes through."""
    steps = ends - start
    steps = np.where(steps == 0, 1e-9, steps)[:, np.newaxis]
    middles, reaches = (centres - start) / steps, halves / np.abs(steps)  # as shares of a line
    enters, leaves = (middles - reaches).max(axis=2), (middles + reaches).min(axis=2)
    return (enters.clip(0) < leaves.clip(max=1)).sum(axis=1)
