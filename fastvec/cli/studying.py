"""What the commands of studies share: the model to train, lists of words, and tables."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from fastvec._base.frames import Columns
from fastvec.cli import options
from fastvec.cli.compare import parse_grid
from fastvec.cli.options import Function
from fastvec.cli.printing import print_table
from fastvec.cli.train import phrase_options, take_phrases
from fastvec.evaluation._compare import comparable_models, list_runs
from fastvec.evaluation._results import Interval
from fastvec.formats.table_writing import check_table_output
from fastvec.formats.word_sets import read_words
from fastvec.text.sources import find_files

_SETTING = "A setting of the model, such as epochs=5; repeatable."
_BY_FILE = "Whether each file is one document, or each line.  [default: each line]"

table_option = click.option(
    "-o", "--output", metavar="FILE", help="For the whole table: .csv, .tsv or .parquet."
)
rows_option = click.option("--rows", type=click.IntRange(0), default=20, help="How many to print.")
model_options = options.together(
    click.option(
        "--model",
        type=click.Choice(list(comparable_models())),
        default="skipgram",
        help="What to train.",
    ),
    click.option(
        "--setting", multiple=True, callback=parse_grid, metavar="NAME=VALUE", help=_SETTING
    ),
)
text_options = options.together(
    click.option("--by-file/--by-line", default=None, help=_BY_FILE),
    options.corpus_options,
    phrase_options,
)


def text_arguments(given: dict[str, Any], workers: int | None) -> dict[str, Any]:
    """Those of a study, from `text_options`."""
    phrases = take_phrases(given, workers)
    return options.corpus_arguments(given) | {"phrases": False if phrases is None else phrases}


def take_model(given: dict[str, Any]) -> Any:
    """The untrained model that `model_options` ask for. It repeats itself for a seed, if it can."""
    name, grid = given.pop("model"), given.pop("setting")
    make = comparable_models()[name]
    if unknown := grid.keys() - vars(make()).keys():
        raise click.UsageError(f"{name} has no setting {min(unknown)!r}")
    if own := grid.keys() & {"seed", "workers"}:
        raise click.UsageError(f"give {options.flag(min(own))}, not a --setting")
    (_, settings), *others = list_runs([name], grid, None)
    if others:
        raise click.UsageError("give one value for each --setting")
    return make(**({"deterministic": True} if "deterministic" in vars(make()) else {}) | settings)


def check_table(output: str | None, inputs: Iterable[str]) -> None:
    if output:
        check_table_output(output, [file for name in inputs for file in find_files(name)])


def word_list_option(name: str, help: str, required: bool = True) -> Callable[[Function], Function]:
    def parse(_: click.Context, __: click.Parameter, value: str | None) -> list[str] | None:
        if value is None:
            return None
        if os.path.isfile(value) or value.endswith((".txt", ".csv", ".json")):
            return read_words(value, "utf-8")
        return [word.strip() for word in value.split("," if "," in value else None) if word.strip()]

    return click.option(name, required=required, callback=parse, metavar="A,B,...|FILE", help=help)


def records_of(columns: Columns) -> list[dict[str, Any]]:
    lists = (each.tolist() if hasattr(each, "tolist") else each for each in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def print_records(records: list[dict[str, Any]]) -> None:
    """As a table, less the lists of neighbours, which are too long for one."""
    if records:
        names = [name for name in records[0] if "neighbours" not in name]
        print_table([names, *([_shown(name, each[name]) for name in names] for each in records)])


def with_interval(value: float, interval: Interval) -> str:
    low, high = interval
    return f"{value:.3f}" + ("" if math.isnan(low) else f"  ({low:.3f} to {high:.3f})")


def _shown(name: str, cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:.2g}" if name.endswith("_value") else f"{cell:.3f}"
