"""word2vec's vector and vocabulary files, and the text ones without a header that GloVe writes."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Floats, PathName
from fastvec._text import format_rows, parse_rows
from fastvec.errors import FormatError, warn
from fastvec.formats.output import open_output
from fastvec.formats.streams import read_lines

MAX_ROWS = 2**31 - 1
MAX_WIDTH = 1_000_000
_MAX_LINE_BYTES = 1 << 26
_BLOCK_BYTES = 1 << 20
_BOM = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|$)")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_ENDS_IN_NUMBER = re.compile(rb"\S[ \t][-+.,\deE]*\d[ \t]*$")
_SEPARATOR = re.compile(rb"[ \t]+")
_NUMBER = re.compile(rb"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)")
_COUNTED_WORD = re.compile(r"(.+?)[ \t]+([0-9]{1,17})")


@dataclass
class _Rows:
    """Rows as they are read. Memory follows what the file holds, never what it promises."""

    name: str
    width: int
    limit: int
    keys: list[bytes] = field(default_factory=list)
    numbers: bytearray = field(default_factory=bytearray)

    @property
    def wanted(self) -> int:
        return self.limit - len(self.keys)

    def error(self, problem: str, kind: type[FormatError] = FormatError) -> FormatError:
        return kind(f"{self.name}, record {len(self.keys) + 1:,}: {problem}")


class _CutShortError(FormatError):
    pass


def read_word2vec(
    stream: io.BufferedReader, name: str, *, limit: int | None, partial: bool
) -> tuple[list[bytes], Floats]:
    """Read at most `limit` rows. With `partial`, a file that is cut short gives its whole rows."""
    head = stream.peek()
    header = _HEADER.match(head)
    promised, width = (int(header[1]), int(header[2])) if header else (None, 0)
    if header and not (0 < width <= MAX_WIDTH and (partial or int(header[1]) <= MAX_ROWS)):
        promise = f"the header promises {promised:,} vectors of {width:,} numbers"
        limits = f"{MAX_ROWS:,} vectors and 1 to {MAX_WIDTH:,} numbers"
        raise FormatError(f"{name}: {promise}, but the limits are {limits}")
    start = header.end() if header else len(_BOM) * head.startswith(_BOM)
    stream.read(start)

    rows = _Rows(name, width, MAX_ROWS if limit is None else limit)
    try:
        read = _read_binary if header and _is_binary(head[start:], width) else _read_text
        read(stream, rows)
        if promised is not None and rows.wanted:
            _check_count(rows, promised)
    except _CutShortError as error:
        if not partial:
            raise FormatError(f"{error}; partial=True (--partial) takes the whole rows") from None
        warn(f"{error}; took the {len(rows.keys):,} whole rows")
    if rows.width == 0:
        raise FormatError(f"{name} holds no vectors")
    return rows.keys, np.frombuffer(rows.numbers, np.float32).reshape(-1, rows.width)


def _check_count(rows: _Rows, promised: int) -> None:
    found = len(rows.keys)
    is_glove = found == promised + 1 and rows.keys[-1] == b"<unk>"  # its header leaves that out
    if found != promised and not is_glove:
        problem = f"the header promises {promised:,} vectors, but there are {found:,}"
        raise _CutShortError(f"{rows.name}: {problem}")


def _is_binary(body: bytes, width: int) -> bool:
    """Float bytes can look like anything, so the file is binary unless its lines are numbers."""
    lines = body.lstrip().splitlines()[:20]
    n_checked = min(width, 64)  # a long row may be cut by the end of `body`
    numbers = lines[0].split()[1 : n_checked + 1] if lines else []
    if not lines or (len(numbers) == n_checked and all(map(_NUMBER.fullmatch, numbers))):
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
            # word2vec.c ends a row with a newline; gensim does not.
            rows.keys.append(block[start:gap].lstrip(b"\r\n"))
            start = gap + 1 + size
            rows.numbers += view[gap + 1 : start]
        block = block[start:]
        if len(block) > _MAX_LINE_BYTES:
            raise rows.error("no key is in sight; this is not a word2vec file")
    if rows.wanted and block.strip():
        raise rows.error(f"the file ends {len(block):,} bytes into it", _CutShortError)


def _whole_lines(stream: io.BufferedReader, rows: _Rows) -> Iterator[bytes]:
    rest = b""
    while more := stream.read(max(_BLOCK_BYTES, len(rest))):
        if b"\r" in more:  # a CRLF that is split between two reads only makes a blank line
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
    """Read a line that the native parser leaves: blank, wrong, or with spaces in its key."""
    line = line.strip(b" \t")
    if not line:
        return
    fields = _SEPARATOR.split(line)
    n_numbers = 0
    while n_numbers < len(fields) - 1 and _NUMBER.fullmatch(fields[-1 - n_numbers]):
        n_numbers += 1
    if rows.width == 0 and n_numbers == 0:
        problem = f"{rows.name} is not a vector file"
        rule = "it should start with 'count size' or with a key and its numbers"
        raise FormatError(f"{problem}: {rule}, but starts with {line[:50]!r}")
    rows.width = rows.width or n_numbers
    if n_numbers != rows.width:
        problem = f"expected {rows.width} numbers after the key, but found {n_numbers}"
        if n_numbers < rows.width < len(fields):
            problem = f"{fields[-1 - n_numbers][:30]!r} is not a number"
        is_cut = is_last and n_numbers < rows.width
        raise rows.error(f"{problem}, in {line[:40]!r}", _CutShortError if is_cut else FormatError)
    if any(map(_NUMBER.fullmatch, fields[1:-n_numbers])):
        raise rows.error(f"a word stands among the numbers, in {line[:40]!r}; is a line end lost?")
    rows.keys.append(line.rsplit(None, n_numbers)[0])
    with np.errstate(over="ignore"):
        rows.numbers += np.array([float(text) for text in fields[-n_numbers:]], np.float32).data


def check_keys(keys: list[bytes], *, allows_nul: bool = True) -> None:
    """Refuse keys that would not read back as they are."""
    seen = set()
    for key in keys:
        if key.split() != [key] or key in seen or (not allows_nul and b"\0" in key):
            problem = "comes twice" if key in seen else "is empty or holds white space or a NUL"
            advice = "which this format cannot hold; save as .fv, or use other keys"
            raise FormatError(f"the key {key.decode(errors='replace')!r} {problem}, {advice}")
        seen.add(key)


def write_word2vec(
    name: str,
    keys: list[bytes],
    vectors: Floats,
    *,
    binary: bool,
    header: bool,
    allow_spaces: bool = False,
) -> None:
    check_keys([key.replace(b" ", b"_") for key in keys] if allow_spaces else keys)
    step = _BLOCK_BYTES // (4 * vectors.shape[1]) + 1
    with open_output(name) as stream:
        if header:
            stream.write(b"%d %d\n" % vectors.shape)
        for some in slices(len(keys), step):
            stream.write((_binary_rows if binary else format_rows)(keys[some], vectors[some]))


def _binary_rows(keys: list[bytes], rows: Floats) -> bytes:
    numbers, size = rows.tobytes(), 4 * rows.shape[1]
    spans = zip(keys, range(0, len(numbers), size), strict=True)
    return b"".join([b"%b %b\n" % (key, numbers[start : start + size]) for key, start in spans])


def read_vocabulary(path: PathName, encoding: str, errors: str = "strict") -> dict[str, int]:
    """word2vec.c's vocabulary and class files: a word and a whole number on each line."""
    counts: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, encoding, errors), 1):
        if match := _COUNTED_WORD.fullmatch(line := line.strip(" \t")):
            counts.setdefault(match[1], int(match[2]))
        elif line:
            raise FormatError(f"{path}, line {number:,}, is not a word and its count: {line!r:.50}")
    return counts


def write_vocabulary(name: str, words: Iterable[bytes], numbers: Iterable[int]) -> None:
    with open_output(name) as stream:
        stream.writelines(b"%b %d\n" % pair for pair in zip(words, numbers, strict=True))
