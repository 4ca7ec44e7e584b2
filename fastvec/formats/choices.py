"""Multiple-choice questions: synonyms as in the TOEFL, and analogies of pairs as in the SAT.

A row is a stem, its choices and perhaps the answer: a letter, a number, or that choice again.
Without one the first choice is right. A pair is written a:b.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from string import ascii_lowercase

from fastvec.formats.cells import DELIMITERS, SAMPLE_LINES, Row, split_rows, usual_length

_HEADING = re.compile(r"(?i)(question|stem|choice|option|answer|distractor)[ _]?\w?")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_PAIR = re.compile(r"\s*([^\s:]+)\s*:\s*([^\s:]+)\s*")


@dataclass(frozen=True)
class Choices:
    items: list[list[Row]]  # of each question: the words of its stem, and then of each choice
    answers: list[int]  # from 0
    are_pairs: bool
    is_marked: bool  # whether the file named the answers
    malformed: int


def parse_choices(lines: list[str]) -> Choices:
    if rows := _rows_of_blocks(lines):
        return _parse(rows)
    lines = [re.sub(r" *: *", ":", line) for line in lines if line.strip()]

    def merit(delimiter: str) -> tuple[bool, int]:
        n_questions = len(_parse(split_rows(lines[:SAMPLE_LINES], delimiter)).items)
        return 2 * n_questions >= len(lines[:SAMPLE_LINES]) and delimiter != " ", n_questions

    return _parse(split_rows(lines, max(DELIMITERS, key=merit)))


def _rows_of_blocks(lines: list[str]) -> list[Row]:
    """Turney's SAT layout: between blank lines, a source, a line for each pair, and a letter."""
    kept = (line.split() for line in lines if not line.startswith("#"))
    blocks = [list(block) for is_filled, block in groupby(kept, bool) if is_filled]
    questions = [block for block in blocks if len(block) > 4 and len("".join(block[-1])) == 1]
    if 2 * len(questions) <= len(blocks) or any(len(block) > 30 for block in blocks):
        return []
    return [[*(":".join(words[:2]) for words in block[1:-1]), block[-1][0]] for block in blocks]


def _parse(rows: list[Row]) -> Choices:
    n_rows, shortest = len(rows), max(3, usual_length(rows)[0] - 2)
    rows = [row for row in rows if len(row) >= shortest]
    rows = [row for row in rows if sum(bool(_HEADING.fullmatch(cell)) for cell in row) < 2]
    if _are_most([row[0].rstrip(".").isdecimal() for row in rows]):
        rows = [row[1:] for row in rows]
    first_number = 0 if any(row[-1] == "0" for row in rows) else 1
    answers = [_marked_answer(row, first_number) for row in rows]
    if is_marked := _are_most([answer is not None for answer in answers]):
        rows = [row[:-1] for row in rows]
    are_pairs = _are_most([bool(_PAIR.fullmatch(row[0])) for row in rows])

    items, right = [], []
    for row, answer in zip(rows, answers if is_marked else [0] * len(rows), strict=True):
        words = [cell.replace(":", " ").split() if are_pairs else cell.split() for cell in row]
        is_whole = all(len(each) == 2 if are_pairs else each for each in words)
        is_whole &= len(set(row[1:])) == len(row) - 1 > 1
        if is_whole and answer is not None and not _NUMBER.fullmatch(row[-1]):
            items.append(words)
            right.append(answer)
    return Choices(items, right, are_pairs, is_marked, n_rows - len(items))


def _are_most(marks: list[bool]) -> bool:
    return 2 * sum(marks) > len(marks)


def _marked_answer(row: Row, first_number: int) -> int | None:
    choices, mark = row[1:-1], row[-1]
    numbers = [str(first_number + place) for place in range(len(choices))]
    letters = list(ascii_lowercase[: len(choices)])
    for names, name in ((letters, mark.lower()), (numbers, mark), (choices, mark)):
        if name in names:
            return names.index(name)
    return None
