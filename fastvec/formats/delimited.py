"""The one reader of delimited files: it finds the delimiter, cuts rows and picks columns."""

import importlib.util
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeAlias

from fastvec._base.types import PathName
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.streams import path_name, read_lines

Row: TypeAlias = list[str]
Column: TypeAlias = str | int
Columns: TypeAlias = Sequence[Column] | None
Count: TypeAlias = Callable[[list[Row], str], float]  # of the items in rows cut at a delimiter

MARKS = "\t;,|"
COLONS = "::"  # as in MovieLens, which quotes nothing
SAMPLE_LINES = 500
LONGEST_CELL = 1 << 24  # in characters, if it is quoted
# With a decimal point, a decimal comma or a full-width point.
NUMBER = re.compile(r"[-+]?(\d+[.,\uff0e]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_COMMENT = re.compile(r'[\s,;|]*"?#+( |$)')  # #win may be a word
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+("(?![^\t\n])|\Z)')

# `csv.field_size_limit` is the whole process's. An instance of csv's C module has its own.
_spec: Any = importlib.util.find_spec("_csv")
_csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(LONGEST_CELL)


def checked_delimiter(delimiter: object) -> str | None:
    if delimiter in ("\\t", "tab"):  # a tab is hard to type in a shell
        return "\t"
    if delimiter is None or (
        isinstance(delimiter, str) and re.fullmatch(r'[^"\r\n]|::', delimiter)
    ):
        return delimiter
    raise SettingError(f"delimiter must be one character (no quote) or '::', not {delimiter!r}")


def checked_columns(columns: Columns) -> Columns:
    if columns is None:
        return None
    given = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
    if len(given) < 2 or not all(isinstance(each, str | Integral) for each in given):
        raise SettingError(f"columns must list two or more names or numbers, not {columns!r}")
    return [each if isinstance(each, str) else int(each) for each in given]


def number_in(cell: str) -> float:
    """The value of a cell that `NUMBER` matches."""
    return float(cell.replace(",", ".").replace("\uff0e", "."))


def declared_delimiter(line: str) -> str | None:
    """That of Excel's first line `sep=;`."""
    match = re.fullmatch(r'(?i)"?sep=([^"\n])"?[\t;,]*\n?', line)
    return match[1] if match else None


def split_rows(
    lines: Iterable[str], delimiter: str, *, strict: str = "", can_span: bool = True
) -> Iterator[tuple[int, Row]]:
    """Yield the number of each row's first line, and its cells. Lines keep their ends.

    Scripts often write no quoting at all, so a line whose quotes make no sense is cut as it stands.
    With `strict`, the name of a file, that is an error unless the delimiter is a tab.
    """
    rest = iter(lines)
    ahead = deque(islice(rest, SAMPLE_LINES))  # lines that were read and are in no row yet
    sample, taken = "".join(ahead) if delimiter == "\t" else "", list[str]()
    has_strays, n_quotes = '"' in _QUOTED_CELL.sub("", sample), sample.count('"')
    is_quoted = '""' in sample or re.match(r'"[^"\n]*"', sample) is not None
    options = {"delimiter": delimiter, "strict": True, "skipinitialspace": delimiter not in "\t "}

    def take() -> str:
        taken.append(ahead.popleft() if ahead else next(rest))
        return taken[-1]

    def are_tabbed_rows(n_quoted: int) -> bool:
        """Whether the quotes in the lines taken are only text. The file's other quotes may tell."""
        nonlocal is_quoted
        first, *later = (each.count("\t") + 1 for each in taken if each.strip())
        if first < n_quoted or first not in later:
            return not (strict or later) and '"' in cells  # a word list may have the word "
        is_alone = n_quotes < (3 if number <= SAMPLE_LINES else 1) and not is_quoted
        if has_strays or {first} == set(later) != {1} or (is_alone and not strict):
            return True
        if strict and not is_quoted:
            message = (
                f"{strict}, line {number:,}, opens a quote that joins {taken!r:.150}; if these are "
                "rows, put quotes round that text and double those within it; if they are one "
                "text, start the file with a quoted cell, such as a heading"
            )
            if is_alone:
                raise FormatError(message)
            warn(message)
            is_quoted = True
        return False

    number = 1
    for line in iter(take, None):
        cells = line.rstrip("\n").split(delimiter)
        if '"' in line and delimiter != COLONS:
            more = chain([line], iter(take, None) if can_span else [])
            try:
                quoted = next(_csv.reader(more, **options))
            except _csv.Error as error:
                quoted, is_long = None, "limit" in str(error)
                if strict and (delimiter != "\t" or (is_long and not are_tabbed_rows(0))):
                    limit = f"; a quoted cell may have {LONGEST_CELL:,} characters" * is_long
                    found = f"has a stray quote ({error}){limit}"
                    raise FormatError(f"{strict}, line {number:,}, {found}") from None
            if quoted and not (delimiter == "\t" and are_tabbed_rows(len(quoted))):
                cells = quoted
            else:
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
        yield number, cells
        number += len(taken)
        taken.clear()


def plain_cells(text: str, delimiter: str, width: int, marks: str) -> list[str] | None:
    """The cells of whole lines, in one list, several times as fast as `split_rows` gives them.
    None unless each line is `width` bare cells, none of which starts with one of `marks`."""
    mark = re.escape(delimiter)
    cell = rf'[^\s"\0{mark}{re.escape(marks)}][^\s"\0{mark}]*+'
    if not re.fullmatch(rf"(?:{mark.join([cell] * width)}\n)*+", text):
        return None
    return text.replace(delimiter, " ").split()


def usual_length(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    lengths = Counter(map(len, rows))
    length = max(lengths, key=lambda each: (lengths[each], each), default=0)
    return length, lengths[length] / max(len(rows), 1)


def are_most(marks: Iterable[object]) -> bool:
    return sum(1 if each else -1 for each in marks) > 0


def usual_columns(rows: list[Row]) -> list[tuple[str, ...]]:
    length = usual_length(rows)[0]
    return list(zip(*(row for row in rows if len(row) == length), strict=True))


def top_rows(rows: list[Row]) -> list[Row]:
    """Where a header may be: the first three after any comments."""
    return rows[: next((n for n, row in enumerate(rows) if row[0][:1] != "#"), 0) + 3]


def choose_delimiter(
    name: str, lines: list[str], readings: dict[str, list[Row]], count: Count, is_csv: bool = False
) -> str:
    """The delimiter under whose reading `count` finds most items; the first, if there are none.
    A tie is refused, but in a .csv the first stands, with a warning."""
    text = "\n".join(lines[:SAMPLE_LINES])

    def merit(mark: str) -> tuple[float, float]:
        found, half = count(readings[mark], mark), text.count(mark) / 2
        # Spaces, colons and decimal commas cut many files by chance, so must do clearly better.
        if mark in " :" or (mark == "," and len(re.findall(r"\d,(?=\d)", text)) > half):
            if not is_csv or usual_length([row for row in readings[mark] if any(row)])[1] < 1:
                return 0.6 * found, ",: ".index(mark)
            return found, 4 if re.search(r"\d,\d+,\d", text) else 3  # no number has two commas
        if text.count(f"{mark} ") > half and mark != "\t":  # punctuation
            return found, 1 if is_csv and mark == "|" else 2
        # The name .csv speaks against bars, but spreadsheets write semicolons under it.
        return found, 5 if mark == "\t" else 2.5 if is_csv and mark == "|" else 4

    merits = {delimiter: merit(delimiter) for delimiter in readings}
    best = max(merits, key=merits.__getitem__)
    if not merits[best][0]:
        return next(iter(readings))
    for rival in (each for each in merits if merits[each] == merits[best]):
        for one, other in zip(readings[best], readings[rival], strict=False):
            if one != other:
                doubt = f"at {best!r}, as {one!r:.150}, or at {rival!r}, as {other!r:.150}"
                message = f"{name} can be cut {doubt}; say which with delimiter= (--delimiter)"
                if not is_csv:
                    raise FormatError(message)
                warn(f"{message}, or else it is {best!r}")
                return best
    return best


def has_column(names: Row, column: Column) -> bool:
    if isinstance(column, int):
        return -len(names) <= column < len(names)
    return _loose(column) in map(_loose, names)


def place_of(column: Column, names: Row, name: str) -> int:
    """A number is from 0. A name is exact, or else without regard to capitals."""
    if isinstance(column, int):
        if not has_column(names, column):
            raise FormatError(f"{name} has {len(names)} column(s), from 0, so none is {column}")
        return column % len(names)
    for wanted, among in ((column, names), (_loose(column), list(map(_loose, names)))):
        if among.count(wanted) > 1:
            raise FormatError(f"{name} has several columns named {column!r}")
        if wanted in among:
            return among.index(wanted)
    raise FormatError(f"{name} has no column {column!r}; it has {names!r:.300}")


def places_headed(header: Row, *headings: re.Pattern[str]) -> list[int]:
    """The place of each heading; or none, unless the header has just one column for each."""
    found = [[at for at, cell in enumerate(header) if each.fullmatch(cell)] for each in headings]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def unclear_columns(name: str, doubt: str, shown: dict[int, str], wanted: str) -> FormatError:
    """The refusal of a file whose columns can be read in two ways. `shown` has a cell of each."""
    listed = ", ".join(f"{at}: {cell!r:.30}" for at, cell in islice(shown.items(), 20))
    advice = f"give the names or numbers of {wanted} with columns= (--columns)"
    return FormatError(f"{name} {doubt}. Its columns are {listed}; {advice}")


def _loose(heading: str) -> str:
    return heading.strip().casefold()


@dataclass(frozen=True)
class Table:
    """A file that is small enough to hold, with what the user said about its layout."""

    name: str
    lines: list[str]
    delimiter: str | None = None
    columns: Columns = None
    first_line: int = 1

    @property
    def spaces(self) -> str:
        """A space, unless most lines have a tab, which makes spaces part of the cells."""
        filled = filter(None, map(str.strip, self.lines[:SAMPLE_LINES]))
        return "" if are_most("\t" in line for line in filled) else " "

    def rows(
        self, count: Count, spares: str, has_texts: bool = False, can_span: bool = False
    ) -> list[Row]:
        """Trimmed cells, of the chosen `columns` if any, without blank rows and comments.

        Args:
            spares: Delimiters to try beside the usual marks.
            has_texts: Whether a cell may span lines. Spaces then cut off only a line's first word.
            can_span: Whether a quoted cell may span lines all the same, unless spaces cut them.
        """
        sample = self.lines[:SAMPLE_LINES]
        tried = [self.delimiter] if self.delimiter else list(MARKS + spares)
        readings = {each: self._cut(sample, each, has_texts, can_span) for each in tried}

        def count_chosen(rows: list[Row], delimiter: str) -> float:
            header = self._header(rows)
            is_fit = all(has_column(header, each) for each in self.columns or ())
            return count(self._pick(rows), delimiter) + 1e-3 if is_fit else 1e-6 * len(header)

        counter = count_chosen if self.columns else count
        delimiter = choose_delimiter(self.name, sample, readings, counter)
        return self._pick(self._cut(self.lines, delimiter, has_texts, can_span))

    def unclear(self, doubt: str, rows: list[Row], wanted: str) -> FormatError:
        shown = {at: cells[0] for at, cells in enumerate(usual_columns(rows))}
        return unclear_columns(self.name, doubt, shown, wanted)

    def check_columns(self, wanted: str, *lengths: int) -> None:
        """Refuse chosen `columns` that are too few or too many for this kind of file."""
        if self.columns and len(self.columns) not in lengths:
            raise FormatError(f"{self.name}: columns must be {wanted}, not {self.columns}")

    def uncommented(self, items: list[Row], n_words: int) -> list[Row]:
        """Without the comments that have an item's shape. In #oak, the mark could be either."""
        quoted = set(re.findall(r'"(#[^"]+)"', "\n".join(self.lines)))
        marked = {n for n, row in enumerate(items) if row[0][:1] == "#" and row[0] not in quoted}
        has_hashtags = any(word[:1] == "#" for row in items for word in row[1:n_words])
        if has_hashtags or len(marked) in (0, len(items)):
            return items
        counts = Counter(word for row in items for word in row[:n_words])
        top = next(n for n in range(len(items)) if n not in marked)
        comments = {n for n in marked if items[n][0][1:] in counts}  # an item that was taken out
        comments |= {n for n in range(top) if any(counts[x] == 1 for x in items[n][1:n_words])}
        warn(
            f"{self.name} has {len(marked):,} line(s) that could be comments or items, such as "
            f"{items[min(marked)][:n_words]!r:.80}, of which {len(comments):,} count as comments; "
            "put a space after a comment's #, or quotes round a word that starts with one"
        )
        return [row for n, row in enumerate(items) if n not in comments]

    def _cut(self, lines: list[str], delimiter: str, has_texts: bool, can_span: bool) -> list[Row]:
        is_spaced = delimiter == " "
        ended = (f"{' '.join(line.split()) if is_spaced else line}\n" for line in lines)
        cut = split_rows(ended, delimiter, can_span=has_texts or (can_span and not is_spaced))
        if is_spaced and has_texts:
            cut = enumerate((line.split(None, 1) for line in lines), 1)
        rows, margins = [], Counter[int]()
        for number, cells in cut:
            row = [cell.strip() for cell in cells]
            filled = [at for at, cell in enumerate(row) if cell]
            if filled and not _COMMENT.match(lines[number - 1]):
                rows.append(row[: filled[-1] + 1])
                margins[filled[0]] += 1
        margin = margins.most_common(1)[0][0] if rows else 0  # empty columns on the left
        return [row[margin:] or row[-1:] for row in rows] if margin else rows

    def _header(self, rows: list[Row]) -> Row:
        """The row with the columns' names, or else the first of the usual length."""
        names = [each for each in self.columns or () if isinstance(each, str)]
        named = (row for row in rows if names and all(has_column(row, each) for each in names))
        return next(named, None) or [cells[0] for cells in usual_columns(rows)]

    def _pick(self, rows: list[Row]) -> list[Row]:
        if not self.columns:
            return rows
        header = self._header(rows)
        places = [place_of(column, header, self.name) for column in self.columns]
        start = rows.index(header) + 1 if any(isinstance(each, str) for each in self.columns) else 0
        # A title, a header or a short row is left as one cell, which is no item.
        return [
            [row[at] for at in places] if n >= start and len(row) > max(places) else [" ".join(row)]
            for n, row in enumerate(rows)
        ]


def read_table(
    path: PathName, encoding: str, delimiter: str | None = None, columns: Columns = None
) -> Table:
    delimiter, columns = checked_delimiter(delimiter), checked_columns(columns)
    lines = [line.replace("\0", "") for line in read_lines(path, encoding)]
    declared = declared_delimiter(lines[0])
    start = 1 if declared else 0
    return Table(path_name(path), lines[start:], delimiter or declared, columns, start + 1)
