"""Evaluation files whose rows are words: analogies, and pairs with a score."""

import re
from dataclasses import dataclass

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats.delimited import (
    NUMBER,
    Columns,
    Row,
    Table,
    are_most,
    number_in,
    read_table,
    usual_length,
)

_Cells = dict[int, tuple[str, ...]]  # of each column

_MEAN = "mean|average|avg|gold"
_EXACT = rf"({_MEAN}|scores?|sim|similarity|ratings?|human|relatedness|value|[\W_])+$"
_SCORE_HEADINGS = (  # the best first
    rf"(?i)^(?=.*({_MEAN})){_EXACT}",
    rf"(?i)^(?=.*[a-z]){_EXACT}",
    rf"(?i)({_MEAN})(?!ing)|score|sim|rating|human|related",
)
_OTHER_HEADING = re.compile(r"(?i)(^|[^a-z])(id|sd|std|stdev|var)($|[^a-z])|devia|varia|assoc")
_NUMBERED_HEADING = re.compile(r"(.*\D|)\d\d?")
_ID = re.compile(r".*\d")
_WORD_HEADING = re.compile(r"(?i)#?(word|term|w)[ _]?[12ab]")
PART_OF_SPEECH = re.compile(r"(?i)[nvajrs]|noun|verb|adj(ective)?|adv(erb)?|(nn|vb|jj|rb).?")
_SECTION = re.compile(r":( .*|\w[^:]*)?")  # unlike :) and :smile:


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


