"""Evaluation files: rows of words, perhaps with a score, as people and spreadsheets write them."""

import csv
import re
from dataclasses import dataclass, field

from fastvec.errors import FormatError
from fastvec.formats.streams import PathName, read_lines

_DELIMITERS = ("\t", ";", ",", "|", " ")
_SAMPLE_LINES = 500
_SCORE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


@dataclass
class Questions:
    words: list[list[str]] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)  # of each question; "" before the first
    malformed: int = 0  # lines that are neither rows nor comments: a title or header too


@dataclass
class ScoredPairs:
    words: list[list[str]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    malformed: int = 0


def read_word_list(path: PathName, encoding: str) -> Questions | ScoredPairs:
    """Read analogies or scored pairs, with the delimiter that makes the most rows of either."""
    lines = [line for line in read_lines(path, encoding) if line.strip()]
    sample = lines[:_SAMPLE_LINES]
    delimiter = max(_DELIMITERS, key=lambda each: len(_parse(sample, each).words))
    table = _parse(lines, delimiter)
    if not table.words:
        raise FormatError(f"{path} has no line of four words, or of two words and a score")
    if isinstance(table, ScoredPairs) and all(score.is_integer() for score in table.scores):
        for line in lines:
            if re.fullmatch(r"[^,]+,[^,]+,\d+,\d+\s*", line):
                raise FormatError(
                    f"{path}: {line!r} could hold a decimal comma or two columns; use decimal "
                    "points, or separate the columns with tabs or semicolons"
                )
    return table


def _parse(lines: list[str], delimiter: str) -> Questions | ScoredPairs:
    questions, pairs = Questions(), ScoredPairs()
    section, n_lines = "", 0
    for line in lines:
        cells = _cells(line, delimiter)
        if not cells or cells[0].startswith("#"):
            continue
        if cells[0].startswith(":"):
            section = " ".join(cells)[1:].strip()
            continue
        n_lines += 1
        # SimLex-999 has ten columns, and a part of speech before the score.
        score = next(filter(_SCORE.fullmatch, cells[2 : 4 if len(cells) > 4 else 3]), None)
        if score is not None and all(cells[:2]):
            pairs.words.append(cells[:2])
            pairs.scores.append(float(score.replace(",", ".")))
        if len(cells) == 4 and all(cells):
            questions.words.append(cells)
            questions.sections.append(section)
    # Pairs with a fourth column also parse as questions, and so does their header.
    table = questions if len(questions.words) > 2 * len(pairs.words) else pairs
    table.malformed = n_lines - len(table.words)
    return table


def _cells(line: str, delimiter: str) -> list[str]:
    """Split a line, and drop the empty cells at its ends."""
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    filled = [at for at, cell in enumerate(cells) if cell.strip()]
    return [cell.strip() for cell in cells[filled[0] : filled[-1] + 1]] if filled else []
