"""Some columns of a table of events, from files, a data frame or rows."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np

from fastvec._base.settings import is_several
from fastvec._base.types import Longs
from fastvec.errors import CorpusError, FormatError
from fastvec.formats import parquet, streams, tables
from fastvec.formats.delimited import Column, place_of
from fastvec.formats.records import MISSING, field_of
from fastvec.text.blocks import is_missing
from fastvec.text.sources import files_of

# As databases, R, pandas and spreadsheets write an empty cell. They would all be one customer.
_EMPTY = re.compile(r"|\\N|NA|NaT|None|(?i:null|nan|#?n/a)|#(?:DIV/0|REF|VALUE|NUM|NULL)!|#NAME\?")
_WHOLE = re.compile(r"-?\d+\.0+")
_EXACT_FLOATS = 2**53

Rows = Iterable[tuple[int, Sequence[Any]]]  # each with its number, for messages


@dataclass(frozen=True, eq=False, repr=False)
class CodedTable:
    """Each distinct cell is held once, so a row takes a few numbers, and it costs little to try
    every layout of dates on a whole column."""

    cells: list[list[Any]]  # for each column, its distinct cells; None stands for an empty one
    codes: Longs  # for each row and column, the place of its cell among those
    numbers: Longs  # of each row, in its part
    parts: list[tuple[int, str]]  # the first row of each file, and what its rows are called

    def where(self, row: int) -> str:
        name = next(name for first, name in reversed(self.parts) if first <= row)
        return f"{name} {self.numbers[row]:,},"


def read_coded(
    table: Any,
    columns: list[Column],
    delimiter: str | None,
    encoding: str,
    errors: str | None = None,
) -> CodedTable:
    places: list[dict[Any, int]] = [defaultdict(count().__next__) for _ in columns]
    codes, numbers, parts = array("q"), array("q"), []
    for name, rows in _parts(table, columns, delimiter, encoding, errors):
        parts.append((len(numbers), name))
        for number, cells in rows:
            try:
                codes.extend(map(dict.__getitem__, places, cells))
            except TypeError:
                found = f"has {cells!r:.100}, but an event has one value in each cell"
                raise CorpusError(f"{name} {number:,}, {found}") from None
            numbers.append(number)
    plain = [_without_points(list(map(_plain, each))) for each in places]
    return CodedTable(plain, np.array(codes).reshape(-1, len(columns)), np.array(numbers), parts)


def _plain(cell: Any) -> Any:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="surrogateescape")
    if isinstance(cell, str):
        return None if _EMPTY.fullmatch(cell := cell.rstrip("\0").strip()) else cell
    if is_missing(cell) or cell != cell:  # NaT
        return None
    if isinstance(cell, Decimal):  # as warehouses hold integers
        return int(cell) if cell.is_finite() and cell == int(cell) else cell
    # A column of integers with a gap in it has become floats.
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return int(cell) if abs(float(cell)) < _EXACT_FLOATS else cell
    return cell


def _without_points(cells: list[Any]) -> list[Any]:
    """Such a column, once saved, has 17850.0 for what another day's file calls 17850."""
    if all(cell is None or (isinstance(cell, str) and _WHOLE.fullmatch(cell)) for cell in cells):
        return [cell and cell.partition(".")[0] for cell in cells]
    return cells


def _parts(
    table: Any, columns: list[Column], delimiter: str | None, encoding: str, errors: str | None
) -> Iterator[tuple[str, Rows]]:
    if names := files_of(table):
        # Files that were joined end to end repeat their header.
        header = columns if any(isinstance(each, str) for each in columns) else None
        for name in names:
            with streams.open_input(name) as stream:
                unit = "row" if parquet.is_parquet(stream.peek()) else "line"
                rows = tables.read_columns(stream, name, columns, delimiter, encoding, errors)
                yield f"{name}, {unit}", (row for row in rows if row[1] != header)
        return
    yield "the table, row", enumerate(_rows_in_memory(table, columns), 1)


def _rows_in_memory(table: Any, columns: list[Column]) -> Iterator[Sequence[Any]]:
    if hasattr(table, "to_pydict"):  # Arrow's
        headings = (_heading(table.column_names, each) for each in columns)
        return zip(*(table[each].to_pylist() for each in headings), strict=True)
    if isinstance(table, Mapping):
        chosen = [table[_heading(list(table), each)] for each in columns]
        if len(lengths := set(map(len, chosen))) > 1:
            raise CorpusError(f"the table's columns differ in length: {sorted(lengths)}")
        return zip(*map(_cells_of, chosen), strict=True)
    if hasattr(table, "columns"):
        headings = (_heading(list(table.columns), each) for each in columns)
        return zip(*(_cells_of(table[each]) for each in headings), strict=True)
    if not is_several(table):
        raise CorpusError(f"events are a file, a data frame or rows, not {table!r:.50}")
    return ([_cell(row, each) for each in columns] for row in table)


def _cells_of(column: Any) -> list[Any]:
    """As Python's own objects, which are many times as quick to handle as those of pandas."""
    if hasattr(column, "columns"):
        raise CorpusError(f"the table has several columns named {column.columns[0]!r}")
    if (kind := getattr(getattr(column, "dtype", None), "kind", None)) in ("M", "m"):
        with suppress(ValueError):  # from a gap among Arrow's dates, which are plain already
            column = np.asarray(column, f"{kind}8[us]")  # in UTC, if it has a zone
    return list(column.tolist() if hasattr(column, "tolist") else column)


def _heading(headings: list[Any], column: Column) -> Any:
    if column in headings:
        return column
    try:
        return headings[place_of(column, list(map(str, headings)), "the table")]
    except FormatError as error:
        raise CorpusError(str(error)) from None


def _cell(row: Any, column: Column) -> Any:
    if isinstance(row, dict):
        cell = field_of(row, str(column))
    elif isinstance(column, str):
        cell = getattr(row, column, MISSING) if hasattr(row, "_fields") else MISSING
        if cell is MISSING:
            with suppress(LookupError, TypeError, ValueError):
                cell = row[column]  # of a database, or of a NumPy record array
    else:
        cells = list(row) if is_several(row) else []
        cell = cells[column] if -len(cells) <= column < len(cells) else MISSING
    if cell is MISSING:
        raise CorpusError(f"the row {row!r:.100} has no column {column!r}")
    return cell
