"""Holding out the latest events of a log."""

from dataclasses import dataclass, field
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
    """The three lists have an entry for each group that is tested."""

    train: Corpus  # all the events that were not held out, of every group
    groups: list[Token] = field(repr=False)
    histories: list[list[Token]] = field(repr=False)  # its items in `train`, the oldest first
    held_out: list[list[Token]] = field(repr=False)  # the items that were then new to it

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
    gap: Any = None,
    date_format: str | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
) -> Split:
    """Hold out the last basket of each group that has several. A group is tested if that basket
    has an item that is new to it. The arguments not listed are those of `Corpus.from_events`.

    Args:
        basket: The column of invoices or orders. Without it, a basket is the events of one time.
        at: Hold out all the events from this time on instead, so that no model sees any future.
        skip: First drop so many last baskets. Choose settings with 1, and report with 0.
        gap: Cuts the documents of `train`, but not the histories.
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
    """But for a group's only one."""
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
