"""Writing word2vec's vector and vocabulary files, with only such keys as will read back."""

import re
from collections.abc import Iterable

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Array, Floats
from fastvec._text import format_rows
from fastvec.errors import FormatError
from fastvec.formats.output import open_output
from fastvec.formats.word2vec import BOM, HEADER, bare_if_distinct, holds_number, number_at_end

_BLOCK_NUMBERS = 1 << 18


def check_keys(keys: list[bytes], *, allows_nul: bool = True, allowed: bytes = b"") -> None:
    """Refuse keys that would not read back as they are. `allowed` is white space that would."""
    refused = bytes({*b" \t\n\r\v\f", *b"\0" * (not allows_nul)} - {*allowed})
    is_whole, seen = re.compile(b"[^%b]+" % refused).fullmatch, set()
    for key in keys:
        if key in seen or not is_whole(key):
            problem = "comes twice" if key in seen else "is empty or holds white space or a NUL"
            advice = "which this format cannot hold; save as .fv, or use other keys"
            raise FormatError(f"the key {key.decode(errors='replace')!r} {problem}, {advice}")
        seen.add(key)


def write_word2vec(
    name: str,
    keys: list[bytes],
    vectors: Array,
    *,
    binary: bool,
    header: bool,
    allow_spaces: bool = False,
) -> None:
    """Text keeps all the digits of `vectors`, which may be wider than float32."""
    check_keys(keys, allowed=b" " * allow_spaces)
    has_tabs = allow_spaces and _need_tabs(keys, vectors.shape[1], header)
    if keys and not header:
        _check_first_row(keys[0], _text_rows(keys[:1], vectors[:1], has_tabs))
    with open_output(name) as stream:
        if header:
            stream.write(b"%d %d\n" % vectors.shape)
        for some in slices(len(keys), _BLOCK_NUMBERS // vectors.shape[1] + 1):
            block = keys[some], vectors[some]
            stream.write(_binary_rows(*block) if binary else _text_rows(*block, has_tabs))


def _need_tabs(keys: list[bytes], width: int, header: bool) -> bool:
    """Whether only a tab would show where keys with spaces end. Refuses those that none would."""
    read = bare_if_distinct(keys, [key.strip() for key in keys])
    misread = [key for key, back in zip(keys, read, strict=True) if key != back]
    if width == 1 and all(map(number_at_end, keys if header else keys[:1])):
        misread += keys[:1]  # the tab might as well part two numbers
    if misread:
        problem = f"the key {misread[0].decode(errors='replace')!r} would not read back from text"
        raise FormatError(f"{problem}; save as .fv, or use other keys")
    return any(map(holds_number, keys)) or (not header and keys[0].isspace())


def _check_first_row(key: bytes, line: bytes) -> None:
    """Of a file without a header, which a reader has to learn the layout from."""
    if HEADER.match(line) or key.startswith(BOM):
        problem = f"the first row, {line[:40]!r}, would be misread without a header"
        raise FormatError(f"{problem}; keep the header, or put another key first")


def _text_rows(keys: list[bytes], rows: Array, has_tabs: bool) -> bytes:
    if rows.dtype != np.float32:
        numbers = [" ".join(map(str, row)).encode() for row in rows.tolist()]
    elif has_tabs:
        numbers = [line[1:] for line in format_rows([b""] * len(keys), rows).splitlines()]
    else:
        return format_rows(keys, rows)
    layout = b"%b\t%b\n" if has_tabs else b"%b %b\n"
    return b"".join([layout % pair for pair in zip(keys, numbers, strict=True)])


def _binary_rows(keys: list[bytes], rows: Floats) -> bytes:
    numbers, size = rows.tobytes(), 4 * rows.shape[1]
    spans = zip(keys, range(0, len(numbers), size), strict=True)
    return b"".join([b"%b %b\n" % (key, numbers[start : start + size]) for key, start in spans])


def write_vocabulary(name: str, words: Iterable[bytes], numbers: Iterable[int]) -> None:
    with open_output(name) as stream:
        stream.writelines(b"%b %d\n" % pair for pair in zip(words, numbers, strict=True))
