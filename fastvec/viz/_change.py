"""The plot of one word's change."""

from typing import Any

import numpy as np

from fastvec._base.types import PathName, Token
from fastvec.errors import SettingError
from fastvec.viz._canvas import BLUE, GREY, ORANGE, canvas, caption

_MOST_PERIODS = 12
_MOST_NEIGHBOURS = 15
_INCHES_A_PERIOD, _INCHES_A_LINE, _INCHES_OF_CONTROLS = 1.35, 0.24, 3.8


def plot_change(result: Any, word: Token, path: PathName | None = None, *, ax: Any = None) -> Any:
    """Draw a word's neighbours in each period, and its change beside the shuffled controls.

    Args:
        result: What `evaluation.change` returned. Of a long series, twelve periods are shown.
        word: The word to draw.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        UnknownKeyError: If the word was not compared.
    """
    if not hasattr(result, "changed"):
        raise SettingError(f"result must come from evaluation.change, not {type(result).__name__}")
    found = result[word]
    periods = list(found.counts)
    places = np.linspace(0, len(periods) - 1, min(len(periods), _MOST_PERIODS)).round()
    shown = [periods[int(at)] for at in places]
    n_lines = max(min(max(map(len, found.neighbours.values())), _MOST_NEIGHBOURS), 8) + 3
    width = _INCHES_A_PERIOD * len(shown) + 0.6
    size = width + _INCHES_OF_CONTROLS, 1.3 + _INCHES_A_LINE * n_lines
    with canvas(path, ax, size) as ax:
        ax.set_axis_off()
        verdict = f"change {found.change:.2f}, p = {found.p_value:.2g}, q = {found.q_value:.2g}"
        ax.set_title(f"{caption(found.word)}: {verdict}", parse_math=False)
        share = width / size[0]
        _neighbours(ax.inset_axes((0, 0, share - 0.3 / size[0], 1)), found, shown, n_lines)
        _controls(ax.inset_axes((share + 0.02, 0, 0.98 - share, 0.95)), found)
    return ax.figure


def _neighbours(ax: Any, found: Any, periods: list[Token], n_lines: int) -> None:
    """Those that the first period also has are blue, and the others orange."""
    ax.set(xlim=(0, len(periods)), ylim=(n_lines - 1, -1))
    ax.set_axis_off()
    first = dict(next(iter(found.neighbours.values())))
    style = {"ha": "center", "va": "center", "parse_math": False, "in_layout": False}
    for at, period in enumerate(periods):
        ax.text(at + 0.5, -0.4, caption(period), weight="bold", **style)
        ax.text(at + 0.5, 0.5, f"{found.counts[period]:,} uses", color=GREY, size=8, **style)
        if period not in found.neighbours:
            ax.text(at + 0.5, 2, "too few", color=GREY, style="italic", **style)
        for line, (key, _) in enumerate(found.neighbours.get(period, [])[:_MOST_NEIGHBOURS], 2):
            label, colour = caption(key), BLUE if key in first else ORANGE
            ax.text(
                at + 0.5, line, label, color=colour, size=min(10, 150 / len(label or " ")), **style
            )
    note = "neighbours; orange if new since the first period"
    ax.text(len(periods) / 2, n_lines, note, color=GREY, size=8, **style)


def _controls(ax: Any, found: Any) -> None:
    end = max(found.distance, found.controls.max(), 1e-3) * 1.08
    label = f"{len(found.controls):,} shuffled controls"
    ax.hist(found.controls, bins=50, range=(0, end), color=GREY, label=label)
    ax.axvline(found.distance, ymax=0.78, color=ORANGE, linewidth=2, label="the real periods")
    ax.set(
        xlim=(0, end),
        ylim=(0, ax.get_ylim()[1] * 1.25),
        yticks=[],
        xlabel="distance between periods",
    )
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.legend(loc="upper center", ncols=2, frameon=False, fontsize=8)
