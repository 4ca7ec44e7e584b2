"""Holding out the latest events of a log."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np

from fastvec._base.facade import wrap
from fastvec._base.frames import Columns, Tabular, stacked
from fastvec._base.settings import Whole
from fastvec._base.types import Mask, Token
from fastvec.errors import CorpusError, SettingError
from fastvec.text.corpus import Corpus
from fastvec.text.events import Events, read_events


@dataclass(frozen=True, eq=False)
class Split(Tabular):
    """A log of events, divided by `split_by_time` into a past to train on and a future to predict.

    `to_frame` gives a row for each item of each tested group, which says whether it was held out.

    Attributes:
        train: All the events that were not held out, of every group.
        groups: The groups, such as customers, that are tested.
        histories: For each tested group, its items in `train`, the oldest first.
        held_out: For each tested group, the held-out items that are not in its history.
    """

    train: Corpus
    groups: list[Token] = field(repr=False)
    histories: list[list[Token]] = field(repr=False)
    held_out: list[list[Token]] = field(repr=False)

    def _columns(self) -> Columns:
        rows = (
            {"group": group, "item": item, "held_out": is_held_out}
            for group, *sides in zip(self.groups, self.histories, self.held_out, strict=True)
            for is_held_out, items in zip((False, True), sides, strict=True)
            for item in items
        )
        return stacked(rows, ("group", "item", "held_out"))


def split_by_time(
    table: Any,
    *,
    group: str | int,
    item: str | int,
    order: str | int,
    basket: str | int | None = None,
    at: Any = None,
    skip: int = 0,
    gap: float | str | timedelta | None = None,
    date_format: str | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
) -> Split:
    """Hold out the latest events of a log, to test a recommender on.

    By default, each group that has several baskets loses its last one. A group is tested only if
    that basket has an item that the group has not had before.

    Args:
        table: The events, in any form that `Corpus.from_events` takes.
        group: The column of customers or users, by name or by number from 0.
        item: The column of items.
        order: The column of times.
        basket: The column of invoices or orders. Without it, a basket is a group's events of one
            time.
        at: A time, such as "2024-02-01". All events from then on are held out in place of the last
            baskets, so that training sees nobody's future.
        skip: How many of each group's last baskets to drop first. Choose settings with 1, and keep
            0 for the final score.
        gap: As in `Corpus.from_events`. It cuts the documents of `train`, but not the histories.
        date_format: As in `Corpus.from_events`.
        delimiter: As in `Corpus.from_events`.
        encoding: As in `Corpus.from_events`.

    Returns:
        A `Split`. Train a model on its `train`, and pass both to `recommendation`.

    Raises:
        CorpusError: If no group has both earlier events and a new item among the held-out ones.
        SettingError: If both `at` and `skip` are given.
    """
    if Whole(0)("skip", skip) and at is not None:
        raise SettingError("skip counts baskets, so it cannot go with at")
    columns = {"group": group, "item": item, "order": order, "basket": basket}
    events = read_events(table, columns, gap, date_format, delimiter, encoding)
    for _ in range(skip):
        events = events[~_in_last_baskets(events)]
    if at is None:
        is_held = _in_last_baskets(events)
    else:
        is_held = events.times.values >= events.times.moment("at", at)
    past, future = _by_group(events[~is_held]), _by_group(events[is_held])
    new = {key: _new_items(items, past[key]) for key, items in future.items() if key in past}
    if not (groups := [key for key, items in new.items() if items]):
        raise CorpusError(
            f"nothing to test: {is_held.sum():,} of {len(events):,} events are held out, and no "
            "group has both earlier events and a new item among those"
        )
    train = wrap(Corpus, events[~is_held].grouped(gap))
    return Split(train, groups, [past[key] for key in groups], [new[key] for key in groups])


def _in_last_baskets(events: Events) -> Mask:
    """Whether each event is in the last basket of a group that has several."""
    groups, baskets = events.codes["group"], events.codes.get("basket", events.times.values)
    latest = np.zeros(len(events.keys["group"]), np.int64)
    np.maximum.at(latest, groups, np.arange(len(events)))
    is_last = baskets == baskets[latest[groups]]
    return np.asarray(is_last & np.isin(groups, groups[~is_last]))


def _by_group(events: Events) -> dict[Token, list[Token]]:
    corpus = wrap(Corpus, events.grouped())
    return dict(zip(corpus.groups or [], corpus, strict=True))


def _new_items(items: list[Token], history: list[Token]) -> list[Token]:
    seen = set(history)
    return [item for item in dict.fromkeys(items) if item not in seen]
