"""Dictionaries: a word and its translation on each line."""

import re
from dataclasses import dataclass

from fastvec._base.types import PathName
from fastvec.errors import FormatError
from fastvec.formats.delimited import (
    NUMBER,
    Columns,
    Row,
    places_headed,
    read_table,
    top_rows,
    usual_length,
)

_SOURCE_HEADING = re.compile(r"(?i)#?(source|src|word).{0,5}")
_TARGET_HEADING = re.compile(r"(?i)(target|tgt|trg|translation).{0,5}")


@dataclass(frozen=True)
class WordPairs:
    words: list[Row]
    malformed: int


def read_dictionary(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> WordPairs:
    """Two words on each line. Numbers, or a part of speech, beside them are passed over."""
    table = read_table(path, encoding, delimiter, columns)
    table.check_columns("two, the word and then its translation", 2)
    rows = table.rows(lambda rows, _: len(_entries(rows, bool(columns))), " ")
    entries = _entries(rows, bool(columns))
    n_rows, n_entries = (sum(row[0][:1] != "#" for row in each) for each in (rows, entries))
    malformed = n_rows - n_entries
    if len(entries) < max(malformed, 1):
        advice = "choose two of its columns with columns= (--columns)"
        raise FormatError(
            f"{table.name} is not a dictionary: few of its lines are two words; {advice}"
        )
    entries = table.uncommented(entries, 2)
    words = [[word, each] for word, listed in entries for each in re.split("[,;] +", listed)]
    return WordPairs(words, malformed)


def _entries(rows: list[Row], are_chosen: bool) -> list[Row]:
    for number, row in enumerate(top_rows(rows), 1):
        if headed := places_headed(row, _SOURCE_HEADING, _TARGET_HEADING):
            places = [0, 1] if are_chosen else headed
            below = (each for each in rows[number:] if len(each) > max(places))
            rows = [[each[at] for at in places] for each in below]
            break
    cut = [[x for x in row if not NUMBER.fullmatch(x)] if len(row) > 2 else row for row in rows]
    thirds = {row[2] for row in cut if len(row) == 3}
    if usual_length(cut)[0] == 3 and 4 * len(thirds) < len(cut):
        cut = [row[:2] for row in cut]  # the third repeats, as a part of speech does
    return [row for row in cut if len(row) == 2 and all(row)]
