"""Evaluation files: rows of words, perhaps with a score, as people and spreadsheets write them."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from fastvec.errors import FormatError
from fastvec.formats.streams import PathName, read_lines

_DELIMITERS = ("\t", ";", ",", "|", " ")
_SAMPLE_LINES = 500
_QUESTION_COLUMNS = [0, 1, 2, 3]
_SCORE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_SCORE_HEADING = re.compile(r"(?i)score|sim|rating|human|mean|gold|related")

Row = list[str]


@dataclass(frozen=True)
class Questions:
    words: list[Row]
    sections: list[str]  # of each question; "" before the first
    malformed: int  # lines that are neither rows nor comments: a title or header too


@dataclass(frozen=True)
class ScoredPairs:
    words: list[Row]
    scores: list[float]
    malformed: int


def read_word_list(path: PathName, encoding: str) -> Questions | ScoredPairs:
    """Read analogies or scored pairs, with the delimiter that makes the most rows of either."""
    lines = [line for line in read_lines(path, encoding) if line.strip()]
    sample = lines[:_SAMPLE_LINES]
    delimiter = max(_DELIMITERS, key=lambda each: len(_parse(sample, each).words))
    table = _parse(lines, delimiter)
    if not table.words:
        raise FormatError(f"{path} has no line of four words, or of two words and a score")
    if isinstance(table, ScoredPairs) and all(score.is_integer() for score in table.scores):
        split_score = re.compile(r"[^,]+,[^,]+,\d+,\d+\s*")
        has_heading = lines[0].count(",") == 3 and not split_score.fullmatch(lines[0])
        line = next(filter(split_score.fullmatch, lines), None)
        if line and not has_heading:
            raise FormatError(
                f"{path}: {line!r} could hold a decimal comma or two columns; use decimal "
                "points, or separate the columns with tabs or semicolons"
            )
    return table


def _parse(lines: list[str], delimiter: str) -> Questions | ScoredPairs:
    rows, sections, section = [], [], ""
    for cells in (_cells(line, delimiter) for line in lines):
        first = next(filter(None, cells), "#")
        if first.startswith(":"):
            section = " ".join(cells).strip()[1:].strip()
        elif not first.startswith("#"):
            rows.append(cells)
            sections.append(section)

    word_columns, score_column = _choose_columns(rows)

    def is_whole(row: Row) -> bool:
        if score_column is None:
            ends_well = len(row) == word_columns[-1] + 1
        else:
            ends_well = len(row) > max(score_column, *word_columns) and _is_score(row[score_column])
        return ends_well and all(row[column] for column in word_columns)

    kept = [at for at, row in enumerate(rows) if is_whole(row)]
    words = [[rows[at][column] for column in word_columns] for at in kept]
    if score_column is None:
        return Questions(words, [sections[at] for at in kept], len(rows) - len(kept))
    scores = [float(rows[at][score_column].replace(",", ".")) for at in kept]
    return ScoredPairs(words, scores, len(rows) - len(kept))


def _is_score(cell: str) -> bool:
    return bool(_SCORE.fullmatch(cell))


def _choose_columns(rows: list[Row]) -> tuple[list[int], int | None]:
    """The columns of the words, and that of the score unless the rows are analogies."""
    lengths = Counter(len(row) for row in rows if len(row) >= 3)
    length = max(lengths, key=lambda each: (lengths[each], each in (3, 4)), default=4)
    typical = [row for row in rows if len(row) >= length]
    if not typical:
        return _QUESTION_COLUMNS, None
    columns = dict(enumerate(zip(*typical, strict=False)))
    numeric = [at for at, cells in columns.items() if 2 * sum(map(_is_score, cells)) >= len(cells)]
    words = [at for at, cells in columns.items() if at not in numeric and any(cells)]
    if len(words) < 2:  # keys that are numbers
        is_question = length == 4 and all(cell.isdecimal() for row in typical for cell in row)
        return (_QUESTION_COLUMNS, None) if is_question else ([0, 1], 2)
    if len(words) == 4 and all(at < words[0] for at in numeric):
        return words, None
    if not numeric:
        return _QUESTION_COLUMNS, None

    # Of several numbers, take the one whose heading says so, or else the first after the words.
    def merit(at: int) -> tuple[bool, bool]:
        return any(map(_SCORE_HEADING.search, columns[at][:3])), at > words[1]

    return words[:2], max(numeric, key=merit)


def _cells(line: str, delimiter: str) -> Row:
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