def read_word_list(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> Questions | ScoredPairs:
    return parse_word_list(read_table(path, encoding, delimiter, columns))


def parse_word_list(table: Table) -> Questions | ScoredPairs:
    """Analogies or scored pairs. A line that starts with # or : is a remark if it is no item."""
    table.check_columns("two words and a score, or four words", 3, 4)
    rows = table.rows(lambda rows, _: sum(map(_may_be_item, rows)), " :")
    words, score = _choose_columns(table, rows)
    last = max(*words, score or 0)
    items, section, malformed = [], "", 0
    for row in rows:
        is_item = len(row) > last and all(row[at] for at in words)
        is_item = is_item and (len(row) == last + 1 if score is None else _is_score(row[score]))
        if is_item and score is None and _SECTION.fullmatch(row[0]):
            is_item = any(line.startswith(f'"{row[0]}"') for line in table.lines)
            if not is_item and len(row[0]) == 2:  # as in :D
                advice = "put a space after its colon, or else quotes round its first word"
                warn(f"{table.name} has {' '.join(row)!r}, which counts as a section; {advice}")
        if is_item:
            items.append([*(row[at] for at in words), section if score is None else row[score]])
        elif row[0].startswith(":"):
            section = " ".join(row)[1:].strip()
        else:
            malformed += not row[0].startswith("#")
    if not items:
        raise FormatError(
            f"{table.name} has no line of four words, or of two words and a score; name another "
            "kind of set with --kind, and score a dictionary with `fastvec align --test`"
        )
    items = table.uncommented(items, len(words))
    if score is None:
        return Questions([row[:4] for row in items], [row[4] for row in items], malformed)
    return ScoredPairs([row[:2] for row in items], [number_in(row[2]) for row in items], malformed)


def _is_score(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def _may_be_item(row: Row) -> bool:
    return len(row) == 4 or (len(row) > 2 and any(map(_is_score, row)))


def _are_half(pattern: re.Pattern[str], cells: tuple[str, ...]) -> bool:
    return not are_most(not pattern.fullmatch(cell) for cell in cells)


def _choose_columns(table: Table, rows: list[Row]) -> tuple[list[int], int | None]:
    """The columns of the words, and that of the score unless the rows are analogies."""
    if table.columns:
        return ([0, 1], 2) if len(table.columns) == 3 else ([0, 1, 2, 3], None)
    rows = [row for row in rows if len(row) > 2 and not _SECTION.fullmatch(row[0])]
    plain = [row for row in rows if _may_be_item(row) and not row[0].startswith("#")] or rows
    length = usual_length(plain)[0]
    rows = [row for row in rows if len(row) >= length]
    columns = dict(enumerate(zip(*(row for row in plain if len(row) >= length), strict=False)))
    numeric = {at: each for at, each in columns.items() if _are_half(NUMBER, each)}
    words = {at: each for at, each in columns.items() if at not in numeric and any(each)}
    if not numeric or (len(words) == 4 and max(numeric) < min(words)):
        return list(words) if len(words) == 4 else [0, 1, 2, 3], None
    # A header is the last row before the numbers, and may be a comment.
    header = [""] * len(columns)
    for row in rows:
        if not all(_is_score(row[at]) for at in numeric):
            header = row
        elif not row[0].startswith("#"):
            break
    scores, is_sure = _score_columns(numeric, header, min(words, default=0))
    if len(words) < 2:  # keys that are numbers
        if length == 4 and all(cell.isdecimal() for row in plain for cell in row):
            return [0, 1, 2, 3], None
        if length > 3 and scores != [2]:
            raise table.unclear("has keys that are numbers", rows, "two keys and a score")
        return [0, 1], 2

    line = next(filter(re.compile(r"[^,]+,[^,]+,\d+,\d+\s*").fullmatch, table.lines), None)
    if line and not (len(header) == 4 and header[3]) and not any("." in row[2] for row in plain):
        doubt = f"has the line {line!r}, which could hold a decimal comma or two columns"
        advice = "use decimal points, or give the words' and the score's columns= (--columns)"
        raise FormatError(f"{table.name} {doubt}; {advice}")
    pair, is_pair_sure = _word_columns(words, header, scores[0])
    if len(scores) > 1 or len(pair) > 2:
        doubt = f"could have its words in columns {pair}, and its scores in {scores}"
        if not (is_sure and is_pair_sure):
            raise table.unclear(doubt, rows, "two words and a score")
        doubt += f", of which {[*pair[:2], scores[0]]} are taken"
        warn(str(table.unclear(doubt, rows, "two words and a score")))
    return pair[:2], scores[0]


def _score_columns(numeric: _Cells, header: Row, first_word: int) -> tuple[list[int], bool]:
    """Those that could be the score, and whether the first is likely, unlike one of the raters."""
    numbered = [at for at in numeric if _NUMBERED_HEADING.fullmatch(header[at])]
    raters = numbered if len(numbered) > 1 else []
    places = [at for at in numeric if not _OTHER_HEADING.search(header[at])] or list(numeric)
    for heading in _SCORE_HEADINGS:
        if named := [at for at in places if at not in raters and re.search(heading, header[at])]:
            return named, True
    places = [at for at in places if at > first_word] or places  # the others count the rows
    if places[0] in raters:
        return places, False
    # A mean has fractions that no rater gives, and whole ratings or counts follow it.
    values = [[number_in(x) for x in numeric[at] if _is_score(x)] for at in places]
    are_means = [are_most(2 * x % 1 for x in each) for each in values]
    if are_means[0] and any(all(map(float.is_integer, each)) for each in values[1:]):
        return places[:1], True
    return places, len(places) < 3 or any(are_means[:2])


def _word_columns(words: _Cells, header: Row, score: int) -> tuple[list[int], bool]:
    """Those that could be the pair, unlike parts of speech, kinds of relation and examples; and
    whether the first two are likely."""
    named = [at for at in words if _WORD_HEADING.fullmatch(header[at])]
    places = [at for at, each in words.items() if not _are_half(PART_OF_SPEECH, each)]
    places = named if len(named) == 2 else places if len(places) > 1 else list(words)
    if places[1] < score:
        places = [at for at in places if at < score]

    def is_remark(at: int) -> bool:
        cells = words[at]
        return 4 * len(set(cells)) < len(cells) or "".join(cells).count(" ") > 3 * len(cells)

    has_ids = [_are_half(_ID, words[at]) for at in places[:2]] == [True, False]
    if has_ids or any(map(is_remark, places[:2])):
        return places, len(places) == 2
    return places[:2] + [at for at in places[2:] if not is_remark(at)], True
