"""From histories to the items that are likeliest to come next."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastvec._base.matches import Matches, Recommendation
from fastvec._base.settings import is_several
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs, Token
from fastvec._ranking import top_scores
from fastvec.errors import SettingError, warn
from fastvec.models.items.trainer import ItemEmbedding
from fastvec.text.blocks import is_missing
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.queries import as_keys

_SCORES_A_BLOCK = 1 << 22
_READS_A_COPY = 4  # rows that a product reads in the time that picking one out takes


def rows_of_histories(items: KeyedRows, histories: Any) -> list[Longs]:
    """The rows of each history's known items, in order."""
    if not is_several(histories) or isinstance(histories, Mapping) or hasattr(histories, "columns"):
        raise SettingError(
            f"histories must be a Corpus or a list of lists of items, not {histories!r:.50}"
        )
    listed = [_items_of(items, history) for history in histories]
    found = [rows[rows >= 0] for rows in map(items.keys.find_all, listed)]
    if strange := [
        keys for keys, rows in zip(listed, found, strict=True) if keys and not len(rows)
    ]:
        warn(
            f"{len(strange):,} of {len(listed):,} histories have no known item, and so get the "
            f"most popular ones; one has {strange[0][0]!r:.50}, and the model's items are like "
            f"{items.keys.key(0)!r:.50}"
        )
    return found


def _items_of(items: KeyedRows, history: Any) -> list[Token]:
    if isinstance(history, str) and items.has(history):  # an item's name may have spaces
        return [history]
    if is_missing(history):
        return []
    if not isinstance(history, str | Iterable):
        raise SettingError(
            f"each history must be a list of items, not {history!r:.50}; "
            "put a single history in a list of its own"
        )
    return items.text_settings.tokenize(history if isinstance(history, str) else as_keys(history))


def excluded_rows(items: KeyedRows, exclude: Any, n_histories: int) -> tuple[Longs, list[Longs]]:
    """The rows that no history may get, and the rows that each history may not get."""

    def rows_of(keys: Any) -> Longs:
        rows = items.keys.find_all(as_keys(keys))
        return rows[rows >= 0]

    listed = list(exclude) if is_several(exclude) else as_keys(exclude)
    if not any(map(is_several, listed)):
        return rows_of(listed), [rows_of([])] * n_histories
    if len(listed) != n_histories or not all(map(is_several, listed)):
        raise SettingError(
            f"exclude must hold items, or a list of items for each of the {n_histories:,} histories"
        )
    return rows_of([]), list(map(rows_of, listed))


def taste(items: KeyedRows, history: Longs, half_life: float | None) -> Floats:
    """The weighted mean of a history's input vectors. An item counts once, where it last came."""
    rows, ages = np.unique(history[::-1], return_index=True)
    weights = np.ones(len(rows)) if half_life is None else 0.5 ** (ages / half_life)
    return np.asarray((weights / weights.sum()).astype(np.float32) @ items.storage[rows])


def best_items(
    learned: ItemEmbedding,
    tastes: Floats,
    offered: Longs | None,
    never: Longs,
    barred: list[Longs],
    topn: int,
    popularity: float,
) -> list[Matches]:
    """Negative sampling makes input . output = log P(item | history) - log P(noise is item) + c.
    Noise goes by count ** ns_exponent, so adding that logarithm gives back the probability."""
    outputs, log_counts = learned.matrices["context_vectors"], learned.log_counts
    if offered is not None:
        if not len(offered):
            return [Recommendation() for _ in tastes]
        log_counts, never = log_counts[offered], _places(offered, never)
        barred = [_places(offered, rows) for rows in barred]
    priors, answers = log_counts * (learned.settings["ns_exponent"] + popularity), []
    for some in slices(len(tastes), _SCORES_A_BLOCK // len(priors) + 1):
        with np.errstate(all="ignore"):
            block = _products(tastes[some], outputs, offered) + priors
        if not np.isfinite(block).all():
            raise SettingError("the model's vectors hold NaN or huge numbers")
        block[~tastes[some].any(axis=1)] = log_counts
        block[:, never] = -np.inf
        for scores, places in zip(block, barred[some], strict=True):
            scores[places] = -np.inf
            best, values = top_scores(scores, topn)
            rows = best if offered is None else np.where(best < 0, -1, offered[best])
            answers += learned.words.named(rows, values, Recommendation)
    return answers


def _places(offered: Longs, rows: Longs) -> Longs:
    """Where in `offered` those rows are. Rows that it lacks are left out."""
    places = offered.searchsorted(rows)
    return np.asarray(places[offered.take(places, mode="clip") == rows])


def _products(tastes: Floats, outputs: Floats, offered: Longs | None) -> Floats:
    if offered is None:
        return tastes @ outputs.T
    if len(offered) * _READS_A_COPY < len(outputs):
        return tastes @ outputs[offered].T
    return (tastes @ outputs.T).take(offered, axis=1)
