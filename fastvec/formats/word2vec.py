"""Reading word2vec's vector and vocabulary files, and GloVe's text ones, which have no header."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import AnyStr

import numpy as np

from fastvec._base.types import Floats, PathName
from fastvec._text import parse_rows
from fastvec.errors import FormatError, warn
from fastvec.formats.slips import first_slip
from fastvec.formats.streams import PEEK_BYTES, read_lines

MAX_ROWS = 2**31 - 1
MAX_WIDTH = 1_000_000
_MAX_LINE_BYTES = 1 << 26
_BLOCK_BYTES = 1 << 20
BOM = b"\xef\xbb\xbf"
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|$)")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_ENDS_IN_NUMBER = re.compile(rb"\S[ \t][-+.,\deE]*\d[ \t]*$")
_LINED_UP = re.compile(rb"\d[ \t]{2,}[-+.\deE]+[ \t]*[\r\n]")  # a row's last two numbers
_FIELD = re.compile(rb"[^ \t]+")
_BLANKS = b" \t"
_NUMBER = re.compile(rb"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)")
_FRACTION = re.compile(rb"[-+]?(\d*\.\d|\d+[eE]-\d)")  # the next row's key may be stuck to it
_COUNTED_WORD = re.compile(r"(.+)[ \t]([0-9]{1,17})")


@dataclass
class _Rows:
    """Rows as they are read. Memory follows what the file holds, never what it promises."""

    name: str
    width: int
    limit: int
    has_header: bool
    after_blank_line: int = -1  # the row that comes after the latest one
    has_tabbed_key: bool = False  # a tab ends it, and spaces part the numbers
    doubtful: list[int] = field(default_factory=list)  # rows that may have a number too many
    keys: list[bytes] = field(default_factory=list)
    numbers: bytearray = field(default_factory=bytearray)

    @property
    def wanted(self) -> int:
        return self.limit - len(self.keys)

    @property
    def vectors(self) -> Floats:
        return np.frombuffer(self.numbers, np.float32).reshape(-1, self.width)

    def error(self, problem: str, kind: type[FormatError] = FormatError) -> FormatError:
        return kind(f"{self.name}, record {len(self.keys) + 1:,}: {problem}")


class _CutShortError(FormatError, EOFError):
    pass


def read_word2vec(
    stream: io.BufferedReader, name: str, *, limit: int | None, partial: bool
) -> tuple[list[bytes], Floats]:
    """Read at most `limit` rows. With `partial`, a file that is cut short gives its whole rows."""
    head = stream.peek()
    header = HEADER.match(head)
    promised, width = (int(header[1]), int(header[2])) if header else (None, 0)
    if header and not (0 < width <= MAX_WIDTH and (partial or int(header[1]) <= MAX_ROWS)):
        promise = f"the header promises {promised:,} vectors of {width:,} numbers"
        limits = f"{MAX_ROWS:,} vectors and 1 to {MAX_WIDTH:,} numbers"
        raise FormatError(f"{name}: {promise}, but the limits are {limits}")
    start = header.end() if header else len(BOM) * head.startswith(BOM)
    stream.read(start)

    body = head[start:]
    is_binary = bool(header) and _is_binary(body, width)
    most = MAX_ROWS if limit is None else limit
    rows = _Rows(name, width or _width_after_tab(name, body), most, bool(header))
    try:
        (_read_binary if is_binary else _read_text)(stream, rows)
        if promised is not None and rows.wanted:
            _check_count(rows, promised)
    except _CutShortError as error:
        if not partial:
            raise FormatError(f"{error}; partial=True (--partial) takes the whole rows") from None
        warn(f"{error}; took the {len(rows.keys):,} whole rows")
    if rows.width == 0:
        raise FormatError(f"{name} holds no vectors")
    if is_binary:
        return rows.keys, rows.vectors
    if rows.width > 1 and _LINED_UP.search(body):
        keys = [key.strip(_BLANKS) for key in rows.keys]
    else:
        keys = bare_if_distinct(rows.keys, [key.strip(_BLANKS) for key in rows.keys])
    _check_width(rows, keys)
    return keys, rows.vectors


def _check_count(rows: _Rows, promised: int) -> None:
    found = len(rows.keys)
    # GloVe's header does not count its last row.
    is_glove = found == promised + 1 and rows.keys[-1].strip() == b"<unk>"
    if found != promised and not is_glove:
        problem = f"the header promises {promised:,} vectors, but there are {found:,}"
        raise _CutShortError(f"{rows.name}: {problem}")


def _check_width(rows: _Rows, keys: list[bytes]) -> None:
    """Keys may end in numbers, but those may also be the vectors' first ones."""
    doubt = f"{rows.name}: by its first line a vector has {rows.width} numbers, but"
    if keys and not rows.has_tabbed_key and all(map(number_at_end, keys)):
        doubt += " every row has more"
        if not all(number_at_end(key).isdigit() for key in keys):
            raise FormatError(f"{doubt}, as in {keys[0][:40]!r}; correct that line")
        warn(f"{doubt}; took those as part of the keys, as in {keys[0][:40]!r}")
    elif rows.doubtful:
        first = f"{keys[rows.doubtful[0]][:40]!r} of record {rows.doubtful[0] + 1:,}"
        warn(
            f"{doubt} {len(rows.doubtful):,} row(s) have more; took those as part of the keys, as "
            f"in {first}. If that is right, put a tab after each key"
        )


