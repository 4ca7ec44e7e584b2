"""One column of a CSV, TSV, JSON Lines or Parquet file. Even an empty row gives a cell."""

import csv
import io
import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TypeAlias

from fastvec._base.extras import require
from fastvec.errors import CorpusError, warn
from fastvec.formats.cells import SAMPLE_LINES
from fastvec.formats.streams import PACKED_SUFFIXES, bare_name, decoding

Column: TypeAlias = str | int
_Row: TypeAlias = tuple[int, list[str]]  # the number of its first line, and its cells

_DELIMITERS = ("\t", ",", ";", "|")
_PACKED = "|".join(map(re.escape, PACKED_SUFFIXES))
_TABLE_NAME = re.compile(rf"\.(csv|tsv|jsonl|ndjson)({_PACKED})?$")
_LONGEST_CELL = 2**31 - 1


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


def table_suffix(name: str) -> str | None:
    """Such as "csv", if the name is a text table's."""
    match = _TABLE_NAME.search(bare_name(name))
    return match[1] if match else None


def declared_delimiter(line: str) -> str | None:
    """That of Excel's first line `sep=;`."""
    match = re.fullmatch(r"(?i)sep=(.)\n?", line)
    return match[1] if match else None


def read_column(
    stream: io.BufferedReader, name: str, column: Column, encoding: str, errors: str
) -> Iterator[Any]:
    """Yield texts, lists of tokens and None. A number, from 0, is for a table with no header."""
    if is_parquet(stream.peek()):
        yield from _parquet_cells(stream, name, column)
        return
    with decoding(name, encoding, CorpusError):
        text = io.TextIOWrapper(stream, encoding, errors)
        lines = _without_last_blanks(chain([text.readline().removeprefix("\ufeff")], text))
        head = list(islice(lines, SAMPLE_LINES))
        if not head:
            raise CorpusError(f"{name} is empty")
        first = next(filter(str.strip, head), "")
        if re.match(r"\s*\[\s*(\{|$)|\s*\{\s*$", first):
            raise CorpusError(f"{name} is one JSON value; write it as JSON Lines, a record on each")
        if re.match(r'\s*\{\s*("|\})', first) or table_suffix(name) in ("jsonl", "ndjson"):
            yield from _json_cells(chain(head, lines), name, str(column))
        else:
            yield from _delimited_cells(head, lines, name, column)


def _without_last_blanks(lines: Iterable[str]) -> Iterator[str]:
    blanks: list[str] = []
    for line in lines:
        if line.strip(" \n"):
            yield from blanks
            yield line
            blanks.clear()
        else:
            blanks.append(line)


def _no_such_column(name: str, column: Column, names: Iterable[str]) -> CorpusError:
    return CorpusError(f"{name} has no column {column!r}; it has {list(names)!r:.300}")


def _as_text(cell: Any, where: str) -> Any:
    if isinstance(cell, dict):
        raise CorpusError(f"{where} holds a record, not a text or a list of tokens")
    is_kept = isinstance(cell, str | bytes | list | None) or cell != cell
    return cell if is_kept else str(cell)


def _parquet_cells(stream: io.BufferedReader, name: str, column: Column) -> Iterator[Any]:
    arrow, parquet = require("pyarrow"), require("pyarrow.parquet")
    is_plain_file = name.lower().endswith((".parquet", ".pq")) and os.path.isfile(name)
    try:
        file = parquet.ParquetFile(name if is_plain_file else io.BytesIO(stream.read()))
        names = file.schema_arrow.names
        chosen = names[_place(column, names, name)]
        for batch in file.iter_batches(columns=[chosen]):
            yield from (_as_text(cell, name) for cell in batch.column(0).to_pylist())
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise CorpusError(f"{name} is a damaged Parquet file ({error})") from None


def _json_cells(lines: Iterable[str], name: str, column: str) -> Iterator[Any]:
    seen: dict[str, Any] = {}
    for number, line in enumerate(lines, 1):
        if not (seen or line.strip()):
            continue
        where = f"{name}, line {number:,},"
        try:
            record = json.loads(line.removeprefix("\ufeff"), strict=False) if line.strip() else {}
        except (ValueError, RecursionError) as error:
            raise CorpusError(f"{where} is not JSON ({error})") from None
        if not isinstance(record, dict):
            raise CorpusError(f"{where} is not a JSON object")
        if column not in seen:
            seen |= dict.fromkeys(record)
        yield _as_text(record.get(column), where)
    if column not in seen:
        raise _no_such_column(name, column, seen)


