"""Plots of pairs, LSI's space, Word Mover's Distance and the loss."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.extras import require
from fastvec._base.types import PathName, Text, Token
from fastvec.errors import NotFittedError, SettingError
from fastvec.models.classifier.model import Classifier
from fastvec.models.svd.lsi import LSI
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.keys import checked_pairs
from fastvec.viz._canvas import BLUE, GREY, ORANGE, canvas, caption, few, scatter
from fastvec.viz._projection import along_offset

Output: TypeAlias = PathName | None

_DEFAULT_TERMS = 30
_NEAR_TO_FAR = ["#0b1f3a", BLUE, "#e8b07a"]


def plot_pairs(
    wv: KeyedVectors,
    pairs: Iterable[tuple[Token, Token]] | dict[Any, Any],
    path: Output = None,
    *,
    ax: Any = None,
) -> Any:
    """Draw an arrow for each pair of words, such as a country and its capital.

    The arrows are parallel if one offset fits all the pairs. The horizontal axis is their mean
    offset, so they look more alike than they are in all dimensions.

    Args:
        wv: The word vectors.
        pairs: Up to 300 pairs of words, as a list or a dict.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        UnknownKeyError: If a word has no vector.
    """
    wv = checked_vectors("wv", wv)
    firsts, seconds = zip(*few(checked_pairs(pairs), "pairs"), strict=True)
    starts, ends = along_offset(wv[firsts], wv[seconds])
    with canvas(path, ax) as ax:
        ax.set(xticks=[], yticks=[], xlabel="the mean offset", ylabel="what most parts the pairs")
        arrow = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.8, "shrinkA": 3, "shrinkB": 3}
        for start, end in zip(starts, ends, strict=True):
            ax.annotate("", end, start, arrowprops=arrow)
        colours = [BLUE] * len(firsts) + [ORANGE] * len(seconds)
        scatter(ax, np.vstack([starts, ends]), firsts + seconds, colours)
    return ax.figure


def plot_lsi(
    model: LSI,
    words: Iterable[Token] | None = None,
    path: Output = None,
    *,
    documents: Iterable[int] | None = None,
    ax: Any = None,
) -> Any:
    """Draw an LSI model's terms and documents on its first two topics.

    The points are the rows of U sqrt(S) and V sqrt(S), where U S V' is the model's decomposition.

    Args:
        model: The trained model.
        words: The terms to show. The default is the 30 that lie farthest out.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        documents: The numbers of the documents to name. By default all are named if there are at
            most 30, and otherwise none is.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        SettingError: If the model is not an `LSI` of two or more topics.
    """
    if not isinstance(model, LSI) or len(model.singular_values) < 2:
        raise SettingError("model must be an LSI model of two or more topics")
    roots, wv, dv = np.sqrt(model.singular_values[:2], dtype=float), model.wv, model.dv
    if words is None:
        farthest = np.argsort(-np.hypot(*(wv.vectors[:, :2] / roots).T), kind="stable")
        words = [wv.index_to_key[row] for row in farthest[:_DEFAULT_TERMS]]
    terms = few(words, "words")
    numbers = [] if len(dv) > _DEFAULT_TERMS else list(dv)
    numbers = numbers if documents is None else few(documents, "documents")
    points = np.vstack([wv[terms], dv[numbers]])[:, :2] / roots
    with canvas(path, ax) as ax:
        ax.set(xlabel="first topic", ylabel="second topic")
        cloud = dv.vectors[:: len(dv) // 5000 + 1, :2] / roots
        ax.scatter([], [], s=14, c=BLUE, label="terms")
        ax.scatter(*cloud.T, s=8, c=ORANGE, alpha=0.3, linewidths=0, label="documents")
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
        scatter(ax, points, terms + numbers, [BLUE] * len(terms) + [ORANGE] * len(numbers))
    return ax.figure


def plot_flow(
    wv: KeyedVectors,
    document1: Text,
    document2: Text,
    path: Output = None,
    *,
    norm: bool = True,
    ax: Any = None,
) -> Any:
    """Draw how Word Mover's Distance moves the words of one text to the words of another.

    A line is wider if it carries more of the text, and darker if its two words are closer.

    Args:
        wv: The word vectors.
        document1: The text on the left, as a string or a list of tokens.
        document2: The text on the right.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        norm: Whether to scale the vectors to length one first.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        SettingError: If a text has no word with a vector, or over 300 different ones.
    """
    wv = checked_vectors("wv", wv)
    texts = wv.tokenize(document1), wv.tokenize(document2)
    left, right = (few(Counter(w for w in text if w in wv), "known words") for text in texts)
    moves = wv.word_flow(*texts, norm)
    with canvas(path, ax, (8, 1.5 + 0.35 * max(len(left), len(right), 6))) as ax:
        sources = _word_column(ax, left, -0.02, color=BLUE, ha="right")
        targets = _word_column(ax, right, 1.02, color=ORANGE, ha="left")
        heaviest = max(move.mass for move in moves)
        lines = require("matplotlib.collections").LineCollection(
            [[(0, sources[move.source]), (1, targets[move.target])] for move in moves],
            array=[move.distance for move in moves],
            linewidths=[0.4 + 6 * move.mass / heaviest for move in moves],
            cmap=require("matplotlib.colors").LinearSegmentedColormap.from_list("", _NEAR_TO_FAR),
        )
        ax.add_collection(lines)
        ax.set(xlim=(-0.35, 1.35), ylim=(-1, 0))
        distance = sum(move.mass * move.distance for move in moves)
        ax.set_title(f"Word Mover's Distance {distance:.3f}")
        ax.set_axis_off()
        if unknown := [caption(word) for text in texts for word in text if word not in wv]:
            note = f"no vector: {' '.join(unknown[:6])}{' …' * (len(unknown) > 6)}"
            ax.text(0.5, -1, note, color=GREY, ha="center", va="top", parse_math=False)
        ax.figure.colorbar(lines, ax=ax, label="distance between the words", shrink=0.8)
    return ax.figure


def _word_column(ax: Any, words: list[Token], x: float, **style: str) -> dict[Token, float]:
    """Write the words from the top down, and return their heights."""
    heights = {word: -(at + 0.5) / len(words) for at, word in enumerate(words)}
    for word, y in heights.items():
        ax.text(x, y, caption(word), va="center", parse_math=False, **style)
    return heights


def plot_loss(model: Any, path: Output = None, *, ax: Any = None) -> Any:
    """Draw a model's loss in each epoch, and its loss on held-out text if it was given any.

    A classifier's held-out curve has its own axis, which shows the share of texts labelled wrongly.

    Args:
        model: A trained model.
        path: A file to save the plot in, ending in `.png`, `.svg` or `.pdf`.
        ax: Matplotlib axes to draw on. By default a new figure is made.

    Returns:
        The Matplotlib figure.

    Raises:
        NotFittedError: If the model has not been trained in epochs.
    """
    if not (history := getattr(model, "history", None)):
        raise NotFittedError("only a model that has been trained in epochs has a loss curve")
    with canvas(path, ax, (7, 4.5)) as ax:
        epochs, marker = [each.epoch for each in history], "o" if len(history) <= 50 else None
        ax.plot(epochs, [each.loss for each in history], marker=marker, c=BLUE, label="training")
        if history[0].validation_loss is not None:
            held_out = [each.validation_loss for each in history]
            other = ax.twinx() if isinstance(model, Classifier) else ax
            other.plot(epochs, held_out, marker=marker, c=ORANGE, label="held out")
            if other is ax:
                ax.legend(frameon=False)
            else:
                other.set_ylabel("share of held-out texts labelled wrongly", color=ORANGE)
                other.spines["top"].set_visible(False)
                other.legend(handles=[ax.lines[-1], *other.lines], frameon=False)
        ax.set(xlabel="epoch", ylabel="mean loss", title=type(model).__name__)
        ax.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    return ax.figure
