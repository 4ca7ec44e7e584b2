"""`fastvec quantize`."""

import logging
import os
from functools import partial
from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of, refuse_given, take
from fastvec.cli.support.keeping import input_files, rescuing
from fastvec.cli.support.opening import load_classifier
from fastvec.cli.support.printing import print_json
from fastvec.cli.support.reading import file_options
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.tables import label_options
from fastvec.formats.output import check_output
from fastvec.formats.streams import path_name
from fastvec.models.base import learned_by
from fastvec.models.classifier.examples import Labelled
from fastvec.models.classifier.model import Classifier
from fastvec.text.sources import Reading

logger = logging.getLogger(__name__)

_option = partial(argument_of, Classifier.quantize)


@subcommand("quantize", "fastvec quantize classifier.fv -o small.ftz --cutoff 100000")
@click.argument("model")
@options.output_option(
    required=True, help="Save the small classifier to this .ftz, .bin or .fv file."
)
@_option(
    "cutoff", "Keep only this many words and n-grams: those with the longest vectors.", type=int
)
@_option(
    "part_size",
    "How many of a vector's numbers one byte stands for. More give a smaller, less exact model.",
)
@click.option(
    "--normalize/--no-normalize",
    default=True,
    help="Store each vector's length in a byte of its own, which is more exact.",
)
@_option("outputs", "Compress the labels' vectors too.")
@heading("Training again after the cutoff")
@_option(
    "retrain",
    "Train on these labelled texts again, to win back accuracy that --cutoff lost.",
    metavar="FILE",
)
@click.option(
    "--epochs", type=int, help="How many passes to make over them.  [default: the model's]"
)
@click.option("--alpha", type=float, help="The first learning rate.  [default: the model's]")
@label_options
@file_options
@options.workers_option
@options.reporting_options
def command(
    model: str, output: str, retrain: str | None, workers: int | None, as_json: bool, **given: Any
) -> None:
    """MODEL is a classifier. Its vectors are replaced by short codes, at a small cost in accuracy,
    and --cutoff also drops the words that matter least.

    At the end it reports the new file's size on standard error. --json prints it too, with a
    summary of the small classifier.
    """
    if retrain is None:
        reading = "labels", "label_separator", "column", "delimiter", "encoding", "errors"
        refuse_given(["epochs", "alpha", *reading], "--retrain")
    check_output(output, ("native", "binary", "quantized"), input_files([model, retrain]))
    classifier = load_classifier(model, verify=True)
    classifier.workers = workers
    for name in ("epochs", "alpha"):
        if (value := given.pop(name)) is not None:
            setattr(classifier, name, value)
    how = take(given, "cutoff", "part_size", "normalize", "outputs")
    labels = given.pop("labels"), given.pop("label_separator")
    data = None if retrain is None else Labelled(Reading(retrain, given), *labels)
    small = classifier.quantize(**how, retrain=data)
    with rescuing(output, small.save):
        small.save(output)
    size = os.path.getsize(name) if os.path.isfile(name := path_name(output)) else None
    if size is not None:
        logger.info("saved %s bytes to %s", f"{size:,}", output)
    if as_json:
        saved = learned_by(small)
        print_json({"output": output, "kind": saved.kind} | saved.facts() | {"bytes": size})
