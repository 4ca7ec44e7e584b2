"""The options that say how a table is laid out."""

import re
from collections.abc import Callable
from functools import partial

import click

from fastvec.cli.support.flags import together
from fastvec.cli.support.screens import Function


def _column(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def _one_column(_: click.Context, __: click.Parameter, value: str | None) -> str | int | None:
    return value and _column(value)


def _columns(_: click.Context, __: click.Parameter, value: str | None) -> list[str | int] | None:
    return None if value is None else [_column(each.strip()) for each in value.split(",")]


column_option = partial(click.option, metavar="NAME", callback=_one_column)
columns_option = partial(click.option, metavar="A,B,...", callback=_columns)
delimiter_option = partial(
    click.option,
    metavar="MARK",
    help="The character between a table's cells, or the word tab.  [default: found from the file]",
)
text_column_option = column_option(
    "--column",
    help="Read the texts from this column of a CSV, TSV, JSON Lines or Parquet file. Give its "
    "name or, if there is no header, its number from 0.",
)
label_options = together(
    column_option(
        "--labels",
        help="The table's column of labels. Without it, the labels are marked in each text, as "
        "in __label__sport.",
    ),
    click.option(
        "--label-separator",
        metavar="MARK",
        help="The mark between labels, if one cell can hold several.",
    ),
)


def layout_options(content: str) -> Callable[[Function], Function]:
    """For a table whose rows each hold that content."""
    help = f"The columns that hold {content}, in that order, by name or by number from 0."
    return together(columns_option("--columns", help=help), delimiter_option("--delimiter"))
