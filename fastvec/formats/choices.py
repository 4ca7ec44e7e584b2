"""Multiple-choice questions: synonyms as in the TOEFL, and analogies of pairs as in the SAT.

A row is a stem, its choices and perhaps the answer: a letter, a number, or that choice again.
Without one the first choice is right. A pair is written a:b.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, repeat
from string import ascii_lowercase
from typing import Literal

from fastvec.errors import FormatError
from fastvec.formats.delimited import Row, Table, are_most, top_rows, usual_length

_HEADING = re.compile(r"(?i)(question|stem|choice|option|answer|distractor)[ _]?\w?")
_STEMS = {"question", "stem"}
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_PAIR = re.compile(r"\s*([^\s:]+)\s*:\s*([^\s:]+)\s*")
_ID = re.compile(r"[A-Za-z]{0,2}\d+[.)]?")

Marks = Literal["letters", "numbers", "words", "none"]


@dataclass(frozen=True)
class Choices:
    items: list[list[Row]]  # of each question: the words of its stem, and then of each choice
    answers: list[int]  # from 0
    are_pairs: bool
    marks: Marks  # how the file names the answers
    malformed: int


def parse_choices(table: Table) -> Choices:
    choices = find_choices(table, is_final=True)
    if not choices.items:
        raise FormatError(f"{table.name} has no line of a stem and two or more choices")
    return choices


def find_choices(table: Table, is_final: bool = False) -> Choices:
    if rows := _rows_of_blocks(table.lines):
        return _parse(rows)
    table = replace(table, lines=[re.sub(r" *: *", ":", line) for line in table.lines])
    rows = table.rows(lambda rows, _: len(_parse(rows).items), table.spaces)
    for header in [] if table.columns else top_rows(rows):
        kinds = [found[1].lower() for found in map(_HEADING.fullmatch, header) if found]
        kinds = [kind for kind in kinds if kind != "answer"]
        if len(kinds) > 2 and kinds[0] not in _STEMS and not _STEMS.isdisjoint(kinds):
            raise table.unclear("has choices before the stem", rows, "the stem, choices and answer")
    length = usual_length(rows)[0]
    rows = [row for row in rows if len(row) == length or not row[0].startswith("#")]
    return _parse(table.uncommented(rows, length) if is_final else rows)


def _rows_of_blocks(lines: list[str]) -> list[Row]:
    """Turney's SAT layout: between blank lines, a source, a line for each pair, and a letter."""
    kept = (line.split() for line in lines if not line.startswith("#"))
    blocks = [list(block) for is_filled, block in groupby(kept, bool) if is_filled]
    questions = [block for block in blocks if len(block) > 4 and len("".join(block[-1])) == 1]
    if 2 * len(questions) <= len(blocks) or any(len(block) > 30 for block in blocks):
        return []
    return [[*(":".join(words[:2]) for words in block[1:-1]), block[-1][0]] for block in blocks]


def _parse(rows: list[Row]) -> Choices:
    length, n_rows = usual_length(rows)[0], len(rows)
    rows = [row for row in rows if len(row) >= max(3, length - 2)]
    rows = [row for row in rows if sum(bool(_HEADING.fullmatch(cell)) for cell in row) < 2]
    firsts = [row[0] for row in rows]
    is_id = len(set(firsts)) in (1, len(rows)) and len({re.sub(r"\d", "", x) for x in firsts}) == 1
    if is_id and are_most(map(_ID.fullmatch, firsts)):
        rows = [row[1:] for row in rows]
    rows, answers, marks = _take_answers(rows, length)
    are_pairs = are_most(_PAIR.fullmatch(row[0]) for row in rows)
    if are_most(any(map(_NUMBER.fullmatch, row[1:])) for row in rows):
        return Choices([], [], are_pairs, marks, n_rows)  # ratings, with remarks after them

    items, right = [], []
    for row, answer in zip(rows, answers, strict=True):
        words = [cell.replace(":", " ").split() if are_pairs else cell.split() for cell in row]
        is_whole = all(len(each) == 2 if are_pairs else each for each in words)
        is_whole &= len(set(row[1:])) == len(row) - 1 > 1
        if is_whole and answer is not None and not _NUMBER.fullmatch(row[-1]):
            items.append(words)
            right.append(answer)
    return Choices(items, right, are_pairs, marks, n_rows - len(items))


def _take_answers(rows: list[Row], length: int) -> tuple[list[Row], list[int | None], Marks]:
    """The answers' column may be before the choices, or after them and before any remarks."""
    for at in (-1, 1, 0, *range(3, min(length, 30))):
        questions = [row[:at] + (row[at + 1 :] if at in (0, 1) else []) for row in rows]
        cells = [row[at].lower() if at < len(row) else "" for row in rows]
        bare = [re.sub(r"^\(|(\.0|[.)])$", "", cell) for cell in cells]
        n_choices = usual_length(questions)[0] - 1
        first_number = 0 if bare.count("0") > bare.count(str(n_choices)) else 1
        numbers = [str(first_number + place) for place in range(26)]
        ways: dict[Marks, Iterable[tuple[str, Sequence[str]]]] = {
            "letters": zip(bare, repeat(list(ascii_lowercase))),
            "numbers": zip(bare, repeat(numbers)),
            "words": zip(cells, ([*map(str.lower, row[1:])] for row in questions), strict=True),
        }
        for marks, pairs in ways.items():
            answers = [
                names.index(name) if name in names[: len(row) - 1] else None
                for (name, names), row in zip(pairs, questions, strict=True)
            ]
            if are_most(answer is not None for answer in answers):
                return questions, answers, marks
    return rows, [0] * len(rows), "none"
