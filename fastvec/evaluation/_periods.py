"""The texts of several periods, as one corpus whose documents know their period."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.settings import Whole, is_key, is_several
from fastvec._base.types import Longs, Token
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.evaluation._reading import StudyReader
from fastvec.formats.delimited import checked_delimiter
from fastvec.formats.streams import check_codec
from fastvec.text.corpus import Corpus
from fastvec.text.event_tables import CodedTable, read_coded
from fastvec.text.stream import Stream

MAX_PERIODS = 50
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d[\d:.]* ?([-+]\d\d:?\d\d)?")  # with any time zone
_LAST_YEAR = 9999  # a larger number is a count of days or seconds


@dataclass(frozen=True, eq=False)
class Periods:
    names: list[Token]
    stream: Stream
    of_document: Longs  # its period's place among the names

    def sizes(self) -> Longs:
        """How many documents of each period hold any word."""
        filled = self.of_document[np.diff(self.stream.offsets) > 0]
        return np.bincount(filled, minlength=len(self.names))

    def in_passages(self, length: int) -> Self:
        offsets = self.stream.offsets
        n_parts = -(-np.diff(offsets) // length)
        owners = np.repeat(np.arange(len(n_parts)), n_parts)
        places = np.arange(len(owners)) - (np.cumsum(n_parts) - n_parts)[owners]
        cuts = np.append(offsets[owners] + places * length, offsets[-1])
        stream = replace(self.stream, offsets=cuts, longest_document=int(np.diff(cuts).max()))
        return replace(self, stream=stream, of_document=self.of_document[owners])

    def shuffled(self, random: np.random.Generator) -> Self:
        """So that a document's place says nothing of its period. Those of none are left out."""
        order = random.permutation(np.flatnonzero(self.of_document >= 0))
        stream = inner(wrap(Corpus, replace(self.stream, groups=None, is_later=None))[order])
        return replace(self, stream=stream, of_document=self.of_document[order])


def read_separate(sources: Any, reader: StudyReader) -> Periods:
    """From a corpus for each period: a mapping from their names, or else they are numbered."""
    if not isinstance(sources, Mapping | list | tuple):
        raise SettingError(
            "give two corpora, a list or a dict with one for each period, or one with periods="
        )
    named = dict(sources if isinstance(sources, Mapping) else enumerate(sources))
    _check_number(len(named), "to compare the documents of one corpus, give periods=")
    return Periods([name if is_key(name) else str(name) for name in named], *reader.read(named))


def read_labelled(
    source: Any,
    periods: Any,
    span: int | None,
    cuts: Iterable[int] | int | None,
    reader: StudyReader,
) -> Periods:
    """From one corpus and each document's period, or from a table and the column of those."""
    if span is not None and cuts is not None:
        raise SettingError("give span or cuts, not both")
    span = None if span is None else Whole(1)("span", span)
    listed = [] if cuts is None else cuts if is_several(cuts) else [cuts]
    starts = sorted({Whole(-(2**63))("cuts", each) for each in listed})
    if is_key(periods):
        table, stream = _read_table(source, periods, reader)
    elif is_several(periods):
        cells = periods if hasattr(periods, "dtype") else list(periods)
        table = read_coded({"periods": cells}, ["periods"], None, "utf-8")
        stream, _ = reader.read({0: source})
    else:
        raise SettingError(f"periods must name a column, or list them, not {periods!r:.50}")
    if len(table.codes) != stream.n_documents:
        found = f"{stream.n_documents:,} documents but {len(table.codes):,} periods"
        raise SettingError(f"there are {found}; each document needs one")

    labels = _in_years(table, span, starts) if span or starts else _as_labels(table.cells[0])
    ranked = sorted({each for each in labels if each is not None})
    advice = "span= (--span) or cuts= (--cut) groups years into periods"
    _check_number(len(ranked), advice if ranked else "no document has one")
    places = {label: place for place, label in enumerate(ranked)}
    owners = np.array([-1 if each is None else places[each] for each in labels])[table.codes[:, 0]]
    has_words = np.diff(stream.offsets) > 0  # a spreadsheet's empty rows are no loss
    if (missing := np.flatnonzero((owners < 0) & has_words)).size:
        first = table.where(missing[0]).rstrip(",")
        warn(f"left out {len(missing):,} document(s) with no period, the first at {first}")
    return Periods([name for _, name in ranked], stream, owners)


