"""Files of document tags: a line for each document, with tabs between its tags."""

import csv
import re

from fastvec.errors import FormatError
from fastvec.formats.streams import read_lines
from fastvec.formats.tables import declared_delimiter, table_suffix


def read_tags(name: str, encoding: str) -> list[list[str]]:
    """Cells may be quoted, as spreadsheets write them."""
    lines = [line.replace("\0", "") for line in read_lines(name, encoding)]
    declared = declared_delimiter(lines[0])
    start = 1 if declared else 0
    while len(lines) > start + 1 and not lines[-1].strip(" \t,;"):
        lines.pop()
    delimiter = declared or _delimiter(lines, name)
    tags = []
    for number, line in enumerate(lines[start:], start + 1):
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise FormatError(f"{name}, line {number:,}: {error}") from None
        tags.append([cell.strip() for cell in cells if cell.strip()])
        if not tags[-1]:
            raise FormatError(f"{name}, line {number:,}, has no tag; each document needs one")
    return tags


def _delimiter(lines: list[str], name: str) -> str:
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    in_all = [each for each in "\t,;" if all(each in line for line in unquoted)]
    has_tabs = any("\t" in line.strip() for line in unquoted)
    if table_suffix(name) == "csv":
        return in_all[0] if in_all else "\t" if has_tabs else ","
    if in_all and in_all[0] != "\t" and not has_tabs:
        advice = "put tabs between tags, or quotes round a tag that holds one"
        raise FormatError(f"every line of {name} holds {in_all[0]!r}; {advice}")
    return "\t"
