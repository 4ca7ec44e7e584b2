"""Evaluation files and dictionaries: rows of words, perhaps with a score."""

import re
from dataclasses import dataclass
from itertools import takewhile

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats.delimited import Columns, Row, Table, read_table, usual_length

_Cells = dict[int, tuple[str, ...]]  # of each column

_SCORE = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_MEAN = "mean|average|avg|gold"
_EXACT = rf"({_MEAN}|scores?|sim|similarity|ratings?|human|relatedness|[\W_])+$"
_SCORE_HEADINGS = (  # the best first
    rf"(?i)^(?=.*({_MEAN})){_EXACT}",
    rf"(?i)^(?=.*[a-z]){_EXACT}",
    rf"(?i)({_MEAN})(?!ing)|score|sim|rating|human|related",
)
_OTHER_HEADING = re.compile(r"(?i)(^|[^a-z])(id|sd|std|stdev|var)($|[^a-z])|devia|varia|assoc")
_NUMBERED_HEADING = re.compile(r"(.*\D|)\d\d?")
_WORD_HEADING = re.compile(r"(?i)#?(word|term|w)[ _]?[12ab]")
PART_OF_SPEECH = re.compile(r"(?i)[nvajrs]|noun|verb|adj(ective)?|adv(erb)?|(nn|vb|jj|rb).?")
_SECTION = re.compile(r":( .*|\w\w[^:]*)?")  # unlike :) and :smile:
_SOURCE_HEADING = re.compile(r"(?i)#?(source|src|word).{0,5}")
_TARGET_HEADING = re.compile(r"(?i)(target|tgt|trg|translation).{0,5}")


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