def _read_table(source: Any, periods: Any, reader: StudyReader) -> tuple[CodedTable, Stream]:
    if isinstance(source, Corpus):
        raise SettingError("a Corpus has no columns; give periods= a value for each document")
    arguments = dict(reader.arguments)
    if (column := arguments.pop("column", None)) is None:
        raise SettingError("name the table's column of texts with column= (--column)")
    if hasattr(source, "columns") and not hasattr(source, "to_pydict"):  # it can be read twice
        return read_coded(source, [periods], None, "utf-8"), reader.read({0: source})[0]
    delimiter = checked_delimiter(arguments.pop("delimiter", None))
    errors = arguments.pop("errors", "strict")
    encoding = check_codec(arguments.pop("encoding", "utf-8"), errors)
    table = read_coded(source, [periods, column], delimiter, encoding, errors)
    distinct = ["" if cell is None else str(cell) for cell in table.cells[1]]
    texts = [distinct[code] for code in table.codes[:, 1].tolist()]
    return table, replace(reader, arguments=arguments).read({0: texts})[0]


Label = tuple[Any, Token] | None  # what a period is sorted by, and its name


def _as_labels(cells: list[Any]) -> list[Label]:
    """Numbers and dates rise. Other names keep the order in which they first occur."""
    names = list(map(_name_of, cells))
    times = {name: _time_of(name) for name in names if name is not None}
    spellings: dict[str, Token] = {}
    for name in times:
        plain = unicodedata.normalize("NFKC", str(name)).casefold().rstrip(".")
        if (other := spellings.setdefault(plain, name)) != name:
            raise CorpusError(f"the periods {other!r} and {name!r} look like one, spelt two ways")
    is_timed = None not in times.values()
    order = {
        name: (time, str(name) if _YEAR.match(str(name)) else "", at) if is_timed else at
        for at, (name, time) in enumerate(times.items())
    }
    return [None if name is None else (order[name], name) for name in names]


def _name_of(cell: Any) -> Token | None:
    number = None if isinstance(cell, bool) else _as_number(cell)
    if number is not None and number.is_integer():
        return int(number)
    return None if cell is None else str(cell)


def _as_number(cell: Any) -> float | None:
    with suppress(TypeError):
        return float(cell) if not isinstance(cell, str) or _NUMBER.fullmatch(cell) else None
    return None


def _time_of(cell: Any) -> float | None:
    """A number as it is; or the year of a date, whatever its layout."""
    if (number := _as_number(cell)) is not None:
        return number
    years = _YEAR.findall(_TIME_OF_DAY.sub("", str(cell)))
    return int(years[0]) if len(years) == 1 else None


def _in_years(table: CodedTable, span: int | None, starts: list[int]) -> list[Label]:
    """A period is named by the first and the last year that it holds."""
    years = {}
    for code, cell in enumerate(table.cells[0]):
        if cell is None:
            continue
        if (time := _time_of(cell)) is None or not abs(time) <= _LAST_YEAR:
            where = table.where(int(np.argmax(table.codes[:, 0] == code)))
            raise CorpusError(
                f"{where} has {cell!r:.50}, which is no year, nor a date with one; "
                "write years as 1950, or dates as 1950-03-01"
            )
        years[code] = math.floor(time)

    def period_of(year: int) -> int:
        return year // span if span else bisect_right(starts, year)

    labels: dict[int, Label] = {}
    for place, group in groupby(sorted(set(years.values())), period_of):
        first, *rest = group
        labels[place] = place, f"{first}-{rest[-1]}" if rest else str(first)
    codes = range(len(table.cells[0]))
    return [labels[period_of(years[code])] if code in years else None for code in codes]


def _check_number(n_periods: int, advice: str) -> None:
    if not 2 <= n_periods <= MAX_PERIODS:
        raise SettingError(f"there must be 2 to {MAX_PERIODS} periods, not {n_periods:,}; {advice}")
