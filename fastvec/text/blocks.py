"""Turns any source into blocks: UTF-8 text for the scanner, or tokens that are already cut."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, islice
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.types import Token
from fastvec._text import TEXT_PADDING
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats import streams, tables
from fastvec.formats.delimited import Column, checked_delimiter
from fastvec.formats.parquet import is_parquet
from fastvec.formats.records import MISSING, field_of
from fastvec.formats.signatures import is_native, is_utf16
from fastvec.text.settings import TextSettings
from fastvec.text.sources import FileName, find_files
from fastvec.text.stems import Stemmed

BLOCK_BYTES = 1 << 20
BLOCK_TOKENS = 1 << 13  # few enough for their objects to stay in the cache
MAX_TOKEN_BYTES = 1 << 26
MAX_LINE_BYTES = 1 << 30  # where lines are cleaned, and so must be held whole
_READY = (str, list)
SEPARATORS = [bytes([byte]) for byte in b" \n\t\r\v\f\0"]


@dataclass(frozen=True)
class TextBlock:
    """UTF-8 that ends between two tokens, with the scanner's padding. If it is yet to be cleaned,
    it ends between two lines."""

    data: bytes
    name: str
    errors: str
    starts_file: bool


@dataclass
class TokenBlock:
    tokens: list[Token] = field(default_factory=list)
    document_ends: list[int] = field(default_factory=list)
    is_stemmed: bool = False


Block: TypeAlias = TextBlock | TokenBlock


@dataclass(frozen=True)
class BlockReader:
    text_settings: TextSettings
    encoding: str
    errors: str
    column: Column | None = None
    delimiter: str | None = None
    n_threads: int = 1  # for a tokeniser that has threads of its own

    @cached_property
    def _takes_pieces(self) -> bool:
        return self.text_settings.tokenizer.takes_pieces

    def blocks(self, source: Any) -> Iterator[Block]:
        if isinstance(source, str | os.PathLike):
            source = [FileName(streams.path_name(source))]
        if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
            raise CorpusError(f"a corpus is a path or an iterable of documents, not {source!r:.50}")
        if hasattr(source, "columns"):
            # A spreadsheet's column of texts often has a cell that became a number.
            cells = column_of(source, self.column)
            texts = (
                str(cell) if isinstance(cell, Real) and cell == cell else cell for cell in cells
            )
            yield from replace(self, column=None).blocks(texts)
            return
        if isinstance(source, list | tuple):
            warn_of_file_names(source)

        for kind, items in groupby(map(self._as_item, source), self._kind):
            if kind == "file":
                # All are found first, so that a misspelt last name fails at once.
                for name, path in [(name, each) for each in items for name in find_files(each)]:
                    yield from self._file_blocks(name, getattr(path, "span", None) or streams.WHOLE)
            elif self.column is not None:
                raise CorpusError("column is for files and tables, not for a list of documents")
            elif kind == "text":
                lines = _encode_documents(items)
                yield from self._text_blocks(lines, "the texts", "surrogatepass")
            else:
                yield from self._token_blocks(items, kind == "stems")

    def _as_item(self, item: Any) -> Any:
        if isinstance(item, _READY):
            return item
        if isinstance(item, bytes):
            with streams.decoding("a document", self.encoding, CorpusError):
                return item.decode(self.encoding, self.errors)
        return item if isinstance(item, os.PathLike) else as_document(item)

    def _kind(self, item: Any) -> str:
        if isinstance(item, str):
            return "text" if self._takes_pieces else "tokens"
        if type(item) is Stemmed:
            return "stems"
        return "tokens" if isinstance(item, list) or not isinstance(item, os.PathLike) else "file"

    def _file_blocks(self, name: str, span: tuple[int, int]) -> Iterator[Block]:
        with streams.open_input(name, span) as stream:
            if is_native(stream.peek()):
                raise CorpusError(
                    f"{name} is a native file; a saved corpus must be the only source, "
                    "unpacked and on a disk"
                )
            if self.encoding == "utf-8" and span[0] == 0 and is_utf16(stream.peek()):
                raise CorpusError(
                    f"{name} is UTF-16 text; save it as UTF-8, or give encoding=utf-16 (--encoding)"
                )
            if self.column is not None:
                cells = tables.read_column(
                    stream, name, self.column, self.delimiter, self.encoding, self.errors
                )
                yield from replace(self, column=None).blocks(cells)
                return
            if is_parquet(stream.peek()):
                raise CorpusError(
                    f"{name} is a Parquet table; name its texts with column= (--column)"
                )
            if tables.table_suffix(name) and span[0] == 0:
                warn(f"all of {name} is read as text; to read one column, use column= (--column)")
            name += f" from byte {span[0]:,}" * (span[0] > 0)
            if self.encoding == "utf-8" and self._takes_pieces:
                parts = iter(lambda: stream.read(BLOCK_BYTES), b"")
                yield from self._text_blocks(parts, name, self.errors)
                return
            encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
            text = io.TextIOWrapper(stream, encoding, self.errors)
            if not self._takes_pieces:
                lines = self._decoded(name, text)
                yield from self._token_blocks(line.rstrip("\n") for line in lines)
            else:
                decoded = self._decoded(name, iter(lambda: text.read(BLOCK_BYTES), ""))
                encoded = (part.encode("utf-8", "surrogatepass") for part in decoded)
                yield from self._text_blocks(encoded, name, "surrogatepass")

    def _decoded(self, name: str, parts: Iterable[str]) -> Iterator[str]:
        with streams.decoding(name, self.encoding, CorpusError):
            yield from parts

    def _text_blocks(self, parts: Iterable[bytes], name: str, errors: str) -> Iterator[TextBlock]:
        return _cut_between_tokens(parts, name, errors, bool(self.text_settings.clean))

    def _token_blocks(
        self, documents: Iterable[Any], is_stemmed: bool = False
    ) -> Iterator[TokenBlock]:
        block = TokenBlock(is_stemmed=is_stemmed)
        for document in self._cut(documents):
            block.tokens.extend(document)  # += would add up with a pandas Series
            block.document_ends.append(len(block.tokens))
            if len(block.tokens) + len(block.document_ends) >= BLOCK_TOKENS:
                yield block
                block = TokenBlock(is_stemmed=is_stemmed)
        yield block

    def _cut(self, documents: Iterable[Any]) -> Iterator[Iterable[Token]]:
        settings = self.text_settings
        for is_text, run in groupby(documents, lambda each: isinstance(each, str)):
            if is_text:
                texts = map(settings.cleaned, run)
                yield from settings.tokenizer.split_all(texts, settings.lowercase, self.n_threads)
            else:
                yield from run


def delimiter_for(column: Column | None, delimiter: object) -> str | None:
    if (checked := checked_delimiter(delimiter)) and column is None:
        raise SettingError("delimiter is for a table; name its texts with column= (--column)")
    return checked


def as_document(item: Any) -> str | Iterable[Token]:
    """A text or its tokens."""
    if hasattr(item, "words") and hasattr(item, "tags"):
        raise CorpusError("pass the documents' words as the corpus, and their tags as tags=")
    if isinstance(item, np.ndarray) and item.ndim == 1:
        return list(item.tolist())
    if isinstance(item, Iterable) and not isinstance(item, Mapping | bytes):
        return item
    if is_missing(item):
        return ""  # an empty cell keeps its document's number
    raise CorpusError(f"a document must be a text or a sequence of tokens, not {item!r:.50}")


def column_of(table: Any, column: Column | None) -> Iterable[Any]:
    names = list(table.columns)
    cells = table[column] if column is not None and column in names else _inside(table, column)
    if cells is None and column is not None:
        raise CorpusError(f"the table has no column {column!r}; it has {names!r:.200}")
    if cells is None:
        raise CorpusError(
            f"a table is not a corpus; pass its column of texts, or name one of "
            f"{names!r:.200} with column="
        )
    if hasattr(cells, "columns"):
        raise CorpusError(f"the table has several columns named {column!r}")
    return iter(cells)


def _inside(table: Any, column: Column | None) -> list[Any] | None:
    """The cells of a nested column, if any row has it."""
    outer = [name for name in table.columns if str(column).startswith(f"{name}.")]
    rows = zip(*(table[name] for name in outer), strict=True)
    cells = [field_of(dict(zip(outer, row, strict=True)), str(column)) for row in rows]
    if all(cell is MISSING for cell in cells):
        return None
    return [None if cell is MISSING else cell for cell in cells]


def is_missing(item: object) -> bool:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    is_nan = isinstance(item, float | np.floating) and item != item
    return item is None or item is pandas_missing or is_nan


def _is_file_name(document: object) -> bool:
    try:  # `isfile` alone takes as long to say no as a sentence takes to score
        return (
            isinstance(document, str) and os.access(document, os.F_OK) and os.path.isfile(document)
        )
    except ValueError:
        return False


def warn_of_file_names(documents: list[Any] | tuple[Any, ...]) -> None:
    if documents and _is_file_name(documents[0]) and all(map(_is_file_name, documents[1:20])):
        warn(
            f"{documents[0]!r} is a file's name, but a string in a list is read as a text; "
            "to read the files, pass a list of pathlib.Path"
        )


def _encode_documents(documents: Iterable[str]) -> Iterator[bytes]:
    """One line for each document, whatever line ends it holds."""
    rest, size = iter(documents), 1
    while lines := list(islice(rest, size)):
        text = "\n".join([*lines, ""])
        if text.count("\n") > len(lines) or "\r" in text:
            text = "".join(line.replace("\n", " ").replace("\r", " ") + "\n" for line in lines)
        size = min(2 * size, size * BLOCK_BYTES // len(text) + 1)  # to fill about one block
        data = text.encode("utf-8", "surrogatepass")
        yield from (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))


def _cut_between_tokens(
    parts: Iterable[bytes], name: str, errors: str, keeps_lines: bool
) -> Iterator[TextBlock]:
    """Regroup bytes so that no token or CRLF is split, and so that the last line has an end."""
    rest, is_first, line_is_open = bytearray(), True, False
    for part in filter(None, parts):
        line_is_open = not part.endswith((b"\n", b"\r"))
        limit = len(part) - part.endswith(b"\r")
        end = 0
        for separator in (b"\n", b"\r") if keeps_lines else SEPARATORS:
            end = max(end, part.rfind(separator, end, limit) + 1)
        if end:
            data = b"".join([rest, memoryview(part)[:end], TEXT_PADDING])
            yield TextBlock(data, name, errors, is_first)
            rest, is_first = bytearray(), False
        rest += part[end:]
        if keeps_lines and len(rest) > MAX_LINE_BYTES:
            raise CorpusError(f"{name} has a line of over 1 GB, which is too long for clean=")
        if not keeps_lines and len(rest) > MAX_TOKEN_BYTES:
            raise CorpusError(
                f"{name} runs for over {MAX_TOKEN_BYTES >> 20} MB with no white space"
            )
    if rest or line_is_open:
        yield TextBlock(bytes(rest) + b"\n" * line_is_open + TEXT_PADDING, name, errors, is_first)
