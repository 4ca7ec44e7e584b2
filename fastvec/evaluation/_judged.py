"""Queries and judgements of relevance, from any of the forms that people keep them in."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

from fastvec._base.settings import is_key, is_several
from fastvec.errors import FormatError, SettingError
from fastvec.formats import judgements as files
from fastvec.formats.delimited import Columns, checked_columns, place_of
from fastvec.formats.judgements import Judgements
from fastvec.text.blocks import column_of


def as_id(given: Any) -> str:
    if is_key(given):
        return files.plain_id(str(given))
    if isinstance(given, Real) and not isinstance(given, bool) and float(given).is_integer():
        return str(int(float(given)))
    raise SettingError(f"an id must be a string or an integer, not {given!r:.50}")


def queries_of(given: Any, encoding: str) -> dict[str, Any]:
    pairs: Iterable[Sequence[Any]]
    if isinstance(given, str | os.PathLike):
        pairs = with_ids(files.read_queries(given, encoding), os.fspath(given)).items()
    elif hasattr(given, "columns"):
        pairs = _frame_rows(given, files.QUERY_HEADINGS, None, "queries", "an id and a text")
    elif is_several(given):
        pairs = given.items() if hasattr(given, "items") else enumerate(given)
    else:
        raise SettingError(f"queries must be a file, a dict or a list, not {given!r:.50}")
    texts: dict[str, Any] = {}
    for query, text in pairs:
        if as_id(query) in texts:
            raise SettingError(f"two of the queries have the id {query!r:.50}")
        texts[as_id(query)] = text
    if not texts:
        raise SettingError("there are no queries")
    return texts


def with_ids(queries: dict[str, str] | list[str], name: str) -> dict[str, str]:
    """Judgements may count lines from 0 or from 1, so a line's number is no id."""
    if isinstance(queries, list):
        raise FormatError(f"{name} gives its queries no ids; start each line with one and a tab")
    return queries


def judgements_of(given: Any, encoding: str, delimiter: str | None, columns: Columns) -> Judgements:
    if isinstance(given, str | os.PathLike):
        return files.read_judgements(given, encoding, delimiter, columns)
    if hasattr(given, "columns"):
        wanted = "a query, a document and perhaps a grade"
        given = _frame_rows(given, files.JUDGEMENT_HEADINGS, columns, "judgements", wanted)
    elif hasattr(given, "items"):
        given = _nested_rows(given)
    grades = files.collected("judgements", map(_triple, given if is_several(given) else [given]))
    if not grades:
        raise SettingError("there are no judgements")
    return Judgements(grades)


def _frame_rows(
    frame: Any, headings: Sequence[Any], columns: Columns, name: str, wanted: str
) -> Iterable[Sequence[Any]]:
    names = list(frame.columns)
    if chosen := checked_columns(columns):
        places = [place_of(each, list(map(str, names)), name) for each in chosen]
    elif len(places := files.headed_places(names, headings)) < min(len(names), len(headings)):
        places = list(range(len(names))) if places == list(range(len(places))) else []
    if not 2 <= len(places) <= len(headings):
        raise SettingError(f"{name} has the columns {names!r:.200}; keep {wanted}, in that order")
    return zip(*(column_of(frame, names[at]) for at in places), strict=True)


def _nested_rows(given: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    for query, judged in given.items():
        if hasattr(judged, "items"):
            yield from ((query, *pair) for pair in judged.items())
        else:
            yield from ((query, each) for each in (judged if is_several(judged) else [judged]))


def _triple(row: Any) -> tuple[str, str, float]:
    cells = list(row) if is_several(row) and not isinstance(row, Mapping) else []
    grade = cells[2] if len(cells) == 3 else 1
    if len(cells) not in (2, 3) or not hasattr(grade, "__float__") or not math.isfinite(grade):
        raise SettingError(
            f"a judgement must be a query, a document and perhaps a grade, not {row!r:.80}"
        )
    return as_id(cells[0]), as_id(cells[1]), float(grade)
