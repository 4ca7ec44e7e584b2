"""Timing calls, and printing the medians of several runs as a Markdown table."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Row = tuple[tuple[object, ...], Sequence[float]]  # what ran, and what was measured


def timed(call: Callable[..., T], *arguments: Any, **keywords: Any) -> tuple[T, float]:
    started = time.perf_counter()
    return call(*arguments, **keywords), time.perf_counter() - started


def _cell(measure: float, style: str) -> str:
    return "" if math.isnan(measure) else format(measure, style)


def print_medians(labels: list[str], formats: Mapping[str, str], rows: Iterable[Row]) -> None:
    """`formats` has the heading of each measure, and how it is printed."""
    groups = defaultdict(list)
    for names, measures in rows:
        groups[names].append(measures)
    print(f"| {' | '.join([*labels, *formats])} |\n|{'---|' * len(labels)}{'--:|' * len(formats)}")
    for names, runs in groups.items():
        medians = map(statistics.median, zip(*runs, strict=True))
        print(f"| {' | '.join([*map(str, names), *map(_cell, medians, formats.values())])} |")
