"""Texts with labels, and sentences with parts of speech."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from fastvec.errors import FormatError
from fastvec.formats.cells import Row, possible_delimiters, usual_length

_LABEL_HEADING = re.compile(r"(?i)label|class|category|target|sentiment|topic")
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")


@dataclass(frozen=True)
class LabelledTexts:
    labels: list[str]
    texts: list[str]
    malformed: int


@dataclass(frozen=True)
class TaggedSentences:
    words: list[Row]
    tags: list[Row]
    malformed: int


def parse_labelled(lines: list[str], name: str) -> LabelledTexts:
    """The longest column is the text. The label is headed so, or is the first that repeats."""
    rows = _rows(lines)
    length = usual_length(rows)[0]
    if length < 2:
        raise FormatError(f"{name} has no lines of a label and a text")
    is_text_last = max(rows[-1], key=len) is rows[-1][-1]
    whole = [
        [*row[: length - 1], " ".join(row[length - 1 :])]  # a text may hold the delimiter
        for row in rows
        if len(row) == length or (len(row) > length and is_text_last)
    ]
    columns = list(zip(*whole, strict=True))
    texts = columns.pop(max(range(length), key=lambda at: sum(map(len, columns[at]))))

    def merit(cells: tuple[str, ...]) -> tuple[bool, bool]:
        is_headed = bool(_LABEL_HEADING.fullmatch(cells[0])) and cells.count(cells[0]) == 1
        return is_headed, 2 <= len(set(cells[1:])) <= len(cells) / 2

    labels = max(columns, key=merit)
    counts = Counter(labels)
    has_header = counts[labels[0]] == 1 and len(texts[0].split()) <= 2
    kept = [at for at in range(has_header, len(whole)) if labels[at]]
    if len(kept) > 20 and 2 * len(counts) > len(kept):
        raise FormatError(
            f"{name} has {len(counts):,} labels for {len(kept):,} texts, such as "
            f"{labels[kept[0]]!r:.50}; put a tab between a line's label and its text"
        )
    labelled = [labels[at] for at in kept], [texts[at] for at in kept]
    return LabelledTexts(*labelled, len(rows) - len(kept))


def _rows(lines: list[str]) -> list[Row]:
    filled = [line for line in lines if line.strip(" \t,;|") and not line.startswith("# ")]
    if possible_delimiters(filled) == ("\t",):
        return [[_unquoted(cell.strip()) for cell in line.rstrip().split("\t")] for line in filled]
    for delimiter in ";,|":
        with suppress(csv.Error):
            table = csv.reader((f"{line}\n" for line in filled), delimiter=delimiter)
            rows = [[cell.strip() for cell in row] for row in table]
            length, share = usual_length(rows)
            if length > 1 and share > 0.8 and min(_spaces(rows, length)) < 0.5:
                return rows
    return [line.split(None, 1) for line in filled]


def _spaces(rows: list[Row], length: int) -> list[float]:
    """For each column, the share of cells that hold several words."""
    columns = zip(*(row for row in rows if len(row) == length), strict=True)
    return [sum(" " in cell for cell in cells) / len(cells) for cells in columns]


def _unquoted(cell: str) -> str:
    """A text can start with a quotation, so only a cell that a spreadsheet quoted is changed."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*+"', cell) else cell


def is_conllu(lines: list[str]) -> bool:
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    return 2 * sum(bool(_CONLLU_ROW.fullmatch(row)) for row in rows) > len(rows)


def parse_conllu(lines: list[str], name: str) -> TaggedSentences:
    """The universal tags. Ranges such as 2-3, and empty nodes such as 2.1, are not words."""
    sentences: list[list[Row]] = [[]]
    malformed = 0
    for line in (line.strip() for line in lines if not line.startswith("#")):
        cells = line.split("\t")
        if sentences[-1] and (not line or cells[0] == "1"):
            sentences.append([])
        if not _CONLLU_ROW.fullmatch(line):
            malformed += bool(line)
        elif cells[0].isdecimal():
            sentences[-1].append(cells)
    if not sentences[0]:
        raise FormatError(f"{name} is not CoNLL-U: no line is ten columns with tabs between")
    words, tags = ([[row[at] for row in each] for each in sentences if each] for at in (1, 3))
    return TaggedSentences(words, tags, malformed)
