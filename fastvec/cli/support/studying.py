"""The options of the studies: the model to train, the text, lists of words, and the table."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.flags import flag, together
from fastvec.cli.support.grids import parse_grid
from fastvec.cli.support.keeping import input_files
from fastvec.cli.support.phrasing import phrase_options, take_phrases
from fastvec.cli.support.reading import corpus_arguments, corpus_options, files_heading
from fastvec.cli.support.screens import Function, heading
from fastvec.evaluation._compare import comparable_models, list_runs
from fastvec.formats.table_writing import check_table_output
from fastvec.formats.word_sets import read_words

table_option = options.output_option(
    help="Write the whole table of results to this .csv, .tsv or .parquet file."
)
model_options = together(
    heading("Choosing the model"),
    click.option(
        "--model",
        type=click.Choice(list(comparable_models())),
        default="skipgram",
        help="The kind of model to train.",
    ),
    click.option(
        "--setting",
        multiple=True,
        callback=parse_grid,
        metavar="NAME=VALUE",
        help="Change one of its settings, as in epochs=5. `fastvec train MODEL --help` lists "
        "them. Can be repeated.",
    ),
)
text_options = together(
    files_heading,
    click.option(
        "--by-file/--by-line",
        default=None,
        help="Take each file to be one document, or each line.  [default: each line]",
    ),
    corpus_options,
    phrase_options,
)


def text_arguments(given: dict[str, Any], workers: int | None) -> dict[str, Any]:
    """Those of a study, from `text_options`."""
    phrases = take_phrases(given, workers)
    return corpus_arguments(given) | {"phrases": False if phrases is None else phrases}


def take_model(given: dict[str, Any]) -> Any:
    """The untrained model that `model_options` ask for. It repeats itself for a seed, if it can."""
    name, grid = given.pop("model"), given.pop("setting")
    make = comparable_models()[name]
    if unknown := grid.keys() - vars(make()).keys():
        raise click.UsageError(f"{name} has no setting {min(unknown)!r}")
    if own := grid.keys() & {"seed", "workers"}:
        raise click.UsageError(f"give {flag(min(own))}, not a --setting")
    (_, settings), *others = list_runs([name], grid, None)
    if others:
        raise click.UsageError("give one value for each --setting")
    return make(**({"deterministic": True} if "deterministic" in vars(make()) else {}) | settings)


def check_table(output: str | None, inputs: Iterable[str]) -> None:
    if output:
        check_table_output(output, input_files(inputs))


def word_list_option(name: str, help: str, required: bool = True) -> Callable[[Function], Function]:
    details: dict[str, Any] = {"multiple": True, "callback": _joined, "metavar": "WORDS|FILE"}
    return click.option(name, required=required, help=help, **details)


def _joined(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str] | None:
    return [word for each in lists for word in _words(each)] if lists else None


def _words(given: str) -> list[str]:
    if os.path.isfile(given) or given.endswith((".txt", ".csv", ".json")):
        return read_words(given, "utf-8")
    return [word.strip() for word in given.split("," if "," in given else None) if word.strip()]
