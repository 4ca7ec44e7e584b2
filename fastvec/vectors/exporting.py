"""Vectors for other programs, with further columns that describe their keys."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.frames import Columns
from fastvec._base.settings import is_several
from fastvec._base.types import PathName, Token
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.projector import write_projector
from fastvec.formats.table_writing import check_table_output, write_table
from fastvec.vectors.index.exact import inverse_lengths
from fastvec.vectors.keyed_rows import KeyedRows

Described: TypeAlias = Mapping[str, Mapping[Any, Any] | Iterable[Any]]


def export_table(rows: KeyedRows, path: PathName, described: Described | None) -> None:
    check_table_output(path)
    keys, headings = rows.keys.keys, [f"dim{n}" for n in range(rows.storage.vector_size)]
    for key in keys if len(set(map(type, keys))) > 1 else ():
        if not isinstance(key, str) and rows.keys.find(str(key)) is not None:
            problem = f"the keys {key} and '{key}' would be alike in a table"
            raise FormatError(f"{problem}; save as .fv, or use other keys")
    columns = _columns_for(keys, described, ["key", *headings])
    numbers = dict(zip(headings, rows.storage[:].T, strict=True))
    write_table(path, {"key": keys, **columns, **numbers})


def export_projector(rows: KeyedRows, path: PathName, described: Described | None) -> None:
    if not (keys := rows.keys.keys):
        raise SettingError("there are no vectors for the projector to show")
    columns, vectors = dict(_columns_for(keys, described, ["key"])), rows.storage[:]
    if len(broken := np.flatnonzero(np.isnan(inverse_lengths(vectors)))):
        problem = f"the vector of {keys[broken[0]]!r} holds NaN or huge numbers"
        raise SettingError(f"{problem}, which the projector cannot draw; export a subset")
    if rows.counts is not None:
        columns.setdefault("count", rows.counts)
    write_projector(path, {"key": keys, **columns}, vectors)


def _columns_for(keys: list[Token], described: Described | None, taken: list[str]) -> Columns:
    if described is None:
        return {}
    if not hasattr(described, "items") or not all(is_several(v) for _, v in described.items()):
        raise SettingError(
            "columns must give each heading a list or a mapping, as in {'title': titles}, "
            f"not {described!r:.50}"
        )
    columns = {}
    for heading, given in described.items():
        if not isinstance(heading, str) or heading in taken:
            raise SettingError(f"{heading!r} cannot head a column: it is taken, or is no string")
        columns[heading] = _cells(heading, given, keys)
    return columns


def _cells(heading: str, given: Any, keys: list[Token]) -> list[Any]:
    if hasattr(given, "isna"):
        given = _of_pandas(heading, given, keys)
    if isinstance(given, Mapping):
        if given and not any(map(given.__contains__, keys)):
            warn(f"the column {heading!r} has none of the keys, so it is empty")
        return list(map(given.get, keys))
    if len(cells := list(given)) != len(keys):
        counts = f"{len(cells):,} cells for {len(keys):,} keys"
        raise SettingError(f"the column {heading!r} has {counts}; give one each, or a dict by key")
    return cells


def _of_pandas(heading: str, given: Any, keys: list[Token]) -> list[Any] | dict[Any, Any]:
    """A series goes by its index if that has words that are keys. Integers there may as well be
    left from before its rows were sorted or filtered."""
    cells = given.to_numpy(object, na_value=None).tolist()
    labels = list(getattr(given, "index", keys))
    if labels == keys or not (shared := set(labels).intersection(keys)):
        return list(cells)
    if len(set(labels)) < len(labels) or not all(isinstance(key, str) for key in shared):
        raise SettingError(
            f"the column {heading!r} has an index that does not simply name the keys; give its "
            ".tolist() to go by position, or its .to_dict() to go by key"
        )
    return dict(zip(labels, cells, strict=True))
