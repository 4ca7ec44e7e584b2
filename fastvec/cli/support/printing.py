"""Results go to standard output; progress and warnings go to standard error."""

import json
import logging
import math
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import click

from fastvec._base.frames import Columns
from fastvec._base.types import Token
from fastvec.errors import FastvecWarning
from fastvec.text.tokenizers import printable


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_notice(record.getMessage())


def print_notice(line: str) -> None:
    """If no one can be told, as after `| head`, the work goes on."""
    if sys.stderr is None:
        return
    try:
        click.echo(("\r\x1b[K" if sys.stderr.isatty() else "") + line, err=True)
    except OSError:  # or Python's last flush would fail too, and change the exit status
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stderr.fileno())


@contextmanager
def report_to_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("fastvec"), _AboveTheBar()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FastvecWarning)
            warnings.showwarning = lambda message, *_: logger.warning("warning: %s", message)
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def silence_progress() -> None:
    logging.getLogger("fastvec").setLevel(logging.WARNING)


def print_json(value: Any) -> None:
    click.echo(json.dumps(_without_nan(value)))


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(rows: Sequence[Sequence[object]], *, left: int = 1) -> None:
    """Print columns that line up: so many flush left, and the rest flush right."""
    cells = [[for_terminal(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if at < left else str.rjust for at in range(len(widths))]
    for row in cells:
        padded = [pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)]
        click.echo("  ".join(padded).rstrip())


def for_terminal(cell: object) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return printable(cell).encode(encoding, "backslashreplace").decode(encoding)


def print_lines(records: Iterable[dict[str, Any]], as_json: bool) -> None:
    """A line for each record, of any number: JSON, or its values with tabs between."""
    for record in records:
        cells = (f"{each:.4f}" if isinstance(each, float) else each for each in record.values())
        line = json.dumps(_without_nan(record)) if as_json else "\t".join(map(for_terminal, cells))
        sys.stdout.write(line + "\n")


def print_result(
    value: Any, rows: Sequence[Sequence[object]], as_json: bool, left: int = 1
) -> None:
    """Print the value as JSON, or else the rows as a table."""
    if as_json:
        print_json(value)
    else:
        print_table(rows, left=left)


def as_records(neighbours: Iterable[tuple[Token, float]]) -> list[dict[str, Any]]:
    return [{"key": key, "score": score} for key, score in neighbours]


def print_neighbours(neighbours: Sequence[tuple[Token, float]], as_json: bool) -> None:
    rows = [(key, f"{score:.4f}") for key, score in neighbours]
    print_result(as_records(neighbours), rows, as_json)


def records_of(columns: Columns) -> list[dict[str, Any]]:
    lists = (each.tolist() if hasattr(each, "tolist") else each for each in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def print_records(records: list[dict[str, Any]], as_json: bool) -> None:
    """A table leaves out the lists of neighbours, which are too long for one."""
    if as_json:
        print_json(records)
    elif records:
        names = [name for name in records[0] if "neighbours" not in name]
        print_table([names, *([_shown(name, each[name]) for name in names] for each in records)])


def _shown(name: str, cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:.2g}" if name.endswith("_value") else f"{cell:.3f}"


def from_to(interval: tuple[float, float]) -> str:
    return "{:.3f} to {:.3f}".format(*interval)


def with_interval(value: float, interval: tuple[float, float], decimals: int = 3) -> str:
    return f"{value:.{decimals}f}" + ("" if math.isnan(interval[0]) else f"  ({from_to(interval)})")


def with_commas(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]
