"""The files that score a search: its queries, and which documents are relevant to each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.formats import records
from fastvec.formats.delimited import (
    NUMBER,
    Columns,
    Row,
    Table,
    are_most,
    number_in,
    place_of,
    read_table,
    usual_length,
)
from fastvec.formats.tables import is_json_lines, table_suffix

_Headings = Sequence[re.Pattern[str]]

_ID = r"[ _.-]?(id|no|num|number)"
_QUERY_ID = re.compile(rf"(?i)#?((q|query|topic|question){_ID}|query|topic)")
_DOCUMENT_ID = re.compile(rf"(?i)(d|p|doc|document|corpus|passage){_ID}|doc|document")
_GRADE = re.compile(r"(?i)score|rel|relevance|relevant|label|grade|judge?ment|rating")
_OWN_ID = re.compile(rf"(?i)#?(_?id|(q|query|topic|question){_ID})")
_TEXT = re.compile(r"(?i)(query[ _]?)?text|query|question|claim")
JUDGEMENT_HEADINGS, QUERY_HEADINGS = (_QUERY_ID, _DOCUMENT_ID, _GRADE), (_OWN_ID, _TEXT)


@dataclass(frozen=True)
class Judgements:
    grades: dict[str, dict[str, float]]  # by query and then document; above 0 is relevant
    malformed: int = 0


def plain_id(cell: str) -> str:
    """A data frame turns whole numbers into floats, so 7.0 is 7."""
    whole = cell.strip().removesuffix(".0")
    return whole if whole.isdecimal() else cell.strip()


def headed_places(header: Iterable[Any], headings: _Headings) -> list[int]:
    """The place of each heading in turn, as far as the header has just one column for it."""
    names, places = [str(name).strip() for name in header], []
    for heading in headings:
        found = [at for at, name in enumerate(names) if heading.fullmatch(name)]
        if len(found) > 1:  # as with query_id and query
            found = [at for at in found if re.search(f"(?i){_ID}$", names[at])]
        if len(found) != 1:
            break
        places += found
    return places


def collected(name: str, triples: Iterable[tuple[str, str, float]]) -> dict[str, dict[str, float]]:
    grades: dict[str, dict[str, float]] = {}
    for query, document, grade in triples:
        judged = grades.setdefault(plain_id(query), {})
        if (first := judged.setdefault(plain_id(document), grade)) != grade:
            raise FormatError(
                f"{name} judges document {document!r} for query {query!r} as both {first:g} "
                f"and {grade:g}"
            )
    return grades


def read_judgements(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> Judgements:
    """TREC's `query 0 document grade`, BEIR's `query document grade`, or `query document`; or any
    table or JSON Lines whose headings say which is which."""
    table = read_table(path, encoding, delimiter, columns)
    table.check_columns("the query, the document and its grade", 2, 3)
    rows = _json_rows(table) or table.rows(lambda rows, _: _n_alike(rows), " ", can_span=True)
    if not rows:
        raise FormatError(f"{table.name} has no judgement")
    places, n_above = _under_header(table, rows, JUDGEMENT_HEADINGS)
    places = places or _unheaded_places(table, rows)
    if len(places) == 2 and not table.columns and usual_length(rows)[0] > 2:
        raise table.unclear("has no heading for its grades", rows, "a query, document and grade")
    cells = ([row[at] for at in places] for row in rows[n_above:] if len(row) > max(places))
    filled = ([*row, "1"][:3] for row in cells if all(row))
    triples = [(a, b, number_in(x)) for a, b, x in filled if NUMBER.fullmatch(x)]
    if 2 * len(triples) <= len(rows) - n_above - 2 or not triples:
        raise FormatError(f"few lines of {table.name} are a query, a document and a grade")
    return Judgements(collected(table.name, triples), len(rows) - len(triples))


def read_queries(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> dict[str, str] | list[str]:
    """By their ids, from a table or JSON Lines; or a list, from a file of bare texts."""
    table = read_table(path, encoding, delimiter, columns)
    table.check_columns("two, the query's id and then its text", 2)
    lines = [line.strip() for line in table.lines if line.strip()]
    is_table = table.columns or table.delimiter or table_suffix(table.name)
    if not (rows := _json_rows(table)):
        if lines and not is_table and not are_most("\t" in line for line in lines):
            return lines
        rows = table.rows(lambda rows, _: _n_queries(rows), "", has_texts=True)
    if not rows:
        raise FormatError(f"{table.name} has no query")
    if (texts := headed_places(rows[0], [_TEXT])) and not _has_ids(table, rows):
        return [row[texts[0]] for row in rows[1:] if len(row) > texts[0]]
    places, n_above = _under_header(table, rows, QUERY_HEADINGS)
    if not places and usual_length(rows)[0] == 1:
        if _OWN_ID.fullmatch(rows[0][0]) or are_most(NUMBER.fullmatch(row[0]) for row in rows):
            raise FormatError(f"{table.name} has the ids of queries, but not their texts")
        return [" ".join(row) for row in rows]
    if not places and usual_length(rows)[0] > 2:
        raise table.unclear("has more than two columns", rows, "a query's id and its text")
    own, text = places or (0, 1)
    width = len(rows[n_above - 1]) if n_above else 2
    if wide := next((row for row in rows[n_above:] if len(row) > width), None):
        raise FormatError(f"{table.name} has the row {wide!r:.150}; put quotes round its text")
    return _by_id(table.name, rows[n_above:], own, text)


def _by_id(name: str, rows: list[Row], own: int, text: int) -> dict[str, str]:
    pairs, broken = [], []
    for row in rows:
        if len(row) > max(own, text) and row[own] and row[text]:
            pairs.append((plain_id(row[own]), row[text]))
        else:
            broken.append(row)
    if not pairs:
        raise FormatError(f"{name} has no row with an id and a query")
    if broken:
        warn(f"{name} has {len(broken):,} row(s) with no id or no query, as {broken[0]!r:.80}")
    for each, count in Counter(own for own, _ in set(pairs)).most_common(1):
        if count > 1:
            raise FormatError(f"{name} has {count} queries with the id {each!r:.50}")
    return dict(pairs)


def _has_ids(table: Table, rows: list[Row]) -> bool:
    return bool(table.columns or headed_places(rows[0], [_OWN_ID])) or not rows[0][0]


def _n_alike(rows: list[Row]) -> float:
    length, share = usual_length(rows)
    return share * min(length, 3) if length > 1 else 0


def _n_queries(rows: list[Row]) -> float:
    """Texts hold commas too, but what comes before those is seldom one word."""
    return sum(len(row) > 1 and " " not in row[0] for row in rows)


def _json_rows(table: Table) -> list[Row]:
    """A header of the fields, and a row for each record; or none, if the file is not JSON Lines."""
    found, is_json = [], is_json_lines(table.lines, table.name)
    for number, line in enumerate(table.lines if is_json else (), table.first_line):
        try:
            found += [records.parse_record(line)] if line.strip() else []
        except ValueError as error:
            raise FormatError(f"{table.name}, line {number:,}, {error}") from None
    if not (names := list(dict.fromkeys(name for record in found for name in record))):
        return []
    header = [names[place_of(each, names, table.name)] for each in table.columns or ()] or names
    cells = (map(record.get, header) for record in found)
    return [header, *(["" if cell is None else str(cell) for cell in row] for row in cells)]


def _under_header(table: Table, rows: list[Row], headings: _Headings) -> tuple[list[int], int]:
    """The places that `columns` or a header gives, if either does, and how many rows come first."""
    found = ((headed_places(row, headings), n) for n, row in enumerate(rows[:10], 1))
    places, n_above = next((each for each in found if len(each[0]) > 1), ([], 0))
    if not table.columns:
        return places, n_above
    if any(isinstance(each, str) for each in table.columns):
        first_whole = next((n for n, row in enumerate(rows) if len(row) > 1), 0)
        # A table's header is left as one cell.
        n_above = 1 if is_json_lines(table.lines, table.name) else first_whole
    return list(range(len(table.columns))), n_above


def _unheaded_places(table: Table, rows: list[Row]) -> list[int]:
    length = usual_length(rows)[0]
    seconds = {row[1] for row in rows[len(rows) > 2 :] if len(row) == length > 1}
    has_filler = len(rows) > 2 and seconds <= {"0", "Q0"}
    if length == 4 and (has_filler or len(rows) <= 2 or 8 * len(seconds) < len(rows)):
        return [0, 2, 3]  # the second is TREC's round of judging
    if length in (2, 3) and not has_filler:
        return list(range(length))
    raise table.unclear("is in no usual layout of judgements", rows, "a query, document and grade")
