"""The help and the options that a model's command has, whether it reads text or a graph."""

import inspect
from collections.abc import Callable
from typing import Any

import click

from fastvec.cli.support import running, screens
from fastvec.cli.support.flags import setting_names, setting_options, together
from fastvec.cli.support.screens import Function, heading
from fastvec.cli.support.tables import label_options
from fastvec.cli.train.descriptions import description_of
from fastvec.models.kind import Command, Kind

_RESULTS = (
    "The model is saved to --output. Progress goes to standard error, and --json prints a "
    "summary of the run."
)
# The settings that people change most, which are listed first.
_COMMON = (
    "vector_size",
    "n_topics",
    "order",
    "window",
    "epochs",
    "min_count",
    "word_ngrams",
    "p",
    "q",
)
_FOR_FIT = {
    "tags": running.tags_option,
    "labels": label_options,
    "validation": click.option(
        "--validation",
        metavar="FILE",
        help="Test each epoch on this held-out text, and keep the model of the best one.",
    ),
}
_FOR_A_RUN = {
    "vectors": together(
        heading("Starting from other vectors"),
        click.option(
            "--vectors",
            metavar="FILE",
            help="Start from the vectors in this file, in place of random ones.",
        ),
    ),
    "freeze": running.freeze_options,
    "checkpoint": running.checkpoint_options,
    "cluster": running.cluster_options,
}


def model_command(own: Command, inputs: str) -> Callable[[Any], click.Command]:
    """`inputs` is the paragraph of help about its argument."""
    description = description_of(own)
    return click.command(
        own.name,
        cls=screens.Command,
        help="\n\n".join([own.summary, description.text, inputs, _RESULTS]),
        examples=[f"fastvec train {own.name} {each}" for each in description.examples],
        context_settings={"default_map": dict(own.cutting)},
    )


def fit_arguments(kind: Kind) -> set[str]:
    names = set(inspect.signature(kind.model.fit).parameters)
    return names if kind.trains_on_cluster else names - {"cluster"}


def main_options(kind: Kind, own: Command) -> Callable[[Function], Function]:
    common = [name for name in _COMMON if name in setting_names(kind.model, own.fixed)]
    return together(
        running.output_option(kind.learned.formats),
        *(each for name, each in _FOR_FIT.items() if name in fit_arguments(kind)),
        setting_options(kind.model, common),
    )


def further_options(kind: Kind, own: Command) -> Callable[[Function], Function]:
    rest = setting_names(kind.model, without=[*_COMMON, *own.fixed, "workers"])
    return together(
        heading("More settings of the model"),
        setting_options(kind.model, rest),
        *(each for name, each in _FOR_A_RUN.items() if name in fit_arguments(kind)),
    )
