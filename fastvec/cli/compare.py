"""`fastvec compare`."""

import dataclasses
import logging
import os
from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.grids import parse_grid
from fastvec.cli.support.printing import print_json, print_table
from fastvec.cli.support.reading import corpus_options, read_corpus
from fastvec.cli.support.screens import subcommand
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

_MODELS = list(dict.fromkeys([*USUAL_MODELS, *comparable_models()]))


@subcommand(
    "compare", "fastvec compare corpus.txt --model skipgram --model glove --grid window=2,5"
)
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice(_MODELS),
    help=f"A model to train. Can be repeated.  [default: {', '.join(USUAL_MODELS)}]",
)
@click.option(
    "--set",
    "sets",
    multiple=True,
    default=NAMES,
    metavar="SET",
    help="Score the models on this set: a file, folder, glob or name, as for `fastvec evaluate`. "
    "Can be repeated.",
)
@click.option(
    "--grid",
    multiple=True,
    callback=parse_grid,
    metavar="NAME=A,B",
    help="Try each of these values of a setting, in the models that have it. Can be repeated for "
    "other settings.",
)
@corpus_options
@options.workers_option
@options.reporting_options
def command(
    corpus: list[str], sets: list[str], models: list[str], grid: Grid, as_json: bool, **reading: Any
) -> None:
    """CORPUS is a file, folder, glob or URL, or - for standard input. Each line is one document.
    The default evaluation sets are downloaded when they are first used. No model is saved.

    It prints a row for each model and choice of settings, with the seconds that it took to train
    and its score on each set.
    """
    workers = reading.pop("workers")
    entries, tasks = list_runs(models or USUAL_MODELS, grid, workers), read_sets(sets, "utf-8")
    text = read_corpus(named_files(corpus), workers, **reading)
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
