"""Reading settings that are typed as NAME=A,B, for `--grid` and `--setting`."""

import json
from contextlib import suppress
from typing import Any

import click


def parse_grid(_: click.Context, __: click.Parameter, axes: list[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for axis in axes:
        name, _equals, values = axis.partition("=")
        if not values:
            raise click.BadParameter(f"{axis!r} is not like window=2,5")
        key = name.strip(" -").replace("-", "_")
        grid.setdefault(key, []).extend(_value(each.strip()) for each in values.split(","))
    return grid


def _value(text: str) -> Any:
    for parse in (json.loads, float):
        with suppress(ValueError):
            return parse(text.lower())
    return text