def _loose(heading: str) -> str:
    return heading.strip().casefold()


def _place(column: Column, names: list[str], name: str) -> int:
    if isinstance(column, int):
        if not -len(names) <= column < len(names):
            raise CorpusError(f"{name} has {len(names)} column(s), from 0, so none is {column}")
        return column % len(names)
    for wanted, among in ((column, names), (_loose(column), list(map(_loose, names)))):
        if among.count(wanted) > 1:
            raise CorpusError(f"{name} has several columns named {column!r}")
        if wanted in among:
            return among.index(wanted)
    raise _no_such_column(name, column, names)


def _delimited_cells(
    head: list[str], rest: Iterator[str], name: str, column: Column
) -> Iterator[str]:
    declared = declared_delimiter(head[0])
    delimiter = declared or _delimiter(head, name, column)
    rows = islice(_rows(chain(head, rest), delimiter, name), bool(declared), None)
    n_above, names = _first_row(rows, column)
    place = _place(column, names, name)
    if isinstance(column, int):
        yield from [""] * n_above + [names[place]]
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
            found = f"has {len(cells)} cell(s), and its first row {width}"
            advice = "the rest count as empty, so put quotes round any text that holds a line break"
            warn(f"{name}, line {number:,}, {found}; {advice}")
        yield cells[place] if place < len(cells) else ""


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_column(names: list[str], column: Column) -> bool:
    if isinstance(column, int):
        return -len(names) <= column < len(names)
    return _loose(column) in map(_loose, names)


def _first_row(rows: Iterator[_Row], column: Column) -> tuple[int, list[str]]:
    """Take the header from under any title; or, with none, the first row that is not blank.
    Return how many rows were above it, and its cells."""
    first: list[str] = []
    for n_above, (_, cells) in enumerate(rows):
        if isinstance(column, int):
            if len(cells) > 1 or _n_filled(cells):
                return n_above, cells
        elif _has_column(cells, column) and (not first or _n_filled(cells) > 1):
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
    usual = "," if suffix == "csv" else "\t"
    start = "".join(head).lstrip(" \n")

    def merit(delimiter: str) -> tuple[bool, bool, int, bool, int]:
        names: list[str] = []
        n_regular, rows = 0, _rows(iter(head), delimiter, name)
        with suppress(CorpusError):  # the sample may end between quotes
            names = _first_row(rows, column)[1]
            for _, cells in rows:
                n_regular += len(cells) == len(names)
        may_fit = _has_column(names, column) if names else isinstance(column, int)
        if len(names) > 1 or (suffix == "tsv" and delimiter == usual):
            return may_fit, True, n_regular, delimiter == "\t", -start.find(delimiter)
        return may_fit, False, 0, delimiter == usual, 0

    return max(_DELIMITERS, key=merit)


def _rows(lines: Iterator[str], delimiter: str, name: str) -> Iterator[_Row]:
    """Scripts write tabs with no quoting at all, so a row of theirs is taken as it stands if its
    quotes do not close, or close only in another whole row."""
    csv.field_size_limit(_LONGEST_CELL)
    read_quoted = partial(csv.reader, delimiter=delimiter, strict=True)
    ahead: deque[str] = deque()  # lines that were read for a row and were not part of it
    taken: list[str] = []

    def take() -> str:
        taken.append(ahead.popleft() if ahead else next(lines))
        return taken[-1]

    number = 1
    for line in iter(take, None):
        cells = line.rstrip("\n").split(delimiter)
        if '"' in line:
            more = chain([line], iter(take, None))
            try:
                quoted = next(read_quoted(more, skipinitialspace=delimiter != "\t"))
            except csv.Error as error:
                if delimiter != "\t":
                    where = f"{name}, line {number:,},"
                    raise CorpusError(f"{where} has a stray quote ({error})") from None
                quoted = None
            if quoted is None or (delimiter == "\t" and _are_whole_rows(taken, len(quoted))):
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
            else:
                cells = quoted
        yield number, cells
        number += len(taken)
        taken.clear()


def _are_whole_rows(lines: list[str], n_cells: int) -> bool:
    """Whether each of several lines has as many tabs as the row that they would make together."""
    widths = {line.count("\t") + 1 for line in lines if line.strip()}
    return len(lines) > 1 and len(widths) == 1 and min(widths) >= max(n_cells, 2)