def number_at_end(key: bytes) -> bytes:
    """The last of several words, if it is a number."""
    words = key.split()
    return words[-1] if len(words) > 1 and _NUMBER.fullmatch(words[-1]) else b""


def holds_number(key: bytes) -> bool:
    """Whether a word after its first could be taken for part of a vector."""
    return any(_NUMBER.fullmatch(word) or _FRACTION.match(word) for word in key.split()[1:])


def _width_after_tab(name: str, body: bytes) -> int:
    """For a file without a header: how many numbers follow the tab that ends its first key."""
    lines = [line.rstrip() for line in body.splitlines(keepends=True)[:20] if line.strip()]
    if len(lines) > 1 and b"\t" not in lines[-1]:  # `body` may end inside a key
        lines.pop()
    if not lines or b"\t" not in lines[0] or _tabbed_width(lines[0]):
        return 0  # the first row will show it
    keys, _, rests = zip(*(line.partition(b"\t") for line in lines), strict=True)
    # Some programs put a space after the key, and tabs only between the numbers.
    if all(ends := [number_at_end(key) for key in keys]):
        if not all(map(bytes.isdigit, ends)):
            return 0
        are_numbered = len({key.rsplit(None, 1)[0] for key in keys}) < len(set(keys))  # topic 1, 2
        if (
            len(lines) > 1
            and not are_numbered
            and any(map(bytes.isdigit, b" ".join(rests).split()))
        ):
            doubt = f"{name}: took the number in {keys[0][:40]!r} as the start of its vector"
            warn(f"{doubt}, though a tab follows; 'count size' on a first line would settle it")
            return 0
    if len(body) >= PEEK_BYTES - len(BOM) and len(body.splitlines()) == 1:  # the row may go on
        return 0
    numbers = rests[0].split()
    return len(numbers) if all(map(_NUMBER.fullmatch, numbers)) else 0


def _tabbed_width(line: bytes) -> int:
    """How many cells follow a row's only tab, if spaces part them. That tab must end the key."""
    key, _, rest = line.rstrip().partition(b"\t")
    return len(cells) if key and b"\t" not in rest and len(cells := rest.split()) > 1 else 0


def bare_if_distinct(keys: list[AnyStr], bare: list[AnyStr]) -> list[AnyStr]:
    """White space round a key is layout, unless it is all the key has or tells it from another."""
    if bare == keys:
        return keys
    n_spellings = Counter(dict(zip(keys, bare, strict=True)).values())
    pairs = zip(keys, bare, strict=True)
    return [word if word and n_spellings[word] == 1 else key for key, word in pairs]


