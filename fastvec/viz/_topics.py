"""The plot of a model's topics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec._base.settings import Whole
from fastvec._base.types import Doubles, Neighbours, PathName
from fastvec.errors import SettingError
from fastvec.models.base import learned_by
from fastvec.models.topics.lda import LDA
from fastvec.viz._canvas import BLUE, GREY, ORANGE, canvas, caption, few, new_figure

MAX_TOPICS = 60
_ALL_UP_TO = 30
_LARGEST = 20


def plot_topics(
    model: Any,
    topics: Iterable[int] | None = None,
    path: PathName | None = None,
    *,
    topn: int = 10,
    ax: Any = None,
) -> Any:
    """Draw a bar chart of each topic's top words.

    Each chart has its own scale. Words of negative weight point left.

    Args:
        model: An `LDA` or `LSI` model.
        topics: The numbers of up to 60 topics, counted from 0. The default is all of them, the
            largest first or, if there are over 30, the 20 largest.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        topn: How many words to show for each topic, up to 50.
        ax: Matplotlib axes to draw on, one for each topic. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        SettingError: If the model has no such topics, or `ax` has another number of axes.
    """
    if not hasattr(type(model), "topics"):
        raise SettingError(f"model must be an LDA or LSI model, not {type(model).__name__}")
    words, (sizes, notes) = model.topics(Whole(1, 50)("topn", topn)), topic_sizes(model)
    if topics is None:
        topics = np.argsort(-sizes, kind="stable")[: _LARGEST if len(words) > _ALL_UP_TO else None]
    numbers = [Whole(0, len(words) - 1)("topic", n) for n in few(topics, "topics", MAX_TOPICS)]
    panels = _grid([words[n] for n in numbers]) if ax is None else list(np.ravel(ax))
    if len(panels) != len(numbers):
        raise SettingError(f"ax must be {len(numbers)} axes, one for each topic, not {len(panels)}")
    with canvas(path, panels[0]):
        for panel, number in zip(panels, numbers, strict=True):
            _draw_bars(panel, sorted(words[number], key=lambda pair: -pair[1]))
            panel.set_title(f"Topic {number}\n{notes[number]}", fontsize=9, c=BLUE)
        if ax is None:
            unit = "probability of the word" if isinstance(model, LDA) else "weight of the word"
            some = f" ({len(numbers)} of {len(words):,} topics)" * (len(numbers) < len(words))
            panels[0].figure.supxlabel(f"{unit} in the topic{some}", fontsize=10)
    return panels[0].figure


def topic_sizes(model: Any) -> tuple[Doubles, list[str]]:
    """How much of the corpus each topic stands for, as a number and in words."""
    if isinstance(model, LDA):
        tokens = learned_by(model).matrices["document_lengths"] @ model.dv.vectors
        shares = np.asarray(tokens / tokens.sum(), np.float64)
        return shares, [f"{share:.1%} of the text" for share in shares]
    values = np.asarray(model.singular_values, np.float64)
    return values, [f"singular value {value:,.2f}" for value in values]


def _grid(topics: list[Neighbours]) -> list[Any]:
    """Axes in rows, on a figure with room for the longest words."""
    longest = max(len(caption(word)) for words in topics for word, _ in words)
    width = 1.4 + 0.065 * max(longest, 10)
    n_rows = math.ceil(len(topics) / round(11 / width))
    n_columns = math.ceil(len(topics) / n_rows)
    size = max(width * n_columns, 4.5), n_rows * (0.85 + 0.16 * len(topics[0])) + 0.3
    figure = new_figure(size)
    grid = figure.add_gridspec(n_rows, n_columns)
    return [figure.add_subplot(grid[at]) for at in range(len(topics))]


def _draw_bars(ax: Any, words: Neighbours) -> None:
    places, weights = range(len(words)), [weight for _, weight in words]
    ax.barh(places, weights, 0.7, color=[ORANGE if weight < 0 else BLUE for weight in weights])
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_yticks(places, [caption(word) for word, _ in words], fontsize=9, parse_math=False)
    ax.set_ylim(len(words) - 0.4, -0.6)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(GREY)
    reach = 1.05 * max(map(abs, weights)) or 1
    ax.set_xlim(-reach if min(weights) < 0 else 0, reach)
    ax.locator_params("x", nbins=3, steps=[1, 2, 5, 10])
    ax.xaxis.set_major_formatter("{x:g}")
    ax.tick_params("x", labelsize=8, color=GREY)
    ax.tick_params("y", length=0)
