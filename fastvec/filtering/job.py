"""Filtering one shard, from its input to its output and receipt."""

import io
import math
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, TypeAlias

from fastvec._base.threads import in_order, stop_if_abandoned
from fastvec.errors import CorpusError, SettingError
from fastvec.filtering.lines import MEMBER_COMPRESSORS, LineSieve, line_passage
from fastvec.filtering.passage import Passage, Sieve, Sifted
from fastvec.filtering.receipts import Receipts
from fastvec.filtering.recipe import Recipe
from fastvec.filtering.rows import row_passage
from fastvec.filtering.shards import (
    Kind,
    Shard,
    check_formats,
    is_standard_output,
    is_stream,
    kind_named,
    split_name,
)
from fastvec.filtering.tally import Tally
from fastvec.formats.output import open_output
from fastvec.formats.parquet import is_parquet
from fastvec.formats.records import starts_record
from fastvec.formats.streams import open_input

Sift: TypeAlias = Callable[[Sieve, Any], Sifted]  # runs a sieve on a batch, here or elsewhere
Finished: TypeAlias = Generator[tuple[Shard, Tally], None, None]

_LANES_A_COMPRESSOR = 4  # Zstandard is at least that much faster than the models


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    fields: dict[str, type]
    receipts: Receipts
    to_jsonl: bool

    def filter(self, shard: Shard, sift: Sift, n_lanes: int = 1) -> Tally:
        """`n_lanes` is how many batches are sifted at once."""
        recording = (
            nullcontext(Tally()) if is_stream(shard.target) else self.receipts.recording(shard)
        )
        with (
            recording as tally,
            self._opened(shard, n_lanes) as passage,
            closing(in_order(partial(sift, passage.sieve), passage.batches, n_lanes)) as results,
        ):
            n_before = 0
            for output, length, counted, first_fault_at in results:
                stop_if_abandoned()
                if counted.bad:
                    where = f"{shard.source}, {passage.unit} {n_before + first_fault_at + 1:,},"
                    counted.first_fault = f"{where} {counted.first_fault}"
                    if not self.recipe.skips_bad:
                        raise CorpusError(f"{counted.first_fault}; --skip-bad skips such records")
                passage.write(output)
                tally += counted
                n_before += length
        return tally

    @contextmanager
    def _opened(self, shard: Shard, n_lanes: int) -> Iterator[Passage]:
        name, column = shard.source, self.recipe.text_column
        with open_input(name) as stream:
            check_formats(name, kind := self._kind_of(name, stream), shard.target)
            if kind == "parquet":
                with (
                    _writing(shard.target, True, n_lanes) as output,
                    row_passage(stream, output, name, column, self.fields) as passage,
                ):
                    yield passage
                return
            is_json = kind == "jsonl"
            writes_json = is_json or self.to_jsonl or kind_named(shard.target) == "jsonl"
            if not (writes_json or self.recipe.thresholds):
                problem = f"{name} is plain text, which has no room for scores"
                raise SettingError(f"{problem}; give --to-jsonl, or a threshold")
            compression = split_name(shard.target)[2].lower()
            sieve = LineSieve(name, column if is_json else None, writes_json, compression)
            with _writing(shard.target, compression not in MEMBER_COMPRESSORS, n_lanes) as output:
                yield line_passage(stream, output, sieve, self.recipe.encoding)

    def _kind_of(self, name: str, stream: io.BufferedReader) -> Kind:
        if is_parquet(head := stream.peek()):
            return "parquet"
        named, has_column = kind_named(name), self.recipe.column is not None
        start = head.decode(self.recipe.encoding, "replace").removeprefix("\ufeff")
        if named is None:
            return "jsonl" if has_column or starts_record(start) else "text"
        return "jsonl" if named == "text" and has_column and starts_record(start) else named


def _writing(name: str, compresses: bool, n_lanes: int) -> AbstractContextManager[IO[bytes]]:
    if is_standard_output(name):
        return nullcontext(sys.stdout.buffer)
    n_threads = math.ceil(n_lanes / _LANES_A_COMPRESSOR)
    return open(name, "wb") if is_stream(name) else open_output(name, compresses, n_threads)
