"""Records of JSON Lines, and a field inside any record, such as `meta.body`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fastvec.errors import CorpusError

MISSING: Any = object()
_DECODER = json.JSONDecoder(strict=False)


def starts_record(line: str) -> bool:
    return bool(re.match(r'\s*\{\s*("|\})', line))


def refuse_one_value(first_line: str, name: str) -> None:
    if re.match(r"\s*\[\s*(\{|$)|\s*\{\s*$", first_line):
        raise CorpusError(f"{name} is one JSON value; write it as JSON Lines, a record on each")


def parse_record(line: str, decoder: json.JSONDecoder = _DECODER) -> dict[str, Any]:
    """A `ValueError` says what is wrong, in words that follow the line's name."""
    try:
        record = decoder.decode(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not JSON ({error})") from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object")
    return record


def field_of(record: dict[str, Any], column: str) -> Any:
    """The value, or `MISSING`. A dot leads into an inner record, unless a key has that dot."""
    if column in record:
        return record[column]
    outer = column
    while outer := outer.rpartition(".")[0]:
        inner = record.get(outer)
        value = field_of(inner, column[len(outer) + 1 :]) if isinstance(inner, dict) else MISSING
        if value is not MISSING:
            return value
    return MISSING


def columns_of(record: dict[str, Any]) -> Iterator[str]:
    """For a message: the keys, with those of inner records one level down."""
    for key, value in record.items():
        yield from [f"{key}.{each}" for each in value] if value and type(value) is dict else [key]
