"""Columns of a CSV, TSV, JSON Lines or Parquet file. Even an empty row gives a cell."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from fastvec.errors import CorpusError, FormatError, warn
from fastvec.formats import delimited, parquet, records
from fastvec.formats.delimited import SAMPLE_LINES, Column, Row, has_column, place_of, split_rows
from fastvec.formats.streams import PACKED_SUFFIXES, bare_name, decoding

_PACKED = "|".join(map(re.escape, PACKED_SUFFIXES))
_TABLE_NAME = re.compile(rf"\.(csv|tsv|jsonl|ndjson)({_PACKED})?$")
_NOT_TOKENS = {type(None), float, list, dict}

Cells = Iterator[tuple[int, list[Any]]]  # each row's number, and its cells in the chosen columns
Convert = Callable[[Any, str], Any]  # takes a cell that is not a string, and where it is


def table_suffix(name: str) -> str | None:
    """Such as "csv", if the name is a text table's."""
    match = _TABLE_NAME.search(bare_name(name))
    return match[1] if match else None


def is_json_lines(lines: list[str], name: str) -> bool:
    """By the first line that is not blank, or by the name. A file of one JSON value is refused."""
    records.refuse_one_value(first := next(filter(str.strip, lines), ""), name)
    return records.starts_record(first) or table_suffix(name) in ("jsonl", "ndjson")


def read_column(
    stream: io.BufferedReader,
    name: str,
    column: Column,
    delimiter: str | None,
    encoding: str,
    errors: str,
) -> Iterator[Any]:
    """Yield texts, lists of tokens and None. A number, from 0, is for a table with no header."""
    rows = read_columns(stream, name, [column], delimiter, encoding, errors, _as_text)
    return (cells[0] for _, cells in rows)


def read_columns(
    stream: io.BufferedReader,
    name: str,
    columns: Sequence[Column],
    delimiter: str | None,
    encoding: str,
    errors: str | None = None,
    convert: Convert = lambda cell, _: cell,
) -> Cells:
    """The table has a header if any of the columns is a name. `errors` is None where the user
    has no such option."""
    try:
        if parquet.is_parquet(stream.peek()):
            yield from _parquet_cells(stream, name, columns, convert)
            return
        with decoding(name, encoding, CorpusError):
            text = io.TextIOWrapper(stream, encoding, errors)
            lines = _without_last_blanks(chain([text.readline().removeprefix("\ufeff")], text))
            head = list(islice(lines, SAMPLE_LINES))
            if not head:
                raise CorpusError(f"{name} is empty")
            if is_json_lines(head, name):
                fields = list(map(str, columns))
                yield from _json_cells(chain(head, lines), name, fields, errors, convert)
            else:
                yield from _delimited_cells(head, lines, name, columns, delimiter)
    except FormatError as error:
        raise CorpusError(str(error)) from None


def _without_last_blanks(lines: Iterable[str]) -> Iterator[str]:
    blanks: list[str] = []
    for line in lines:
        if line.strip(" \n"):
            yield from blanks
            yield line
            blanks.clear()
        else:
            blanks.append(line)


def _as_text(cell: Any, where: str) -> Any:
    if isinstance(cell, dict):
        raise CorpusError(f"{where} holds a record, not a text or a list of tokens")
    if isinstance(cell, list) and not _NOT_TOKENS.isdisjoint(map(type, cell)):
        token = next(each for each in cell if type(each) in _NOT_TOKENS)
        raise CorpusError(f"{where} has the token {token!r:.50}, which is no string or integer")
    is_kept = isinstance(cell, str | bytes | list | None) or cell != cell
    return cell if is_kept else str(cell)


def _parquet_cells(
    stream: io.BufferedReader, name: str, columns: Sequence[Column], convert: Convert
) -> Cells:
    with parquet.open_parquet(stream, name) as file, parquet.naming_damage(name):
        paths = [parquet.column_path(file.schema_arrow, each, name) for each in columns]
        batches = file.iter_batches(columns=list(dict.fromkeys(path[0] for path in paths)))
        lists = ([parquet.cells_at(batch, path).to_pylist() for path in paths] for batch in batches)
        for number, row in enumerate((row for some in lists for row in zip(*some, strict=True)), 1):
            where = f"{name}, row {number:,},"
            yield number, [cell if isinstance(cell, str) else convert(cell, where) for cell in row]


