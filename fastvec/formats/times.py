"""A column of times: numbers, or dates as people write them. Its cells must agree on one layout."""

import datetime as dt
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastvec._base.settings import seconds_in
from fastvec._base.types import Array
from fastvec.errors import CorpusError, SettingError

_MICROSECOND = dt.timedelta(microseconds=1)
_EPOCH = dt.datetime(1970, 1, 1)
_CLOCK = re.compile(
    r"(?P<day>.+?)(?:,? +|T|_)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"\s*(?:(?P<half>[AP])\.?M\.?)?\s*(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? +", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(r"(?:(?<=\d)(?:st|nd|rd|th))?[-/., ]+")
_LAYOUTS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"),
)
_SAMPLE = 1000  # cells that tell numbers from dates
_UNIX_TIMES = 6e8, 4e9  # the seconds from about 1990 to 2100
_SETTLE = "date_format= (--date-format)"

Where = Callable[[int], str]  # names the first row that has a cell, from the cell's place


class Times(NamedTuple):
    values: Array  # dates are in microseconds
    are_dates: bool

    def span(self, name: str, given: Any) -> float:
        """A length of time, in the units of `values`. For dates, a plain number is seconds."""
        length = given.total_seconds() if isinstance(given, dt.timedelta) else given
        has_unit = length is not given
        if isinstance(given, str) and (length := _number(given)) is None:
            length, has_unit = seconds_in(given), True
        if isinstance(length, bool) or not isinstance(length, Real) or not float(length) >= 0:
            raise SettingError(f"{name} must be a number, or like '30min' or '7d', not {given!r}")
        if has_unit and not self.are_dates:
            raise SettingError(
                f"the times are plain numbers, so {name} must be a number in their units, "
                f"not {given!r}: half an hour is 1800 in seconds, and 1800000 in milliseconds; "
                f"if they are dates such as 20240131, give {_SETTLE}"
            )
        return float(length) * (1e6 if self.are_dates else 1)

    def moment(self, name: str, given: Any) -> Any:
        """A point in time, in the units of `values`."""
        with suppress(CorpusError):
            if (read := read_times([given], None, lambda _: name)).are_dates == self.are_dates:
                return read.values[0]
        wanted = "a date such as '2024-02-01'" if self.are_dates else "a number"
        raise SettingError(f"{name} must be {wanted}, as the times are, not {given!r}")


def read_times(cells: Sequence[Any], date_format: str | None, where: Where) -> Times:
    """Times with a zone are brought to UTC. `date_format` is as for `strptime`."""
    if date_format is None:
        sample = cells[:: len(cells) // _SAMPLE + 1]
        if 2 * sum(_number(cell) is None for cell in sample) < len(sample):
            return Times(_numbers(cells, where), are_dates=False)
    moments = [_moment(cell, date_format) for cell in cells]
    unread = [at for at, each in enumerate(moments) if each is None]
    if unread and date_format is not None:
        raise _unreadable(cells, unread[0], where, f"does not fit {date_format!r}")
    written = _written_dates([str(cells[at]) for at in unread], lambda at: where(unread[at]))
    for at, moment in zip(unread, written, strict=True):
        moments[at] = moment
    return Times(_microseconds(moments, cells, where), are_dates=True)


def _numbers(cells: Sequence[Any], where: Where) -> Array:
    """Refused where their order would not be that of the times."""
    if None in (listed := list(map(_number, cells))):
        raise _unreadable(cells, listed.index(None), where, "is no number, as the others are")
    numbers = np.array(listed)
    in_seconds, in_milliseconds = (
        (numbers >= _UNIX_TIMES[0] * scale) & (numbers < _UNIX_TIMES[1] * scale)
        for scale in (1, 1000)
    )
    if in_seconds.any() and in_milliseconds.any() and (in_seconds | in_milliseconds).all():
        fault = "seems to be in seconds, though others are in milliseconds; use one unit"
        raise _unreadable(cells, int(in_seconds.argmax()), where, fault)
    leads, years = numbers // 10_000, numbers % 10_000
    if ((years > 1990) & (years < 2100) & (leads > 100) & (leads <= 3112)).all() and np.ptp(leads):
        fault = f"seems to be a date with its year last; give its layout with {_SETTLE}"
        raise _unreadable(cells, 0, where, f"{fault}, such as '%d%m%Y'")
    return numbers


def _number(cell: Any) -> int | float | None:
    """Integers stay exact, since a float cannot tell nanoseconds apart."""
    try:
        if cell.isdecimal() if isinstance(cell, str) else isinstance(cell, int | np.integer):
            return int(cell)
        is_finite = not isinstance(cell, np.datetime64) and math.isfinite(float(cell))
    except (ValueError, TypeError):
        return None
    return float(cell) if is_finite else None


def _moment(cell: Any, date_format: str | None) -> dt.datetime | None:
    """Of a cell that needs no others to be understood."""
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[us]").item()
    if isinstance(cell, dt.date):
        return cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    if isinstance(cell, dt.timedelta):  # since some start
        return _EPOCH + cell
    try:
        if date_format is None:
            return dt.datetime.fromisoformat(str(cell))
        return dt.datetime.strptime(str(cell), date_format)
    except (ValueError, re.error):
        return None


def _written_dates(texts: list[str], where: Where) -> list[dt.datetime]:
    """By the one layout that fits them all. A 13 in any cell thus tells days from months."""
    parts = list(map(_day_and_clock, texts))
    days = dict.fromkeys(day for day, _ in parts)
    readings = {layout: _read_days(list(days), layout) for layout in _LAYOUTS}
    whole = {layout: dates for layout, dates in readings.items() if len(dates) == len(days)}
    best = max(readings, key=lambda layout: len(readings[layout]))
    for at, (day, clock) in enumerate(parts):
        if clock is None or day not in readings[best]:
            fault = "is no date, or is not written as the others are"
            raise _unreadable(texts, at, where, f"{fault}; give its layout with {_SETTLE}")
        for other, dates in whole.items():
            if dates[day] != whole[best][day]:
                both = f"{whole[best][day]:%d %B %Y} or {dates[day]:%d %B %Y}"
                layouts = " or ".join(repr(_as_written(each, texts[at])) for each in (best, other))
                fault = f"can be {both}; say which with {_SETTLE}, such as {layouts}"
                raise _unreadable(texts, at, where, fault)
    return [dt.datetime.combine(readings[best][day], clock or dt.time()) for day, clock in parts]


def _day_and_clock(text: str) -> tuple[str, dt.time | None]:
    """The day has spaces between its parts. The clock is None if it is wrong."""
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if not (match := _CLOCK.fullmatch(text)):
        return _BETWEEN_PARTS.sub(" ", text).strip(), dt.time()
    day, hour = _BETWEEN_PARTS.sub(" ", match["day"]).strip(), int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] in "Pp")
    zone = "Z" if (zone := match["zone"] or "").isalpha() else zone
    try:
        return day, dt.time.fromisoformat(f"{hour:02}:{match['rest']}{zone}")
    except ValueError:
        return day, None


