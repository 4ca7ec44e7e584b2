"""Filtering Parquet. The rows that are kept stay Arrow's, so no type or value changes."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from fastvec._base.extras import require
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
from fastvec.formats.parquet import (
    cells_at,
    column_path,
    int96_columns,
    naming_damage,
    open_parquet,
)

_MOST_ROWS = 4096  # in a batch, since repeated values take far more room than the file says
_GROUP_BYTES = 1 << 25
_TEXT_TYPES = (
    "string",
    "large_string",
    "string_view",
    "binary",
    "large_binary",
    "binary_view",
    "null",
)
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


@dataclass(frozen=True)
class RowSieve:
    path: tuple[str, ...]

    def sift(self, batch: Any, judge: Judge) -> Sifted:
        arrow, good, texts, faults = require("pyarrow"), [], [], {}
        cells = cells_at(batch, self.path).cast(arrow.large_binary())  # Arrow checks no UTF-8
        for place, cell in enumerate(cells.to_pylist()):
            if cell is None:
                faults[place] = not_text(".".join(self.path), None)
                continue
            try:
                texts.append(cell.decode())
                good.append(place)
            except UnicodeDecodeError as error:
                faults[place] = not_decoded(error)
        verdict = judge.judge(texts)
        scores = [
            arrow.array(verdict.scores[name], _arrow_type(kind), from_pandas=True)  # NaN is null
            for name, kind in judge.fields.items()
        ]
        kept = _rows_at(batch, np.array(good, np.int64)[verdict.kept])
        return sifted([*kept.columns, *scores], len(batch), verdict, faults)


def _rows_at(batch: Any, places: Any) -> Any:
    arrow = require("pyarrow")
    try:
        return batch.take(places)
    except arrow.ArrowNotImplementedError:  # for views of strings, as Polars writes them
        rows = [batch.slice(0, 0), *(batch.slice(place, 1) for place in places.tolist())]
        return arrow.Table.from_batches(rows).combine_chunks()


def _arrow_type(kind: type) -> Any:
    return require("pyarrow").type_for_alias("string" if kind is str else "double")


class _RowGroups:
    """Gathers what is left of the batches, since small row groups are slow to read."""

    def __init__(self, writer: Any, schema: Any) -> None:
        self._writer, self._schema = writer, schema
        self._tables: list[Any] = []
        self._size = 0

    def add(self, columns: list[Any]) -> None:
        if len(table := require("pyarrow").table(columns, schema=self._schema)):
            self._tables.append(table)
            self._size += table.get_total_buffer_size()
        if self._size >= _GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._tables:
            self._writer.write_table(require("pyarrow").concat_tables(self._tables))
        self._tables, self._size = [], 0


@contextmanager
def row_passage(
    stream: io.BufferedReader, output: IO[bytes], name: str, column: str, fields: dict[str, type]
) -> Iterator[Passage]:
    with open_parquet(stream, name, keeps_times=True) as file:
        path = column_path(file.schema_arrow, column, name)
        _check_holds_text(file.schema_arrow, path, name)
        schema = _schema_with(file, fields, name)
        with require("pyarrow.parquet").ParquetWriter(output, schema, **_storage(file)) as writer:
            groups = _RowGroups(writer, schema)
            yield Passage(_batches(file, name), RowSieve(path), groups.add, "row")
            groups.flush()


def _check_holds_text(schema: Any, path: tuple[str, ...], name: str) -> None:
    kind = schema.field(path[0]).type
    for field in path[1:]:
        kind = kind.field(field).type
    is_coded = require("pyarrow").types.is_dictionary(kind)
    if str(kind.value_type if is_coded else kind) not in _TEXT_TYPES:
        raise CorpusError(f"{name} has {kind!s:.100} in {'.'.join(path)!r}, not texts")


def _schema_with(file: Any, fields: dict[str, type], name: str) -> Any:
    schema = file.schema_arrow
    for field, kind in fields.items():
        if field in schema.names:
            raise field_taken(name, field)
        schema = schema.append(require("pyarrow").field(field, _arrow_type(kind)))
    metadata = (file.metadata.metadata or {}) | (schema.metadata or {})
    metadata.pop(b"ARROW:schema", None)  # the writer adds the new one
    if _SPARK_SCHEMA in metadata:  # Spark sees only the columns that this lists
        metadata[_SPARK_SCHEMA] = _spark_schema_with(metadata[_SPARK_SCHEMA], fields, name)
    return schema.with_metadata(metadata) if metadata else schema


def _spark_schema_with(spelt: bytes, fields: dict[str, type], name: str) -> str:
    added = [
        {"name": field, "type": str(_arrow_type(kind)), "nullable": True, "metadata": {}}
        for field, kind in fields.items()
    ]
    try:
        listed = json.loads(spelt)
        return json.dumps(listed | {"fields": listed["fields"] + added})
    except (ValueError, TypeError, KeyError):
        raise CorpusError(f"{name} is a damaged Parquet file (in its schema for Spark)") from None


def _storage(file: Any) -> dict[str, Any]:
    """The writer's arguments that give the input's compression and kind of timestamps."""
    has_int96 = bool(int96_columns(file))
    codec = file.metadata.row_group(0).column(0).compression if file.num_row_groups else "SNAPPY"
    codec = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}.get(codec, codec)
    return {"compression": codec, "use_deprecated_int96_timestamps": has_int96}


def _batches(file: Any, name: str) -> Iterator[Any]:
    with naming_damage(name):
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            n_rows = min(
                BATCH_BYTES * group.num_rows // (group.total_byte_size + 1) + 1, _MOST_ROWS
            )
            yield from file.iter_batches(n_rows, [number], use_threads=False)
