"""A log of who did something with which item and when, and its grouping into a stream."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from fastvec._base.settings import Whole, is_key
from fastvec._base.types import Longs, Mask, Token
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats.delimited import Column, checked_delimiter
from fastvec.formats.streams import check_codec
from fastvec.formats.times import Times, Where, read_times
from fastvec.text.event_tables import CodedTable, read_coded
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Budget
from fastvec.text.stream import Stream, StreamWriter

_BUDGET = Budget(2 << 30, None)
# As a spreadsheet saves a long number, and as Python shows a float that is too large to be exact.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d|\d{16}\.0")


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """In time order. Events of the same time keep the order of their rows."""

    keys: dict[str, list[Token]]  # for "group", "item" and perhaps "basket", the distinct cells
    codes: dict[str, Longs]  # and each event's place among them
    times: Times  # the rows' numbers, if there is no column of times
    has_times: bool

    def __len__(self) -> int:
        return len(self.times.values)

    def __getitem__(self, chosen: Mask | Longs) -> Self:
        codes = {role: each[chosen] for role, each in self.codes.items()}
        return replace(
            self, codes=codes, times=self.times._replace(values=self.times.values[chosen])
        )

    def grouped(self, gap: Any = None) -> Stream:
        """A document for each group, cut wherever more than `gap` passes without an event.
        The groups come in the order of their first events."""
        _, firsts, places = np.unique(self.codes["group"], return_index=True, return_inverse=True)
        events = self[np.argsort(firsts[places], kind="stable")]
        groups, is_last = events.codes["group"], np.ones(len(self), bool)
        is_last[:-1] = groups[:-1] != groups[1:]
        if gap is not None:
            is_last[:-1] |= np.diff(events.times.values) > self.times.span("gap", gap)
        with StreamWriter(TextSettings(), _BUDGET) as writer:
            writer.append(events.codes["item"].astype(np.uint32), np.flatnonzero(is_last) + 1)
            stream = writer.finish(self.keys["item"])
        is_later = np.roll(is_last, 1)
        is_later[1:] |= np.diff(events.times.values) > 0
        owners = [self.keys["group"][each] for each in groups[is_last]]
        return replace(stream, groups=owners, is_later=is_later if self.has_times else None)


def read_events(
    table: Any,
    columns: dict[str, Column | None],
    gap: Any = None,
    date_format: str | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
) -> Events:
    """`columns` has "group", "item", "order" and perhaps "basket". `gap` is only checked."""
    chosen = _checked_columns(columns)
    if "order" not in chosen and (gap is not None or date_format is not None):
        name = "date_format" if gap is None else "gap"
        raise SettingError(f"{name} needs the column of times; name it with order= (--order)")
    if gap is not None:
        Times(np.zeros(0), are_dates=True).span("gap", gap)
    if not isinstance(date_format, str | None):
        raise SettingError(f"date_format must be a text such as '%d/%m/%Y', not {date_format!r}")
    layout = checked_delimiter(delimiter), check_codec(encoding)
    coded = read_coded(table, list(chosen.values()), *layout)
    rows, keys, codes = _whole_rows(coded, list(chosen)), {}, {}
    times = Times(rows, are_dates=False)
    for at, role in enumerate(chosen):
        used, places = np.unique(coded.codes[rows, at], return_inverse=True)
        cells = [coded.cells[at][each] for each in used.tolist()]
        where = partial(_first_with, coded, rows, places)
        if role == "order":
            read = read_times(cells, date_format, where)
            times = read._replace(values=read.values[places])
        else:
            keys[role], merged = _distinct_keys(cells)
            codes[role] = merged[places]
            _warn_of_rounding(role, cells, where)
    return Events(keys, codes, times, "order" in chosen)[np.argsort(times.values, kind="stable")]


def _first_with(coded: CodedTable, rows: Longs, places: Longs, place: int) -> str:
    return coded.where(int(rows[np.argmax(places == place)]))


def _checked_columns(columns: dict[str, Column | None]) -> dict[str, Column]:
    chosen = {
        role: column if isinstance(column, str) else Whole(-(2**31))(role, column)
        for role, column in columns.items()
        if column is not None or role in ("group", "item")
    }
    if chosen["group"] == chosen["item"]:
        raise SettingError(f"group and item must be different columns, not both {chosen['item']!r}")
    return chosen


def _whole_rows(coded: CodedTable, roles: list[str]) -> Longs:
    """The rows without an empty cell. A row that is all empty is no event, and gets no warning."""
    are_empty = np.column_stack(
        [
            np.array([cell is None for cell in cells], bool)[codes]
            for cells, codes in zip(coded.cells, coded.codes.T, strict=True)
        ]
    )
    rows = np.flatnonzero(~are_empty.any(axis=1))
    broken = np.flatnonzero(are_empty.any(axis=1) & ~are_empty.all(axis=1))
    if len(broken):
        lacking = roles[int(are_empty[broken[0]].argmax())].replace("order", "time")
        example = f"{coded.where(int(broken[0]))} has no {lacking}"
        if not len(rows):
            raise CorpusError(f"every event has an empty cell: {example}")
        warn(f"left out {len(broken):,} event(s) with an empty cell: {example}")
    if not len(rows):
        raise CorpusError("the table has no events")
    return rows


def _warn_of_rounding(role: str, cells: list[Any], where: Where) -> None:
    if rounded := [at for at, cell in enumerate(cells) if _ROUNDED.fullmatch(str(cell))]:
        warn(
            f"{where(rounded[0])} has the {role} {cells[rounded[0]]!r}, a number that has lost its "
            f"last digits, so different {role}s may have become one; keep that column as text"
        )


def _distinct_keys(cells: list[Any]) -> tuple[list[Token], Longs]:
    """Cells that differed only in the spaces round them are one key."""
    places: dict[Token, int] = {}
    keys = (str(cell) if isinstance(cell, str) or not is_key(cell) else int(cell) for cell in cells)
    merged = np.array([places.setdefault(key, len(places)) for key in keys], np.int64)
    return list(places), merged