def _json_cells(
    lines: Iterable[str], name: str, columns: list[str], errors: str | None, convert: Convert
) -> Cells:
    seen: dict[str, Any] = {}
    n_broken, first_fault, unfound = 0, "", columns
    for number, line in enumerate(lines, 1):
        if not (seen or n_broken or line.strip()):
            continue
        where = f"{name}, line {number:,},"
        try:
            record = _record(line, where)
            cells = [records.field_of(record, column) for column in columns]
            if unfound:
                seen |= dict.fromkeys(records.columns_of(record))
                unfound = [x for x in unfound if records.field_of(record, x) is records.MISSING]
            cells = [None if cell is records.MISSING else convert(cell, where) for cell in cells]
        except CorpusError as error:
            if errors is None:
                raise
            if errors != "ignore":
                raise CorpusError(f"{error}; errors='ignore' (--errors) skips such lines") from None
            cells = [None] * len(columns)
            n_broken, first_fault = n_broken + 1, first_fault or str(error)
        yield number, cells
    if n_broken:
        warn(f"skipped {n_broken:,} broken line(s), which count as empty documents: {first_fault}")
    if unfound:
        raise CorpusError(f"{name} has no column {unfound[0]!r}; it has {list(seen)!r:.300}")


def _record(line: str, where: str) -> dict[str, Any]:
    try:
        return records.parse_record(line) if line.strip() else {}
    except ValueError as error:
        raise CorpusError(f"{where} {error}") from None


def _delimited_cells(
    head: list[str], rest: Iterator[str], name: str, columns: Sequence[Column], given: str | None
) -> Cells:
    # One column finds the delimiter and the header: a name, or else the farthest number.
    column = max(columns, key=lambda each: abs(each) if isinstance(each, int) else math.inf)
    declared = delimited.declared_delimiter(head[0])
    delimiter = given or declared or _delimiter(head, name, column)
    rows: Iterator[tuple[int, Row]]
    rows = islice(split_rows(chain(head, rest), delimiter, strict=name), bool(declared), None)
    n_above, names = _first_row((cells for _, cells in rows), column)
    if len(names) == 1 and len(columns) > 1:
        found = f"is not cut into columns by {delimiter!r}, as in {names[0]!r:.80}"
        raise CorpusError(f"{name} {found}; say what cuts it with delimiter= (--delimiter)")
    places = [place_of(each, names, name) for each in columns]
    if isinstance(column, int):
        yield from ((number, [""] * len(places)) for number in range(1, n_above + 1))
        rows = chain([(1 + bool(declared) + n_above, names)], rows)
    width, has_warned = len(names), False
    while width and not names[width - 1].strip():
        width -= 1
    for number, cells in rows:
        if any(map(str.strip, cells[len(names) :])):
            found = f"has {len(cells)} cells, and its first row {len(names)}"
            advice = f"put quotes round a text that holds {delimiter!r}"
            raise CorpusError(f"{name}, line {number:,}, {found}; {advice}")
        if len(cells) < width and not has_warned and _n_filled(cells):
            has_warned = True
            found = f"has {len(cells)} cell(s), {cells!r:.150}, and its first row {width}"
            advice = "the rest count as empty, so quote any text that holds a line break or a quote"
            warn(f"{name}, line {number:,}, {found}; {advice}")
        yield number, [cells[place] if place < len(cells) else "" for place in places]


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _first_row(rows: Iterator[Row], column: Column) -> tuple[int, list[str]]:
    """Take the header from under any title; or, with none, the first row that is not blank.
    Return how many rows were above it, and its cells."""
    first: list[str] = []
    for n_above, cells in enumerate(rows):
        if isinstance(column, int):
            if len(cells) > 1 or _n_filled(cells):
                return n_above, cells
        elif has_column(cells, column) and (not first or _n_filled(cells) > 1):
            return n_above, cells
        elif _n_filled(cells):
            is_title = _n_filled(cells) == 1 or cells[0].startswith("#")
            first = first or cells
            if not is_title or n_above >= SAMPLE_LINES:
                return n_above, first if is_title else cells
    return 0, first


def _delimiter(head: list[str], name: str, column: Column) -> str:
    """The one that gives the column, and the most rows as wide as the first.
    A table of one column has none, so its name must tell."""
    suffix = table_suffix(name)
    usual, start = "," if suffix == "csv" else "\t", "".join(head)

    def count(rows: list[Row], mark: str) -> float:
        below = iter(rows)
        names = _first_row(below, column)[1]
        is_cut = len(names) > 1 or (suffix, mark) == ("tsv", "\t")
        found = 2 + sum(len(row) == len(names) for row in below) if is_cut else mark == usual
        return found if has_column(names, column) else found / 1e6  # enough to list its columns

    # The mark that comes first wins a tie in a .csv.
    marks = sorted(delimited.MARKS, key=lambda mark: (start + mark).find(mark))
    readings = {mark: [cells for _, cells in split_rows(head, mark)] for mark in marks}
    if delimited.COLONS in start and all(count(readings[mark], mark) < 1 for mark in marks):
        return delimited.COLONS
    return delimited.choose_delimiter(name, head, readings, count, suffix == "csv")
