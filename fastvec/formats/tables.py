"""One column of a CSV, TSV, JSON Lines or Parquet file. Even an empty row gives a cell."""

import csv
import io
import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

from fastvec.errors import CorpusError
from fastvec.extras import require
from fastvec.formats.streams import decoding

Column: TypeAlias = str | int

_DELIMITERS = ("\t", ",", ";", "|")
_TABLE_NAME = re.compile(r"(?i)\.(csv|tsv|jsonl|ndjson)(\.(gz|bz2|xz|zst|zip))?$")
_LONGEST_CELL = 2**31 - 1


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


def has_table_name(name: str) -> bool:
    return bool(_TABLE_NAME.search(name))


def read_column(
    stream: io.BufferedReader, name: str, column: Column, encoding: str, errors: str
) -> Iterator[Any]:
    """Yield texts, lists of tokens and None. A number, from 0, is for a table with no header."""
    if is_parquet(stream.peek()):
        yield from _parquet_cells(stream, name, column)
        return
    with decoding(name, encoding, CorpusError):
        text = io.TextIOWrapper(stream, encoding, errors)
        first = text.readline().removeprefix("\ufeff")
        while first.isspace() and isinstance(column, str):
            first = text.readline()
        lines = _without_last_blanks(chain([first], text))
        if re.match(r"\s*\[\s*(\{|$)|\s*\{\s*$", first):
            raise CorpusError(f"{name} is one JSON value; write it as JSON Lines, a record on each")
        if re.match(r'\s*\{\s*("|\})', first):
            yield from _json_cells(lines, name, str(column))
        else:
            yield from _delimited_cells(lines, name, column)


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


def _place(column: Column, names: list[str], name: str) -> int:
    if isinstance(column, int):
        if not -len(names) <= column < len(names):
            raise CorpusError(f"{name} has {len(names)} column(s), from 0, so none is {column}")
        return column % len(names)
    loose = [each.strip().casefold() for each in names]
    for wanted, among in ((column, names), (column.strip().casefold(), loose)):
        if among.count(wanted) > 1:
            raise CorpusError(f"{name} has several columns named {column!r}")
        if wanted in among:
            return among.index(wanted)
    raise _no_such_column(name, column, names)


def _delimited_cells(lines: Iterator[str], name: str, column: Column) -> Iterator[str]:
    first = next(lines, "")
    if declared := re.fullmatch(r"(?i)sep=(.)\n", first):  # Excel's
        delimiter, first = declared[1], next(lines, "")
    else:
        delimiter = _delimiter(first, name)
    rows = _rows(chain([first], lines), delimiter, name)
    _, names = next(rows)
    place = _place(column, names, name)
    if isinstance(column, int):
        yield names[place]
    for number, cells in rows:
        if any(map(str.strip, cells[len(names) :])):
            raise CorpusError(
                f"{name}, line {number:,}, has {len(cells)} cells, and its first row {len(names)}; "
                f"put quotes round a text that holds {delimiter!r}"
            )
        yield cells[place] if place < len(cells) else ""


def _delimiter(first: str, name: str) -> str:
    """The first outside quotes. A table of one column has none, so its name must tell."""
    outside = re.sub(r'"[^"]*("|$)', "", first)
    found = [each for each in _DELIMITERS if each in outside]
    return (
        "\t"
        if "\t" in found or (not found and ".csv" not in name.lower())
        else min(found or [","], key=outside.find)
    )


def _rows(lines: Iterator[str], delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """With the number of each row's first line. Scripts write tabs with no quoting at all, so a row
    of theirs whose quotes do not close is taken as it stands."""
    csv.field_size_limit(_LONGEST_CELL)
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
                cells = next(
                    csv.reader(
                        more, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
                    )
                )
            except csv.Error as error:
                if delimiter != "\t":
                    raise CorpusError(
                        f"{name}, line {number:,}, has a stray quote ({error})"
                    ) from None
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
        yield number, cells
        number += len(taken)
        taken.clear()
