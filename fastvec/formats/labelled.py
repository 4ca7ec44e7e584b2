"""Texts with labels."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from fastvec.errors import FormatError, warn
from fastvec.formats.delimited import Row, Table, are_most, usual_columns, usual_length

_LABEL_HEADING = re.compile(r"(?i)label|class|category|target|sentiment|topic")
_SPLIT = re.compile(r"(?i)train|test|dev|val|valid|validation|split")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)(__label__\S+)\s*")  # anywhere in a line


@dataclass(frozen=True)
class LabelledTexts:
    labels: list[Row]  # one or more for each text
    texts: list[str]
    malformed: int


def parse_labelled(table: Table) -> LabelledTexts:
    table.check_columns("two, the label and then the text", 2)
    rows = labelled_rows(table, table.spaces)
    pairs = [row for row in rows if len(row) == 2] if table.columns else _pairs(table, rows)
    is_fasttext = are_most("__label__" in "".join(pair) for pair in pairs)
    if not is_fasttext:
        pairs = pairs[_n_titles(table, pairs) :]
    labels, texts = [], []
    for label, text in pairs:
        own = [label] if label else []
        if is_fasttext:
            line = f"{label} {text}"
            own = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
            text = _FASTTEXT_LABEL.sub("", line)
        if own:
            labels.append(own)
            texts.append(text)
    if not labels:
        raise FormatError(f"{table.name} has no lines of a label and a text")
    distinct = dict.fromkeys(label for own in labels for label in own)
    if len(labels) > 20 and 2 * len(distinct) > len(labels) and not is_fasttext:
        raise FormatError(
            f"{table.name} has {len(distinct):,} labels for {len(labels):,} texts, such as "
            f"{labels[0][0]!r:.50}; put a tab between a line's label and its text"
        )
    spellings = {label.casefold(): label for label in distinct}
    if odd := next((each for each in distinct if spellings[each.casefold()] != each), None):
        both = f"{odd!r} and {spellings[odd.casefold()]!r}"
        warn(f"{table.name} has the labels {both}, which count as two; spell them alike if one")
    return LabelledTexts(labels, texts, len(rows) - len(labels))


def labelled_rows(table: Table, spares: str) -> list[Row]:
    def count(rows: list[Row], delimiter: str) -> float:
        """Texts hold marks too, so a mark must cut most rows alike, and cut off a label."""
        length, share = usual_length(rows)
        has_labels = any(_repeats(each) or not are_phrases(each) for each in usual_columns(rows))
        is_fit = delimiter in "\t " or (share > 0.6 and has_labels)
        return share + (delimiter != " ") if length > 1 and is_fit else 0

    return table.rows(count, spares, has_texts=True)


def are_phrases(cells: tuple[str, ...]) -> bool:
    return are_most(" " in cell for cell in cells)


def _repeats(cells: tuple[str, ...]) -> bool:
    return 2 <= len(set(cells[1:])) <= len(cells) / 2


def _pairs(table: Table, rows: list[Row]) -> list[Row]:
    """The longest column is the text. The label is headed so, or is the first that repeats."""
    length = usual_length(rows)[0]
    if length < 2:
        return []
    is_text_last = max(rows[-1], key=len) is rows[-1][-1]
    whole = [
        [*row[: length - 1], " ".join(row[length - 1 :])]  # a text may hold the delimiter
        for row in rows
        if len(row) == length or (len(row) > length and is_text_last)
    ]
    columns = list(zip(*whole, strict=True))
    sizes = [sum(len(x) for x in each if not _FASTTEXT_LABEL.fullmatch(x)) for each in columns]
    texts = columns.pop(sizes.index(max(sizes)))
    headed = [each for each in columns if _heading(each)]
    headed = [each for each in headed if _heading(each) == "label"] or headed
    if len(headed) > 1:
        headed.sort(key=_repeats, reverse=True)
        doubt = f"has several columns of labels, of which {_heading(headed[0])!r} is taken"
        warn(str(table.unclear(doubt, rows, "the label and the text")))
    repeating = (each for each in columns if _repeats(each) and not _are_splits(each))
    labels = headed[0] if headed else next(repeating, columns[0])
    return [[label, text] for label, text in zip(labels, texts, strict=True)]


def _are_splits(cells: tuple[str, ...]) -> bool:
    return all(map(_SPLIT.fullmatch, cells[len(cells) // 2 :]))  # well below any header


def _heading(cells: tuple[str, ...]) -> str:
    named = (cell for cell in cells[:3] if _LABEL_HEADING.fullmatch(cell))
    return next((cell.lower() for cell in named if cells.count(cell) == 1), "")


def _n_titles(table: Table, pairs: list[Row]) -> int:
    """How many first rows are a title or header. No other row has their labels."""
    counts = Counter(label.casefold() for label, _ in pairs)
    top = list(takewhile(lambda pair: counts[pair[0].casefold()] == 1, pairs[:3]))
    others = {label for label, _ in pairs[len(top) :]}

    def is_title(label: str, text: str) -> bool:
        """Unlike a rare label, it has a heading for a text, or is the start of a sentence."""
        is_phrase = " " in label and not any(" " in each for each in others)
        is_capital = label.istitle() and not any(map(str.istitle, others))
        runs_on = any(line.startswith(f"{label} ") for line in table.lines[:10])
        return len(text.split()) <= 2 or is_phrase or (is_capital and runs_on)

    headers = [n for n, (label, _) in enumerate(top, 1) if _LABEL_HEADING.fullmatch(label)]
    if not headers and len(pairs) > 20 and list(counts.values()).count(1) == len(top):
        headers = [n for n, pair in enumerate(top, 1) if is_title(*pair)]
    return max(headers, default=int(bool(top) and len(top[0][1].split()) <= 2))