def read_dictionary(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> WordPairs:
    """Two words on each line. Numbers, or a part of speech, beside them are passed over."""
    table = read_table(path, encoding, delimiter, columns)
    if table.columns and len(table.columns) != 2:
        raise FormatError(f"{path}: columns must be two, the word and then its translation")
    rows = table.rows(lambda rows, _: len(_entries(rows, bool(columns))), " ")
    entries = _entries(rows, bool(columns))
    malformed = _n_uncommented(rows) - _n_uncommented(entries)
    if len(entries) < max(malformed, 1):
        advice = "choose two of its columns with columns= (--columns)"
        raise FormatError(f"{path} is not a dictionary: few of its lines are two words; {advice}")
    words = [[word, each] for word, listed in entries for each in re.split("[,;] +", listed)]
    return WordPairs(words, malformed)


def _entries(rows: list[Row], are_chosen: bool) -> list[Row]:
    for number, row in enumerate(rows[:3], 1):
        sources, targets = (
            [at for at, cell in enumerate(row) if heading.fullmatch(cell)]
            for heading in (_SOURCE_HEADING, _TARGET_HEADING)
        )
        if len(sources) == len(targets) == 1:
            places = [0, 1] if are_chosen else sources + targets
            below = (each for each in rows[number:] if len(each) > max(places))
            rows = [[each[at] for at in places] for each in below]
            break
    cut = [[cell for cell in row if not _is_score(cell)] if len(row) > 2 else row for row in rows]
    thirds = {row[2] for row in cut if len(row) == 3}
    if usual_length(cut)[0] == 3 and 4 * len(thirds) < len(cut):
        cut = [row[:2] for row in cut]  # the third repeats, as a part of speech does
    return [row for row in cut if len(row) == 2 and all(row)]


def _n_uncommented(rows: list[Row]) -> int:
    return sum(not row[0].startswith("#") for row in rows)


def read_word_list(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> Questions | ScoredPairs:
    return parse_word_list(read_table(path, encoding, delimiter, columns))


def parse_word_list(table: Table) -> Questions | ScoredPairs:
    """Analogies or scored pairs. A line that starts with # or : is a remark if it is no item."""
    if table.columns and len(table.columns) not in (3, 4):
        raise FormatError(f"{table.name}: columns must be two words and a score, or four words")
    rows = table.rows(lambda rows, _: sum(map(_may_be_item, rows)), " :")
    words, score = _choose_columns(table, rows)
    last = max(*words, score or 0)
    items, sections, section, malformed = [], [], "", 0
    for row in rows:
        is_item = len(row) > last and all(row[at] for at in words)
        if score is None:
            is_item &= len(row) == last + 1 and not _SECTION.fullmatch(row[0])
        if is_item and (score is None or _is_score(row[score])):
            items.append(row)
            sections.append(section)
        elif row[0].startswith(":"):
            section = " ".join(row)[1:].strip()
        else:
            malformed += not row[0].startswith("#")
    if not items:
        raise FormatError(
            f"{table.name} has no line of four words, or of two words and a score; name another "
            "kind of set with --kind, and score a dictionary with `fastvec align --test`"
        )
    chosen = [[row[at] for at in words] for row in items]
    if score is None:
        return Questions(chosen, sections, malformed)
    return ScoredPairs(chosen, [_number(row[score]) for row in items], malformed)


def _is_score(cell: str) -> bool:
    return bool(_SCORE.fullmatch(cell))


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _may_be_item(row: Row) -> bool:
    return len(row) == 4 or (len(row) > 2 and any(map(_is_score, row)))


def _are_most(pattern: re.Pattern[str], cells: tuple[str, ...]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells)


def _choose_columns(table: Table, rows: list[Row]) -> tuple[list[int], int | None]:
    """The columns of the words, and that of the score unless the rows are analogies."""
    if table.columns:
        return ([0, 1], 2) if len(table.columns) == 3 else ([0, 1, 2, 3], None)
    rows = [row for row in rows if len(row) > 2 and not _SECTION.fullmatch(row[0])]
    length = usual_length([row for row in rows if _may_be_item(row)])[0]
    rows = [row for row in rows if len(row) >= length]
    columns = dict(enumerate(zip(*rows, strict=False)))
    numeric = {at: each for at, each in columns.items() if _are_most(_SCORE, each)}
    words = {at: each for at, each in columns.items() if at not in numeric and any(each)}
    if not numeric or (len(words) == 4 and max(numeric) < min(words)):
        return list(words) if len(words) == 4 else [0, 1, 2, 3], None
    # A header is the last row before the numbers.
    top = list(takewhile(lambda row: not all(_is_score(row[at]) for at in numeric), rows[:3]))
    header = top[-1] if top else [""] * len(columns)
    named = _headed_scores(numeric, header)
    if len(words) < 2:  # keys that are numbers
        if length == 4 and all(cell.isdecimal() for row in rows for cell in row):
            return [0, 1, 2, 3], None
        if length > 3 and named != [2]:
            raise table.unclear("has keys that are numbers", rows, "two keys and a score")
        return [0, 1], 2

    split_score = re.compile(r"[^,]+,[^,]+,\d+,\d+\s*")
    line = next(filter(split_score.fullmatch, table.lines), None)
    is_headed = any(len(row) == 4 and not _is_score(row[3]) for row in rows[:3])
    if line and not is_headed and not any("." in row[2] for row in rows):
        doubt = f"has the line {line!r}, which could hold a decimal comma or two columns"
        advice = "use decimal points, or give the words' and the score's columns= (--columns)"
        raise FormatError(f"{table.name} {doubt}; {advice}")
    if len(named) > 1:
        doubt = f"has several columns of scores, of which {header[named[0]]!r} is taken"
        warn(str(table.unclear(doubt, rows, "two words and a score")))
    scores = named[:1] or _score_columns(numeric, header, min(words))
    pair = _word_columns(words, header, scores[0])
    if len(scores) > 1 or len(pair) > 2:
        doubt = f"scores in columns {scores}" if len(scores) > 1 else f"words in columns {pair}"
        raise table.unclear(f"could have its {doubt}", rows, "two words and a score")
    return pair, scores[0]


def _raters(numeric: _Cells, header: Row) -> list[int]:
    """The columns whose headings are a numbered series."""
    stems = {at: found[1] for at in numeric if (found := _NUMBERED_HEADING.fullmatch(header[at]))}
    return [at for at, stem in stems.items() if list(stems.values()).count(stem) > 1]


def _headed_scores(numeric: _Cells, header: Row) -> list[int]:
    raters = _raters(numeric, header)
    places = [at for at in numeric if at not in raters and not _OTHER_HEADING.search(header[at])]
    named = ([at for at in places if re.search(each, header[at])] for each in _SCORE_HEADINGS)
    return next(filter(None, named), [])


def _score_columns(numeric: _Cells, header: Row, first_word: int) -> list[int]:
    """Those that could be the score. Numbers before the words only count the rows."""
    places = [at for at in numeric if not _OTHER_HEADING.search(header[at])] or list(numeric)
    places = [at for at in places if at > first_word] or places
    first, *others = ([_number(x) for x in numeric[at] if _is_score(x)] for at in places)
    # A mean has fractions that no rater gives, and whole ratings or counts follow it.
    is_mean = 2 * sum(not (2 * each).is_integer() for each in first) > len(first)
    has_whole = any(all(map(float.is_integer, each)) for each in others)
    return (
        places[:1]
        if is_mean and has_whole and places[0] not in _raters(numeric, header)
        else places
    )


def _word_columns(words: _Cells, header: Row, score: int) -> list[int]:
    """Those that could be the pair, unlike parts of speech, kinds of relation and examples."""
    named = [at for at in words if _WORD_HEADING.fullmatch(header[at])]
    places = [at for at, each in words.items() if not _are_most(PART_OF_SPEECH, each)]
    places = named if len(named) == 2 else places if len(places) > 1 else list(words)
    if places[1] < score:
        places = [at for at in places if at < score]

    def is_remark(cells: tuple[str, ...]) -> bool:
        n_spaces = sum(cell.count(" ") for cell in cells)
        return 4 * len(set(cells)) < len(cells) or n_spaces > 3 * len(cells)

    if len(places) > 2 and any(is_remark(words[at]) for at in places[:2]):
        return places
    return places[:2] + [at for at in places[2:] if not is_remark(words[at])]
