"""The layout of an edge list, from its first lines: delimiter, comments, header and columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fastvec._base.settings import yes_or_no
from fastvec.errors import FormatError, SettingError
from fastvec.formats import delimited
from fastvec.formats.delimited import Columns, Row, are_most, has_column, place_of, usual_length
from fastvec.formats.streams import check_codec

COMMENT_MARKS = "#%"
SHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"  # which a spreadsheet puts in a cell
# Unlike `delimited.NUMBER` it takes any exponent, so that a weight of 1e-300 is no heading.
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_NOUN = r"(?:[\W_]*(?:node|vertex|id|name))*"
_SOURCE = re.compile(rf"(?i)[#%]?(source|src|from|start|head|origin){_NOUN}")
_TARGET = re.compile(rf"(?i)(target|tgt|dst|dest|destination|to|end|tail){_NOUN}")
_NODE = re.compile(r"(?i)[#%]?(node|vertex|id)([\W_]*id)?")
_LABEL = re.compile(r"(?i)labels?|class|group|category|community")
_END = re.compile(rf"{_NODE.pattern}([\W_]*[12ab])?")
_WEIGHT = re.compile(r"(?i)(edge[\W_]*)?weights?|w")
_MOST_TITLES = 5
_FEWEST_ROW_NUMBERS = 10  # that count up, to look like an index
_FIRST_TIME = 3e8  # in seconds since 1970
_HEADER_ADVICE = "say which with header=True or False (--header, --no-header)"


class EdgeOptions(NamedTuple):
    """`Graph` says what each means."""

    weighted: bool = True
    delimiter: str | None = None
    columns: Columns = None
    header: bool | None = None
    encoding: str = "utf-8"
    has_labels: bool = False  # a row is a node and its label, rather than an edge

    def checked(self) -> "EdgeOptions":
        if len(columns := delimited.checked_columns(self.columns) or []) > 3:
            raise SettingError(f"columns are a source, a target and any weight, not {columns}")
        return EdgeOptions(
            yes_or_no("weighted", self.weighted),
            delimited.checked_delimiter(self.delimiter),
            columns or None,
            None if self.header is None else yes_or_no("header", self.header),
            check_codec(self.encoding),
            self.has_labels,
        )


@dataclass(frozen=True)
class Layout:
    name: str
    delimiter: str
    marks: str = COMMENT_MARKS  # that start a comment even with no space after them
    has_names: bool = False  # for nodes, rather than numbers
    first_line: int = 1  # of the edges
    header: Row | None = None
    width: int = 0
    places: Sequence[int] = ()  # of the source, the target and any weight
    needs: str = "a node"  # what a row that is too short lacks

    def rows(self, lines: Iterable[str], first_line: int = 1) -> Iterator[tuple[int, Row]]:
        """Numbered rows of trimmed cells, without comments, blank rows and empty last cells."""
        marks = re.escape(self.marks) or r"\0"  # which no line has
        comment = re.compile(rf'[\s,;|]*("?[#%]+([\s,;|]|$)|(?!{SHEET_ERROR})[{marks}])')
        bare = (line.replace("\0", "") for line in lines)
        kept = ("" if comment.match(line) else line for line in bare)
        ended = (f"{' '.join(line.split()) if self.delimiter == ' ' else line}\n" for line in kept)
        for number, cells in delimited.split_rows(ended, self.delimiter, can_span=False):
            row = [cell.strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                yield number + first_line - 1, row

    def check_comments(self, lines: list[str], first_line: int = 1) -> None:
        """Among names, a comment such as "#oak elm" could also be an edge."""
        for number, line in enumerate(lines if self.has_names else (), first_line):
            if not line.lstrip().startswith((*self.marks,)):
                continue
            for _, row in replace(self, marks="").rows([line]):
                if len(row) == self.width and not _has_headings(row):
                    raise FormatError(
                        f"{self.name}, line {number:,}, could be a comment or the edge "
                        f"{row!r:.100}; put a space after a comment's mark, or quotes round a node"
                    )

    def unclear_header(self, row: Row, reason: str) -> FormatError:
        doubt = f"starts with {row!r:.100}, which could be a header or an edge"
        return FormatError(f"{self.name} {doubt}, since {reason}; {_HEADER_ADVICE}")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def find_layout(name: str, lines: list[str], options: EdgeOptions) -> Layout | None:
    """None if there are no edges."""
    _refuse_other_formats(name, lines[0])
    declared = delimited.declared_delimiter(lines[0])
    lines = ["", *lines[1:]] if declared else lines
    layout = Layout(name, options.delimiter or declared or _delimiter(name, lines))
    layout = _with_marks(layout, lines)
    numbered = list(layout.rows(lines))
    rows = [row for _, row in numbered]
    if not rows:
        return None
    if all(map(_is_bracketed, rows)):
        raise FormatError(
            f"{name} has brackets round its rows, as in {rows[0]!r:.100}; remove them, or parse "
            "the file and give Graph its rows"
        )
    n_above, has_header = _top(rows, options)
    header, body = rows[n_above] if has_header else None, rows[n_above + has_header :]
    if not body:
        return None
    width = len(header) if header else usual_length(body)[0]
    places = chosen_places(name, header, body, width, options)
    first_line = numbered[n_above + has_header][0]
    layout = replace(layout, first_line=first_line, header=header, width=width, places=places)
    layout.check_comments(lines)
    also = " or its label" if options.has_labels else " or its weight" * (len(places) > 2)
    return replace(layout, needs=f"a node{also}")


def _refuse_other_formats(name: str, first_line: str) -> None:
    """Their rows look like edges, but would make another graph."""
    if re.match(r"%+\s*MatrixMarket", first_line):
        raise FormatError(f"{name} is a Matrix Market file; give Graph scipy.io.mmread(...) of it")
    if re.match(r"%\s*bip\s", first_line):
        raise FormatError(
            f"{name} is a two-sided graph from KONECT, in which one number names a node on each "
            "side; put a letter before the numbers of one column, and remove the first line"
        )


def _is_bracketed(row: Row) -> bool:
    closer = {"(": ")", "[": "]", "{": "}"}.get(row[0][:1])
    return closer is not None and closer not in row[0] and row[-1].endswith(closer)


def _delimiter(name: str, lines: list[str]) -> str:
    def count(rows: list[Row], _: str) -> float:
        length, share = usual_length(rows)
        return share * len(rows) * (length > 1)

    tried = delimited.MARKS + " "
    readings = {each: [row for _, row in Layout(name, each).rows(lines)] for each in tried}
    return delimited.choose_delimiter(name, lines, readings, count)


def _with_marks(layout: Layout, lines: list[str]) -> Layout:
    """A mark with no space after it starts a comment, unless it starts the names of targets."""
    rows = [row for _, row in replace(layout, marks="").rows(lines)]
    if are_most(is_number(row[0]) for row in rows if not row[0].startswith((*COMMENT_MARKS,))):
        return layout
    in_names = {cell[:1] for row in rows for cell in row[1:2]}
    marks = "".join(each for each in COMMENT_MARKS if each not in in_names)
    return replace(layout, marks=marks, has_names=True)


def _has_headings(row: Row) -> bool:
    patterns = _SOURCE, _TARGET, _END, _LABEL
    return sum(any(each.fullmatch(cell) for each in patterns) for cell in row) > 1


def _top(rows: list[Row], options: EdgeOptions) -> tuple[int, bool]:
    """How many rows of titles there are, and whether a header follows them."""
    names = [each for each in options.columns or () if isinstance(each, str)]
    if names and options.header is False:
        raise SettingError("columns can have names only if there is a header")
    width = usual_length(rows)[0]
    usual = [row for row in rows[1:] if len(row) == width]
    numeric = [at for at in range(width) if usual and _is_numeric([row[at] for row in usual])]

    def is_heading(row: Row) -> bool:
        if names:
            return all(has_column(row, each) for each in names)
        is_indexed = width > 2 and row == ["", *map(str, range(width - 1))]  # as pandas writes
        is_indexed |= width > 2 and len(row) == width and not (row[0] or any(map(is_number, row)))
        is_wordy = len(row) == width and any(row[at] and not is_number(row[at]) for at in numeric)
        return is_indexed or is_wordy or _has_headings(row)

    top = rows[: _MOST_TITLES + 1]
    n_titles = next((n for n, row in enumerate(top) if len(row) == width), 0)
    if any(all(map(is_number, row)) for row in top[:n_titles]):
        n_titles = 0  # such a row is a broken edge, or the counts of another format
    if options.header is False:
        return 0, False
    found = [n for n, row in enumerate(top) if is_heading(row)]
    if found and (names or found[0] <= n_titles):
        first = found[0] if names or n_titles not in found else n_titles
        has_second = not names and any(map(_has_headings, rows[first + 1 : first + 2]))
        return first + has_second, True
    is_titled = options.header or 0 in numeric  # among names, a title looks like a broken edge
    return n_titles if is_titled else 0, bool(options.header or names)


def _is_numeric(cells: list[str]) -> bool:
    """The first few may still be titles or headings, which come again in files that were joined."""
    cells = list(dict.fromkeys(cells))
    return all(is_number(cell) or not cell for cell in cells[min(_MOST_TITLES, len(cells) // 2) :])


def chosen_places(
    name: str, header: Row | None, body: list[Row], width: int, options: EdgeOptions
) -> list[int]:
    """Of the source, the target and any weight."""
    names = header or [""] * width
    if options.columns:
        return [place_of(each, names, name) for each in options.columns][: 2 + options.weighted]
    cells = {at: [row[at] for row in body if at < len(row) and row[at]] for at in range(width)}
    # pandas writes no heading over its index.
    used = [at for at in cells if cells[at] and (at or names[0] or not header)]
    wanted = (
        "the node and the label" if options.has_labels else "the source, the target and any weight"
    )
    if len(used) < 2:
        least = "a node and a label" if options.has_labels else "two nodes"
        raise FormatError(
            f"{name} needs {least} in a row, but has {body[0]!r:.100}; if something unusual lies "
            "between them, name it with delimiter= (--delimiter)"
        )

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [at for at in used if pattern.fullmatch(names[at])]

    def unclear(doubt: str) -> FormatError:
        shown = {at: names[at] or cells[at][0] for at in used}
        return delimited.unclear_columns(name, doubt, shown, wanted)

    if options.has_labels:
        nodes, labels = headed(_NODE), headed(_LABEL)
        if len(nodes) == len(labels) == 1:
            return nodes + labels
        if len(used) > 2:
            raise unclear("has more than a node and one label in a row")
        return used[::-1] if labels == used[:1] else used
    weights, ends = headed(_WEIGHT), headed(_SOURCE) + headed(_TARGET)
    if len(headed(_SOURCE)) != 1 or len(ends) != 2:
        ends = [at for at in used if at not in weights]
        if len(ends) < 2 or (len(used) > 2 and _counts_rows(cells[ends[0]])):
            raise unclear("has no two columns that are clearly the nodes")
        if len(ends) > 2 and not all(_is_numeric(cells[at]) for at in ends[2:]):
            raise unclear("has more than two columns that could be nodes")
        ends = ends[:2]
    others = [at for at in used if at not in ends and _is_numeric(cells[at])]
    if not options.weighted or not (weights or others):
        return ends
    if len(weights) == 1:
        return ends + weights
    if (header and names != ["0", "1", "2"]) or len(others) > 1 or _are_times(cells[others[0]]):
        raise unclear("has numbers that may or may not be weights")
    return ends + others


def _counts_rows(cells: list[str]) -> bool:
    counted = ([str(start + n) for n in range(len(cells))] for start in (0, 1))
    return len(cells) >= _FEWEST_ROW_NUMBERS and cells in counted


def _are_times(cells: list[str]) -> bool:
    return all(cell.isdecimal() and float(cell) > _FIRST_TIME for cell in cells)
