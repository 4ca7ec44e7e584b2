"""Evaluation files and dictionaries: rows of words, perhaps with a score."""

import re
from collections import Counter
from dataclasses import dataclass

from fastvec._base.types import PathName
from fastvec.errors import FormatError
from fastvec.formats import cells
from fastvec.formats.cells import DELIMITERS, SAMPLE_LINES, Row
from fastvec.formats.streams import read_lines

_QUESTION_COLUMNS = [0, 1, 2, 3]
_SCORE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_SCORE_HEADING = re.compile(r"(?i)score|sim|rating|human|mean|gold|related")
_DICTIONARY_HEADER = re.compile(r"(?i)(source|src|word).{0,5} (target|tgt|trg|translation).{0,5}")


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


@dataclass(frozen=True)
class WordPairs:
    words: list[Row]
    malformed: int


def read_dictionary(path: PathName, encoding: str) -> WordPairs:
    """Two words on each line. Numbers, or a part of speech, beside them are passed over."""
    lines = read_lines(path, encoding)
    delimiter = max(DELIMITERS, key=lambda each: _pair_merit(lines[:SAMPLE_LINES], each))
    table = _parse_pairs(lines, delimiter)
    if len(table.words) < max(table.malformed, 1):
        raise FormatError(f"{path} is not a dictionary: few of its lines are two words")
    return table


def _pair_merit(lines: list[str], delimiter: str) -> float:
    """A comma and a space both cut "dog, hund" in two, and the comma is meant."""
    return len(_parse_pairs(lines, delimiter).words) * (0.5 if delimiter == " " else 1)


def _parse_pairs(lines: list[str], delimiter: str) -> WordPairs:
    rows = cells.split_rows(lines, delimiter)
    cut = [[cell for cell in row if not _is_score(cell)] if len(row) > 2 else row for row in rows]
    thirds = {row[2] for row in cut if len(row) == 3}
    if cells.usual_length(cut)[0] == 3 and 4 * len(thirds) < len(cut):
        cut = [row[:2] for row in cut]  # the third repeats, as a part of speech does
    pairs = [row for row in cut if len(row) == 2 and all(row)]
    n_headers = int(bool(pairs and _DICTIONARY_HEADER.fullmatch(" ".join(pairs[0]))))
    entries = pairs[n_headers:]
    words = [[word, each] for word, listed in entries for each in re.split("[,;] +", listed)]
    return WordPairs(words, len(rows) - len(pairs) + n_headers)


def read_word_list(path: PathName, encoding: str) -> Questions | ScoredPairs:
    return parse_word_list(read_lines(path, encoding), path)


def parse_word_list(lines: list[str], path: PathName) -> Questions | ScoredPairs:
    """Analogies or scored pairs, by the delimiter that makes the most rows of either."""
    lines = [line for line in lines if line.strip()]
    sample = lines[:SAMPLE_LINES]
    delimiter = max(DELIMITERS, key=lambda each: len(_parse(sample, each).words))
    table = _parse(lines, delimiter)
    if not table.words:
        raise FormatError(
            f"{path} has no line of four words, or of two words and a score; name another kind of "
            "set with --kind, and score a dictionary with `fastvec align --test`"
        )
    if isinstance(table, ScoredPairs) and all(score.is_integer() for score in table.scores):
        split_score = re.compile(r"[^,]+,[^,]+,\d+,\d+\s*")
        has_heading = lines[0].count(",") == 3 and not split_score.fullmatch(lines[0])
        line = next(filter(split_score.fullmatch, lines), None)
        if line and not has_heading:
            problem = f"{path}: {line!r} could hold a decimal comma or two columns"
            advice = "use decimal points, or separate the columns with tabs or semicolons"
            raise FormatError(f"{problem}; {advice}")
    return table


def _parse(lines: list[str], delimiter: str) -> Questions | ScoredPairs:
    rows, sections, section = [], [], ""
    for row in (cells.split_cells(line, delimiter) for line in lines):
        first = next(filter(None, row), "#")
        if first.startswith(":"):
            section = " ".join(row).strip()[1:].strip()
        elif not first.startswith("#"):
            rows.append(row)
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
    numeric = [at for at, each in columns.items() if 2 * sum(map(_is_score, each)) >= len(each)]
    words = [at for at, each in columns.items() if at not in numeric and any(each)]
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