def _read_days(days: list[str], layout: str) -> dict[str, dt.date]:
    dates = {}
    for day in days:
        with suppress(ValueError):
            dates[day] = dt.datetime.strptime(day, layout).date()
    return dates


def _as_written(layout: str, text: str) -> str:
    """The layout with this cell's marks and clock, for a message."""
    match = _CLOCK.fullmatch(text)
    for mark in _BETWEEN_PARTS.findall(match["day"] if match else text)[:2]:
        layout = layout.replace(" ", mark.replace(" ", "\0"), 1)
    if match:
        seconds = ":%S" * (":" in match["rest"])
        clock = f"%I:%M{seconds} %p" if match["half"] else f"%H:%M{seconds}"
        layout += text[match.end("day") : match.start("hour")] + clock + "%z" * bool(match["zone"])
    return layout.replace("\0", " ")


def _microseconds(moments: list[Any], cells: Sequence[Any], where: Where) -> Array:
    has_zone = [each.tzinfo is not None for each in moments]
    if len(set(has_zone)) > 1:
        fault = "has no time zone, though others have, so their order is unknown"
        raise _unreadable(cells, has_zone.index(False), where, fault)
    epoch = _EPOCH.replace(tzinfo=dt.UTC) if any(has_zone) else _EPOCH
    return np.array([(each - epoch) // _MICROSECOND for each in moments], np.int64)


def _unreadable(cells: Sequence[Any], at: int, where: Where, fault: str) -> CorpusError:
    return CorpusError(f"{where(at)} has the time {cells[at]!r:.60}, which {fault}")
