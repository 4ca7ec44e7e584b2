"""Opening a Parquet file to read it by batches, and finding a column in it."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from fastvec._base.extras import require
from fastvec.errors import CorpusError, FastvecError
from fastvec.formats.delimited import Column, has_column, place_of
from fastvec.formats.records import MISSING, columns_of, field_of
from fastvec.formats.streams import is_mappable

PARQUET_SUFFIXES = (".parquet", ".pq")
_BUFFER_BYTES = 1 << 20  # without one, a column is read a whole row group at a time


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


@contextmanager
def open_parquet(stream: io.BufferedReader, name: str, keeps_times: bool = False) -> Iterator[Any]:
    """Yield a `ParquetFile`. Its index is at the end, so a stream is first copied to a disk.

    Arrow reads Spark's and Hive's INT96 times as nanoseconds, which wrap round after the year 2262.
    With `keeps_times`, a file that has such a date is read in microseconds.
    """
    parquet = require("pyarrow.parquet")
    with ExitStack() as stack:
        source: Any = name
        if not is_mappable(name):
            shutil.copyfileobj(stream, source := stack.enter_context(tempfile.TemporaryFile()))
        opened = partial(parquet.ParquetFile, source, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        with naming_damage(name):
            file = stack.enter_context(opened())
            if keeps_times and (times := int96_columns(file)):
                coarse = stack.enter_context(opened(coerce_int96_timestamp_unit="us"))
                file = file if _read_alike(file, coarse, times) else coarse
        yield file


def int96_columns(file: Any) -> list[str]:
    return [column.path for column in file.schema if column.physical_type == "INT96"]


def _read_alike(fine: Any, coarse: Any, columns: list[str]) -> bool:
    pairs = zip(*(each.iter_batches(columns=columns) for each in (fine, coarse)), strict=True)
    return all(one.cast(other.schema, safe=False).equals(other) for one, other in pairs)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (FastvecError, MemoryError):
        raise
    except OverflowError as error:  # Parquet's times reach far past Python's
        raise CorpusError(f"{name} has a time outside the years 1 to 9999 ({error})") from None
    except (require("pyarrow").ArrowException, OSError, UnicodeError) as error:
        raise CorpusError(f"{name} is a damaged Parquet file ({error})") from None


def column_path(schema: Any, column: Column, name: str) -> tuple[str, ...]:
    """The name of a column, and then those of the fields that lead into it."""
    if isinstance(column, str) and "." in column and not has_column(schema.names, column):
        if isinstance(path := field_of(paths := _paths(schema), column), tuple):
            return path
        if path is not MISSING:
            raise CorpusError(f"{name} holds records in {column!r}, not texts")
        raise CorpusError(f"{name} has no column {column!r}; it has {[*columns_of(paths)]!r:.300}")
    return (schema.names[place_of(column, schema.names, name)],)


def _paths(fields: Iterable[Any], *above: str) -> dict[str, Any]:
    """A record in the shape of a row, whose values are their own paths."""
    is_struct = require("pyarrow").types.is_struct
    return {
        each.name: _paths(each.type, *above, each.name)
        if is_struct(each.type)
        else (*above, each.name)
        for each in fields
    }


def cells_at(batch: Any, path: tuple[str, ...]) -> Any:
    """An Arrow array, which is null wherever a record on the way to it is."""
    cells = batch.column(path[0])
    for field in path[1:]:
        cells = cells.flatten()[cells.type.get_all_field_indices(field)[-1]]
    return cells
