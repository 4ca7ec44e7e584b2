"""Filtering plain text and JSON Lines. A line that is kept is copied, not written again."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import IO

from fastvec._base.types import Array
from fastvec.errors import CorpusError
from fastvec.filtering.judge import Judge
from fastvec.filtering.passage import (
    BATCH_BYTES,
    Passage,
    Sifted,
    field_taken,
    not_decoded,
    not_text,
    sifted,
)
from fastvec.formats import records
from fastvec.formats.signatures import is_utf16
from fastvec.formats.streams import decoding

# These would hold up the one thread that writes a shard. So each batch is compressed where it
# was scored, and the file is a row of such members, which these formats allow.
MEMBER_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}
_LONGEST_LINE = 1 << 28
# Python refuses to read an integer of thousands of digits, and its value is not needed.
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_LINE_ENDS = b"\n", b"\r"


@dataclass(frozen=True)
class LineSieve:
    name: str
    column: str | None  # None for plain text
    writes_json: bool
    compression: str

    def sift(self, batch: bytes, judge: Judge) -> Sifted:
        lines = batch.splitlines(keepends=True)
        good, texts, faults = self._read(lines, judge)
        verdict = judge.judge(texts)
        places = verdict.kept.tolist()
        if self.column is None and self.writes_json:
            if "text" in judge.fields:
                raise field_taken(self.name, "text")
            kept = [_as_record(texts[place]) for place in places]
        else:
            kept = [good[place] for place in places]
        output = b"".join(_with_scores(kept, verdict.scores) if self.writes_json else kept)
        if compress := MEMBER_COMPRESSORS.get(self.compression):
            output = compress(output)
        return sifted(output, len(lines), verdict, faults)

    def _read(
        self, lines: list[bytes], judge: Judge
    ) -> tuple[list[bytes], list[str], dict[int, str]]:
        """The good lines, their texts, and what is wrong with the others."""
        good, texts, faults = [], [], {}
        column, fields = self.column, judge.fields.keys()
        for place, line in enumerate(lines):
            try:
                if column is None:
                    text = line.decode().rstrip("\r\n")
                elif line.isspace():
                    continue
                else:
                    record = records.parse_record(line.decode(), _DECODER)
                    text = records.field_of(record, column)
            except UnicodeDecodeError as error:
                faults[place] = f"{not_decoded(error)}, and --encoding names another"
                continue
            except ValueError as error:
                faults[place] = str(error)
                continue
            if column is not None:
                if text is records.MISSING:
                    found = f"{list(records.columns_of(record))!r:.200}"
                    faults[place] = f"has no {column!r}, only {found}, and --column names another"
                    continue
                if type(text) is not str:
                    faults[place] = not_text(column, text)
                    continue
                if not fields.isdisjoint(record):
                    raise field_taken(self.name, min(fields & record.keys()))
            good.append(line.removeprefix(codecs.BOM_UTF8))
            texts.append(text)
        return good, texts, faults


def _as_record(text: str) -> bytes:
    return b'{"text":%b}\n' % json.dumps(text, ensure_ascii=False).encode()


def _with_scores(lines: list[bytes], scores: dict[str, Array]) -> Iterator[bytes]:
    """Put the fields in front of each record's last brace."""
    layout = "".join(f",{json.dumps(name).replace('%', '%%')}:%s" for name in scores)
    for line, values in zip(lines, zip(*map(_spelt, scores.values()), strict=True), strict=True):
        end = line.rindex(b"}")
        yield line[:end]
        yield (layout % values).encode()
        yield line[end:]


def _spelt(values: Array) -> list[str]:
    if values.dtype == object:
        return list(map(cache(json.dumps), values.tolist()))
    return [repr(each) if math.isfinite(each) else "null" for each in values.tolist()]


def line_passage(
    stream: io.BufferedReader, output: IO[bytes], sieve: LineSieve, encoding: str
) -> Passage:
    if encoding == "utf-8" and is_utf16(stream.peek()):
        raise CorpusError(f"{sieve.name} is UTF-16 text; give --encoding utf-16")
    if sieve.column is not None:
        first = stream.peek().decode(encoding, "replace").removeprefix("\ufeff").lstrip()
        records.refuse_one_value(first.partition("\n")[0], sieve.name)
    batches = _whole_lines(_as_utf8(stream, sieve.name, encoding), sieve.name)
    return Passage(batches, sieve, output.write, "line")


def _as_utf8(stream: io.BufferedReader, name: str, encoding: str) -> Iterator[bytes]:
    if encoding == "utf-8":
        yield from iter(partial(stream.read, BATCH_BYTES), b"")
        return
    with decoding(name, encoding, CorpusError):
        text = io.TextIOWrapper(stream, encoding, newline="")
        yield from map(str.encode, iter(partial(text.read, BATCH_BYTES), ""))


def _whole_lines(parts: Iterator[bytes], name: str) -> Iterator[bytes]:
    """At least one batch, so that an empty shard is compressed too. Every line has an end."""
    rest, is_first = bytearray(), True
    for part in parts:
        if is_first:
            part, is_first = part.removeprefix(codecs.BOM_UTF8), False
        # A last CR may be half of a CRLF.
        if end := part.rfind(b"\n") + 1 or part.rfind(b"\r", 0, -1) + 1:
            yield b"".join([rest, memoryview(part)[:end]])
            rest.clear()
        rest += part[end:]
        if len(rest) > _LONGEST_LINE:
            raise CorpusError(
                f"{name} runs for over {_LONGEST_LINE >> 20} MB with no end of a line"
            )
    yield bytes(rest) + b"\n" * (bool(rest) and not rest.endswith(_LINE_ENDS))
