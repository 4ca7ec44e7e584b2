"""Pairs of sentences, each with a rating of how alike they are."""

import re
import statistics
from dataclasses import dataclass

from fastvec.errors import FormatError
from fastvec.formats.delimited import NUMBER, Row, Table, are_most, number_in, usual_length

_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE].*)?")
_RATING_HEADING = re.compile(r"(?i)score|rating|similarity|label|gold")
_WANTED = "two sentences and a rating"


@dataclass(frozen=True)
class SentencePairs:
    firsts: list[str]
    seconds: list[str]
    ratings: list[float]
    malformed: int = 0


def are_sentence_pairs(table: Table) -> bool:
    """Two columns of texts that are too long for keys, and fractions, which no labels are."""
    try:
        columns = _columns(_rows(table))
    except FormatError:  # the reader of its real kind says more
        return False
    has_ratings = any(are_most(map(NUMBER.fullmatch, x)) and _has_fractions(x) for x in columns)
    return has_ratings and sum(_n_words(cells) >= 4 for cells in columns) == 2


def parse_sentence_pairs(table: Table) -> SentencePairs:
    table.check_columns(_WANTED, 3)
    rows = _rows(table)
    places = [0, 1, 2] if table.columns else _places(table, rows)
    cells = ([row[at] for at in places] for row in rows if len(row) > max(places))
    items = [row for row in cells if all(row) and NUMBER.fullmatch(row[2])]
    if not items:
        raise FormatError(f"{table.name} has no line of {_WANTED}")
    firsts, seconds, ratings = map(list, zip(*items, strict=True))
    return SentencePairs(firsts, seconds, list(map(number_in, ratings)), len(rows) - len(items))


def _rows(table: Table) -> list[Row]:
    def count(rows: list[Row], _: str) -> float:
        return sum(len(row) > 2 and any(map(NUMBER.fullmatch, row)) for row in rows)

    return table.rows(count, "", has_texts=True)


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    """Some rows may have more, as those of the STS Benchmark that name their sources do."""
    length = usual_length(rows)[0]
    return list(zip(*(row[:length] for row in rows if len(row) >= length), strict=True))


def _n_words(cells: tuple[str, ...]) -> float:
    return statistics.median(len(cell.split()) for cell in cells)


def _has_fractions(cells: tuple[str, ...]) -> bool:
    return any(map(_FRACTION.fullmatch, cells))


def _places(table: Table, rows: list[Row]) -> list[int]:
    columns = dict(enumerate(_columns(rows)))
    numeric = [at for at, cells in columns.items() if are_most(map(NUMBER.fullmatch, cells))]
    others = [at for at in columns if at not in numeric]
    texts = others if len(others) == 2 else [at for at in others if _n_words(columns[at]) > 1]
    headed = [at for at in numeric if _RATING_HEADING.search(columns[at][0])]
    ratings = headed or [at for at in numeric if _has_fractions(columns[at])] or numeric
    if not any(NUMBER.fullmatch(cell) for row in rows for cell in row):
        raise FormatError(f"{table.name} has no rating, and a line must be {_WANTED}")
    if len(texts) != 2 or len(ratings) != 1:
        raise table.unclear(f"is not plainly {_WANTED}", rows, _WANTED)
    return texts + ratings
