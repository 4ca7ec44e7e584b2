"""Tables of a word and its group, which colour a plot."""

import re

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats.delimited import Columns, Row, places_headed, read_table, usual_length

_KEY_HEADING = re.compile(r"(?i)#?(word|term|token|key|item|node|doc(ument)?|tag|id|name)s?")
_GROUP_HEADING = re.compile(r"(?i)(group|cluster|class|label|category|topic|kind|type)s?")


def read_groups(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> list[Row]:
    """Rows of a word and then its group. A header with the usual names may order them otherwise."""
    table = read_table(path, encoding, delimiter, columns)
    table.check_columns("two, the word and then its group", 2)
    rows = table.rows(_n_pairs, " ", can_span=True)
    if not table.columns:
        if (headed := _under_header(rows)) is not None:
            rows = headed
        elif usual_length([row for row in rows if len(row) > 1])[0] > 2:
            raise table.unclear("has over two columns", rows, "a word and its group")
    pairs = [row for row in rows if len(row) == 2 and all(row)]
    if not pairs:
        raise FormatError(f"{table.name} has no line with a word and then its group")
    if odd := [row for row in rows[rows.index(pairs[0]) :] if len(row) != 2 or not all(row)]:
        warn(
            f"{table.name} has {len(odd):,} line(s) that are not a word and a group: {odd[0]!r:.80}"
        )
    return pairs


def _n_pairs(rows: list[Row], _: str) -> int:
    """A header that the delimiter cuts is a surer sign than any number of rows."""
    return sum(len(row) > 1 for row in rows) + len(rows) * (_under_header(rows) is not None)


def _under_header(rows: list[Row]) -> list[Row] | None:
    for number, row in enumerate(rows[:5], 1):
        if places := places_headed(row, _KEY_HEADING, _GROUP_HEADING):
            return [[each[at] for at in places if at < len(each)] for each in rows[number:]]
    return None