def _is_binary(body: bytes, width: int) -> bool:
    """Float bytes can look like anything, so the file is binary unless its lines are numbers."""
    lines = [line for line in body.splitlines() if line.strip()][:20]
    if not lines:
        return False
    n_checked = min(width, 64)  # a long row may be cut by the end of `body`
    fields = lines[0].partition(b" " if b" " in lines[0].rstrip() else b"\t")[2].split()
    for numbers in (lines[0].split()[1 : n_checked + 1], fields[-n_checked:]):
        if len(numbers) == n_checked and all(map(_NUMBER.fullmatch, numbers)):
            return False
    return bool(_CONTROL.search(body[:4096])) or not any(map(_ENDS_IN_NUMBER.search, lines))


def _read_binary(stream: io.BufferedReader, rows: _Rows) -> None:
    size, block = 4 * rows.width, b""
    while rows.wanted and (more := stream.read(max(_BLOCK_BYTES, len(block)))):
        block += more
        start, view = 0, memoryview(block)
        for _ in range(rows.wanted):
            gap = block.find(b" ", start)
            if gap < 0 or gap + size >= len(block):
                break
            rows.keys.append(block[start:gap])
            start = gap + 1 + size
            rows.numbers += view[gap + 1 : start]
        block = block[start:]
        if len(block) > _MAX_LINE_BYTES:
            raise rows.error("no key is in sight; this is not a word2vec file")
    _settle_row_ends(rows, block + stream.peek())
    if rows.wanted and block.strip():
        raise rows.error(f"the file ends {len(block):,} bytes into it", _CutShortError)


def _settle_row_ends(rows: _Rows, rest: bytes) -> None:
    """word2vec.c ends each row with a newline, which shows that none slipped; gensim does not."""
    n_ends = sum(key[:1] in (b"\n", b"\r") for key in [*rows.keys[1:], rest[:1]])
    if n_ends < len(rows.keys) and (slip := first_slip(rows.keys, rows.vectors, rest)):
        key = slip[1].lstrip(b"\r\n").decode(errors="replace")
        raise FormatError(
            f"{rows.name}, record {slip[0] + 1:,}: the key {key!r:.50} holds a space, which ends a "
            "key in the binary format; save the vectors as text, or without spaces in the keys"
        )
    bare = [key.lstrip(b"\r\n") for key in rows.keys]
    rows.keys = bare if 2 * n_ends >= len(bare) else bare_if_distinct(rows.keys, bare)


def _whole_lines(stream: io.BufferedReader, rows: _Rows) -> Iterator[bytes]:
    rest = b""
    while more := stream.read(max(_BLOCK_BYTES, len(rest))):
        if b"\r" in more:
            if more.endswith(b"\r") and stream.peek().startswith(b"\n"):
                stream.read(1)
            more = more.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        block = rest + more
        end = block.rfind(b"\n") + 1
        rest = block[end:]
        if len(rest) > _MAX_LINE_BYTES:
            raise rows.error("the line has no end in sight; this is not a vector file")
        if end:
            yield block[:end]
    if rest:
        yield rest + b"\n"


