"""Lines of a small table, as people and spreadsheets write them."""

import csv
from collections import Counter
from collections.abc import Iterable

DELIMITERS = ("\t", ";", ",", "|", " ")
SAMPLE_LINES = 500

Row = list[str]


def possible_delimiters(lines: list[str]) -> tuple[str, ...]:
    """Where most lines have a tab, a space is part of a cell."""
    filled = [line for line in map(str.strip, lines[:SAMPLE_LINES]) if line]
    has_tabs = 2 * sum("\t" in line for line in filled) > len(filled)
    return ("\t",) if has_tabs else DELIMITERS


def split_cells(line: str, delimiter: str) -> Row:
    """Split a line, and drop the empty cells at its end."""
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_rows(lines: Iterable[str], delimiter: str) -> list[Row]:
    """The rows that are neither empty nor comments, without any empty columns on their left."""
    rows = [split_cells(line, delimiter) for line in lines]
    rows = [row for row in rows if not next(filter(None, row), "#").startswith("#")]
    margins = [next(at for at, cell in enumerate(row) if cell) for row in rows]
    margin = Counter(margins).most_common(1)[0][0] if rows else 0
    return [row[margin:] for row in rows]


def usual_length(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    lengths = Counter(map(len, rows))
    length = max(lengths, key=lambda each: (lengths[each], each), default=0)
    return length, lengths[length] / max(len(rows), 1)
