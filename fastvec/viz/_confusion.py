"""The plot of which labels a classifier takes for which."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.types import Longs, PathName
from fastvec.errors import SettingError
from fastvec.viz._canvas import BLUE, GREY, canvas, caption

MAX_LABELS = 100
_ALL_UP_TO = 60
_MOST_CONFUSED = 30
_INCHES_A_LETTER = 0.07


def plot_confusion(
    result: Any,
    labels: Iterable[str | int] | None = None,
    path: PathName | None = None,
    *,
    ax: Any = None,
) -> Any:
    """Draw a classifier's confusion matrix, which shows what each true label was taken for.

    Each cell has a count, and is shaded by its share of the row.

    Args:
        result: What `evaluation.labelling` returned.
        labels: Up to 100 labels to show. The default is all of them or, if there are over 60, the
            30 that are most often confused.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        SettingError: If there are too many labels, or one is not in the result.
    """
    if not hasattr(result, "confusions"):
        found = type(result).__name__
        raise SettingError(f"result must be what evaluation.labelling returns, not {found}")
    shown = _chosen(result, labels)
    counts, extras = _counts(result.confusions, shown)
    shares, names = (
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        list(map(caption, shown)),
    )
    font = 10 if len(shown) <= 15 else 8
    cell = max(3 / len(shown), (len(str(counts.max())) + 1.5) * (font - 2) / 115, 0.2)
    margin = _INCHES_A_LETTER * max(map(len, names + extras))
    size = cell * counts.shape[1] + margin + 2, cell * len(shown) + margin + 1
    with canvas(path, ax, size) as ax:
        shades = require("matplotlib.colors").LinearSegmentedColormap.from_list("", ["white", BLUE])
        image = ax.imshow(shares, shades, vmin=0, vmax=1, aspect="auto", interpolation="none")
        style = {"parse_math": False, "fontsize": font}
        turn = 90 if max(map(len, names + extras)) * _INCHES_A_LETTER * 1.3 > cell else 0
        ax.set_xticks(range(counts.shape[1]), names + extras, rotation=turn, **style)
        ax.set_yticks(range(len(shown)), names, **style)
        for axis, length in zip((ax.yaxis, ax.xaxis), counts.shape, strict=True):
            axis.set_ticks(np.arange(length + 1) - 0.5, minor=True)
        ax.grid(which="minor", color=GREY, alpha=0.25, linewidth=0.5)
        ax.tick_params(which="both", length=0)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.6 else "black"
            placing = {"ha": "center", "va": "center", "in_layout": False}
            ax.text(column, row, counts[row, column], color=colour, fontsize=font - 2, **placing)
        part = f"\n{len(shown)} of {len(result.by_label):,} labels"
        title = f"precision {result.precision:.3f}, recall {result.recall:.3f}"
        ax.set(xlabel="predicted", ylabel="true")
        ax.set_title(title + part * (len(shown) < len(result.by_label)))
        bar = {"shrink": min(1, 4 / size[1]), "pad": 0.02, "fraction": 0.5 / size[0]}
        ax.figure.colorbar(image, ax=ax, label="share of the row", **bar)
    return ax.figure


def _chosen(result: Any, labels: Iterable[str | int] | None) -> list[Any]:
    known = result.by_label
    if labels is None:
        if len(known) <= _ALL_UP_TO:
            return list(known)
        pairs = Counter(result.confusions).most_common()
        confused = [pair for pair, _ in pairs if pair[1] not in (None, pair[0])]
        ranked = dict.fromkeys([*(label for pair in confused for label in pair), *known])
        return list(ranked)[:_MOST_CONFUSED]
    chosen = list(dict.fromkeys([labels] if isinstance(labels, str | int) else labels))
    if unknown := [label for label in chosen if label not in known]:
        raise SettingError(f"{unknown[0]!r} is not among the result's labels {list(known)!r:.100}")
    if not 0 < len(chosen) <= MAX_LABELS:
        raise SettingError(f"the plot can show 1 to {MAX_LABELS} labels, not {len(chosen):,}")
    return chosen


def _counts(confusions: dict[tuple[Any, Any], int], shown: list[Any]) -> tuple[Longs, list[str]]:
    """With columns for the labels that are not shown and for no label, if those have any counts."""
    places = {label: place for place, label in enumerate(shown)}
    counts = np.zeros((len(shown), len(shown) + 2), np.int64)
    for (true, taken), count in confusions.items():
        if true in places:
            counts[places[true], -1 if taken is None else places.get(taken, -2)] += count
    extras = {at: name for at, name in ((-2, "(other)"), (-1, "(none)")) if counts[:, at].any()}
    return counts[:, [*places.values(), *extras]], list(extras.values())