def _read_text(stream: io.BufferedReader, rows: _Rows) -> None:
    for block in _whole_lines(stream, rows):
        start, buffer = 0, None
        while start < len(block) and rows.wanted:
            if rows.width:
                if buffer is None:
                    buffer = np.empty((len(block) // (2 * rows.width) + 1, rows.width), np.float32)
                keys, start = parse_rows(block, start, buffer[: rows.wanted])
                rows.keys += keys
                rows.numbers += buffer[: len(keys)].data
            if start < len(block) and rows.wanted:
                end = block.index(b"\n", start) + 1
                is_last = not block[end : end + 64].strip() and not stream.peek().strip()
                _read_odd_line(block[start : end - 1], rows, is_last)
                start = end
        if not rows.wanted:
            break


def _read_odd_line(line: bytes, rows: _Rows, is_last: bool) -> None:
    """Read a line that the native parser leaves: blank, wrong, or with blanks in its key."""
    matches = list(_FIELD.finditer(line))
    fields = [match[0] for match in matches]
    if not fields:
        rows.after_blank_line = len(rows.keys)
        return
    n_tabbed = _tabbed_width(line)
    # With the width known, a line that starts with a blank may be all numbers.
    most = len(fields) - (not (rows.width or n_tabbed) or matches[0].start() == 0)
    n_numbers = 0
    while n_numbers < most and _NUMBER.fullmatch(fields[-1 - n_numbers]):
        n_numbers += 1
    if rows.width == 0 and n_numbers == 0:
        problem = f"{rows.name} is not a vector file"
        rule = "it should start with 'count size' or with a key and its numbers"
        raise FormatError(f"{problem}: {rule}, but starts with {line[:50]!r}")
    width = rows.width = rows.width or min(n_tabbed, n_numbers) or n_numbers
    if n_numbers < width:
        problem = f"expected {width} numbers after the key, but found {n_numbers}"
        if width < len(fields):
            problem = f"{fields[-1 - n_numbers][:30]!r} is not a number"
        raise rows.error(f"{problem}, in {line[:40]!r}", _CutShortError if is_last else FormatError)

    key = line[: matches[-width].start() - 1]
    ends_at_tab = line[len(key) :].startswith(b"\t")
    has_more_cells = b"\t" in line[len(key) :].rstrip() or width < n_tabbed <= n_numbers
    if b"\t" in key.strip(_BLANKS) and has_more_cells:
        cells = key.strip(_BLANKS).partition(b"\t")[2].split()
        problem = f"expected {width} numbers after the key, but found {width + len(cells)}"
        if wrong := next((cell for cell in cells if not _NUMBER.fullmatch(cell)), None):
            problem = f"{wrong[:30]!r} is not a number"
        raise rows.error(f"{problem}, in {line[:40]!r}")
    if not ends_at_tab and _may_be_of_a_vector(fields[1:-width], rows):
        problem = "a word stands among the numbers"
        if n_numbers > width:
            problem = f"expected {width} numbers after the key, but found {n_numbers}"
        advice = "if a key holds numbers, put a tab after each key"
        if not rows.has_header:
            advice += ", or 'count size' on a first line"
        raise rows.error(f"{problem}, in {line[:40]!r}; is a line end lost? Or {advice}")
    if len(fields) == width and rows.after_blank_line == len(rows.keys):
        raise rows.error("the key seems to be a line end, which a text file cannot hold")
    rows.has_tabbed_key |= n_tabbed == width
    # gensim gives each number a point, so there a whole one can only be the key's.
    last = b"" if ends_at_tab else number_at_end(key)
    if last and (not last.isdigit() or any(n.lstrip(b"-").isdigit() for n in fields[-width:])):
        rows.doubtful.append(len(rows.keys))
    rows.keys.append(key)
    with np.errstate(over="ignore"):
        rows.numbers += np.array([float(text) for text in fields[-width:]], np.float32).data


def _may_be_of_a_vector(words: list[bytes], rows: _Rows) -> bool:
    """Of a key's words after its first. A header vouches for a few whole numbers, as in Route 9."""
    are_numbers = [bool(_NUMBER.fullmatch(word)) for word in words]
    if not rows.has_header and any(are_numbers):
        return True
    runs = (sum(run) for _, run in groupby(are_numbers))
    return max(runs, default=0) >= rows.width or any(map(_FRACTION.match, words))


def read_vocabulary(path: PathName, encoding: str, errors: str = "strict") -> dict[str, int]:
    """word2vec.c's vocabulary and class files: a word and a whole number on each line."""
    found: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, encoding, errors), 1):
        if match := _COUNTED_WORD.fullmatch(line := line.rstrip(" \t")):
            found.setdefault(match[1], int(match[2]))
        elif line:
            raise FormatError(f"{path}, line {number:,}, is not a word and its count: {line!r:.50}")
    words = bare_if_distinct(list(found), [word.strip(" \t") for word in found])
    return dict(zip(words, found.values(), strict=True))
