"""Texts in their order, for a command that answers each and need not keep any."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from itertools import chain
from typing import Any, cast

from fastvec.errors import CorpusError, warn
from fastvec.formats import streams, tables
from fastvec.formats.delimited import Column
from fastvec.formats.parquet import is_parquet
from fastvec.text.blocks import BLOCK_BYTES, delimiter_for, is_missing
from fastvec.text.corpus import Corpus
from fastvec.text.sources import files_of, find_files, native_name


def uncut_texts(
    source: Any,
    column: Column | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Any:
    """The lines or cells of files, or a saved corpus. Any other source is its own texts."""
    if name := native_name(source):
        return Corpus(name)
    if names := files_of(source):
        return chain.from_iterable(arrivals(names, column, delimiter, encoding, errors))
    return source


def arrivals(
    names: Iterable[str], column: Column | None, delimiter: str | None, encoding: str, errors: str
) -> Iterator[Iterable[Any]]:
    """Groups of lines or cells. Whoever writes to a pipe may wait for the answers to one group."""
    encoding, delimiter = streams.check_codec(encoding, errors), delimiter_for(column, delimiter)
    for name in [file for each in names for file in find_files(each)]:
        if column is None and _is_live(name):
            yield from _lines(_as_they_come(name), name, encoding, errors)
            continue
        with streams.open_input(name) as stream:
            if column is not None:
                cells = tables.read_column(stream, name, column, delimiter, encoding, errors)
                yield ("" if is_missing(cell) else cell for cell in cells)
                continue
            if is_parquet(stream.peek()):
                raise CorpusError(f"{name} is a Parquet table; name its texts with --column")
            if tables.table_suffix(name):
                advice = "to read one column, use --column; in Python, pass the column itself"
                warn(f"all of {name} is read as text; {advice}")
            parts = iter(partial(stream.read, BLOCK_BYTES), b"")
            yield chain.from_iterable(_lines(parts, name, encoding, errors))


def _is_live(name: str) -> bool:
    is_stored = streams.can_be_read_twice(name) or streams.is_packed(name)
    return name == streams.STANDARD_INPUT or not is_stored


def _as_they_come(name: str) -> Iterator[bytes]:
    """`open_input` would wait until it had 64 kB to look at."""
    is_standard = name == streams.STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if is_standard else open(name, "rb") as stream:
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # a fast writer then leaves enough for several threads
                fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, BLOCK_BYTES)
        yield from iter(partial(cast(io.BufferedReader, stream).read1, BLOCK_BYTES), b"")


def _lines(parts: Iterable[bytes], name: str, encoding: str, errors: str) -> Iterator[list[str]]:
    """Those that each part completes. They end as those of a `Corpus` do."""
    codec = codecs.getincrementaldecoder("utf-8-sig" if encoding == "utf-8" else encoding)
    decoder = io.IncrementalNewlineDecoder(codec(errors), translate=True)
    begun: list[str] = []
    with streams.decoding(name, encoding, CorpusError):
        for part in parts:
            *lines, rest = decoder.decode(part).split("\n")
            if lines:
                lines[0], begun = "".join([*begun, lines[0]]), []
                yield lines
            begun.append(rest)
        if last := "".join(begun) + decoder.decode(b"", final=True):
            yield [last.removesuffix("\n")]
