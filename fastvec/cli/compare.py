"""`fastvec compare`."""

import dataclasses
import json
import logging
import os
from contextlib import suppress
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.printing import print_json, print_table
from fastvec.datasets import NAMES
from fastvec.evaluation._compare import (
    USUAL_MODELS,
    Grid,
    comparable_models,
    list_runs,
    run_trials,
    scorers_of,
)
from fastvec.evaluation._sets import read_sets
from fastvec.text.sources import named_files

_MODEL_HELP = f"Repeatable.  [default: {', '.join(USUAL_MODELS)}]"
_GRID_HELP = "Values of a setting to try, for the models that have it; repeatable."


_MODELS = list(dict.fromkeys([*USUAL_MODELS, *comparable_models()]))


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


@click.command("compare")
@click.argument("corpus", nargs=-1, required=True)
@click.option("--set", "sets", multiple=True, default=NAMES, help="As for `evaluate`; repeatable.")
@options.all_by_default("--model", "models", type=click.Choice(_MODELS), help=_MODEL_HELP)
@click.option("--grid", multiple=True, callback=parse_grid, metavar="NAME=A,B", help=_GRID_HELP)
@options.workers_option
@options.corpus_options
@options.reporting_options
def command(
    corpus: list[str], sets: list[str], models: list[str], grid: Grid, as_json: bool, **reading: Any
) -> None:
    """Train several models on a corpus, and print their times and scores side by side."""
    workers = reading.pop("workers")
    entries, tasks = list_runs(models or USUAL_MODELS, grid, workers), read_sets(sets, "utf-8")
    text = options.read_corpus(named_files(corpus), workers, **reading)
    epochs = logging.getLogger("fastvec.engine")
    epochs.setLevel(logging.WARNING)
    try:
        trials = run_trials(entries, text, scorers_of(tasks), workers)
    finally:
        epochs.setLevel(logging.NOTSET)
    if as_json:
        print_json([dataclasses.asdict(trial) for trial in trials])
        return
    names = [os.path.splitext(os.path.basename(task.name))[0] for task in tasks]
    rows = [["model", *grid, "seconds", "mean", *names]]
    for trial in trials:
        scores = [trial.mean, *(result.score for result in trial.results.values())]
        settings = [trial.settings.get(name, "") for name in grid]
        rows.append([trial.model, *settings, f"{trial.seconds:.1f}", *map("{:.3f}".format, scores)])
    by_set = list(zip(*(trial.results.values() for trial in trials), strict=True))
    margins = (max(each.interval[1] - each.interval[0] for each in some) / 2 for some in by_set)
    coverages = (sorted({f"{each.coverage:4.0%}" for each in some}) for some in by_set)
    spans = (" to ".join(map(str.strip, each[:1] + each[1:][-1:])) for each in coverages)
    blanks = [""] * (len(grid) + 2)
    rows.append(["95% interval", *blanks, *map("±{:.3f}".format, margins)])
    rows.append(["coverage", *blanks, *spans])
    print_table(rows)
