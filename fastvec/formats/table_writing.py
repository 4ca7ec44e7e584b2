"""Tables for other programs: CSV and TSV, which spreadsheets open, and Parquet."""

import codecs
import math
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import IO, Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.frames import Columns
from fastvec._base.threads import slices
from fastvec._base.types import Array, PathName
from fastvec._text import format_rows
from fastvec.errors import FormatError, warn
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import open_output, split_compression
from fastvec.formats.parquet import PARQUET_SUFFIXES
from fastvec.formats.streams import path_name

Cells = Sequence[Any] | Array

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
# Apostrophes may come first, so that dropping the one that is added always gives the text back.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")
_NEEDS_QUOTES = {",": re.compile(r'[,;"\t\r\n]'), "\t": re.compile(r'["\t\r\n]')}
_SURROGATE = re.compile("[\ud800-\udfff]")
_CELLS_A_BLOCK = 1 << 18
_CELLS_A_ROW_GROUP = 1 << 23


def names_a_table(path: PathName) -> bool:
    stem, _ = split_compression(path_name(path))
    return stem.endswith((*_DELIMITERS, *PARQUET_SUFFIXES))


def check_table_output(path: PathName, inputs: Iterable[PathName] = ()) -> None:
    """Fail before the work, if the table could not be written."""
    if _delimiter(path_name(path)) is None:
        require("pyarrow.parquet")
    check_writable(path, inputs)


def write_table(path: PathName, columns: Columns) -> None:
    """The name picks the format. A cell is a text, a number, a truth value, None or a list."""
    delimiter = _delimiter(name := path_name(path))
    if len(lengths := set(map(len, columns.values()))) != 1:
        raise ValueError(f"a table needs columns of one length, not {sorted(lengths)}")
    headings = valid_texts(name, list(columns))
    cells = [valid_texts(name, each) for each in columns.values()]
    with open_output(name) as stream:
        if delimiter is None:
            _write_parquet(stream, headings, cells)
        else:
            _write_delimited(stream, headings, cells, delimiter)


def _delimiter(name: str) -> str | None:
    """None for Parquet."""
    if not names_a_table(name):
        raise FormatError(f"cannot write a table to {name}; end the name in .csv, .tsv or .parquet")
    stem, compression = split_compression(name)
    if compression and stem.endswith(PARQUET_SUFFIXES):
        raise FormatError(f"cannot write {name}: Parquet is compressed inside; drop {compression}")
    return _DELIMITERS.get("." + stem.rpartition(os.extsep)[2])


def valid_texts(name: str, cells: Cells) -> Cells:
    """Keys may hold bytes that were not UTF-8, for which other programs would refuse the file.

    An array of any but numbers becomes a list.
    """
    if isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biuf":
        return cells
    broken: list[str] = []

    def valid(cell: Any) -> Any:
        if isinstance(cell, str):
            if cell.isascii() or not _SURROGATE.search(cell):
                return cell
            broken.append(cell)
            return _SURROGATE.sub(_escaped, cell)
        if isinstance(cell, list | tuple | np.ndarray):
            return list(map(valid, cell))
        return cell

    mended = list(map(valid, cells))
    if broken:
        some = f"{len(broken):,} text(s) that are not valid UTF-8, such as {broken[0]!r}"
        warn(f"{name} has escapes in {some}")
    return mended


def _escaped(surrogate: re.Match[str]) -> str:
    code = ord(surrogate[0])
    return f"\\x{code & 0xFF:02x}" if 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"


def _write_delimited(stream: IO[bytes], headings: Cells, cells: list[Cells], mark: str) -> None:
    # Without the mark Excel reads UTF-8 as the system's code page. ASCII reads alike in both.
    if not all(map(_is_ascii, [headings, *cells])):
        stream.write(codecs.BOM_UTF8)
    stream.write(mark.join(_text(each, mark) for each in headings).encode() + b"\n")
    runs = [(are_floats, list(run)) for are_floats, run in groupby(cells, _is_float32)]
    for some in slices(len(cells[0]), _CELLS_A_BLOCK // len(cells) + 1):
        parts = []
        for are_floats, run in runs:
            if are_floats:
                parts.append(number_lines(np.stack([each[some] for each in run], 1), mark))
            else:
                parts += [[_cell(cell, mark).encode() for cell in each[some]] for each in run]
        lines = map(mark.encode().join, zip(*parts, strict=True))
        stream.write(b"".join([(line or b'""') + b"\n" for line in lines]))  # none is blank


def _is_ascii(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) or all(str(cell).isascii() for cell in cells)


def _is_float32(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype == np.float32


def number_lines(rows: Array, mark: str) -> list[bytes]:
    """Each row of float32, in enough digits to read back exactly. NaN is an empty cell."""
    text = format_rows([b""] * len(rows), np.ascontiguousarray(rows))
    text = text.replace(b" ", mark.encode())
    if np.isnan(rows).any():
        text = text.replace(b"nan", b"")
    return [line[1:] for line in text.splitlines()]


def _cell(cell: Any, mark: str) -> str:
    if isinstance(cell, int | float | np.number | np.bool_) or cell is None:
        return "" if is_missing(cell) else str(cell)
    # In a CSV every text is quoted, which tells a reader that "007" and "nan" are no numbers.
    text = " ".join(map(str, cell)) if isinstance(cell, list) else str(cell)
    return _text(text, mark, is_quoted=mark == ",")


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell))


def _text(text: str, mark: str, is_quoted: bool = False) -> str:
    if _FORMULA.match(text):  # which a spreadsheet would run, unless an apostrophe comes first
        text = "'" + text
    if is_quoted or _NEEDS_QUOTES[mark].search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _write_parquet(stream: IO[bytes], headings: Cells, cells: list[Cells]) -> None:
    arrow, parquet = require("pyarrow"), require("pyarrow.parquet")
    typed = [each if isinstance(each, np.ndarray) else _of_one_type(each) for each in cells]

    def row_group(some: slice) -> Any:
        return arrow.table([each[some] for each in typed], names=headings)

    # Dictionaries of floats take most of the time, and are then given up.
    with parquet.ParquetWriter(stream, row_group(slice(0)).schema, use_dictionary=False) as writer:
        for some in slices(len(cells[0]), _CELLS_A_ROW_GROUP // len(cells) + 1):
            writer.write_table(row_group(some))


def _of_one_type(cells: Cells) -> Any:
    """A column that mixes texts with numbers, or has integers past 64 bits, becomes texts."""
    arrow = require("pyarrow")
    with suppress(arrow.ArrowException, OverflowError):
        return arrow.array(cells)
    return arrow.array([None if is_missing(cell) else str(cell) for cell in cells])
