"""`fastvec quantize`."""

import logging
import os
from functools import partial
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.keeping import input_files, rescuing
from fastvec.cli.opening import load_classifier
from fastvec.formats.output import check_output
from fastvec.formats.streams import path_name
from fastvec.models.classifier.examples import Labelled
from fastvec.models.classifier.model import Classifier
from fastvec.text.sources import Reading

logger = logging.getLogger(__name__)

_option = partial(options.argument_of, Classifier.quantize)
_RETRAINING = "For --retrain.  [default: the model's]"


@click.command("quantize")
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .ftz, .bin or .fv file.")
@_option("cutoff", "Keep only so many words and n-grams.", type=int)
@_option("part_size", "How many of a vector's numbers one byte stands for.")
@click.option("--normalize/--no-normalize", default=True, help="Spend a byte on a vector's length.")
@_option("outputs", "Quantise the labels' vectors too.")
@_option("retrain", "Labelled texts to train on again after the cutoff.", metavar="FILE")
@click.option("--epochs", type=int, help=_RETRAINING)
@click.option("--alpha", type=float, help=_RETRAINING)
@options.label_options
@options.encoding_options
@options.workers_option
@options.quiet_option
def command(
    model: str, output: str, retrain: str | None, workers: int | None, **given: Any
) -> None:
    """Make a classifier far smaller, at a small cost in accuracy."""
    if retrain is None:
        reading = "labels", "label_separator", "column", "delimiter", "encoding", "errors"
        options.refuse_given(["epochs", "alpha", *reading], "--retrain")
    check_output(output, ("native", "binary", "quantized"), input_files([model, retrain], {}))
    classifier = load_classifier(model, verify=True)
    classifier.workers = workers
    for name in ("epochs", "alpha"):
        if (value := given.pop(name)) is not None:
            setattr(classifier, name, value)
    how = {name: given.pop(name) for name in ("cutoff", "part_size", "normalize", "outputs")}
    labels = given.pop("labels"), given.pop("label_separator")
    data = None if retrain is None else Labelled(Reading(retrain, given), *labels)
    small = classifier.quantize(**how, retrain=data)
    with rescuing(output, small.save):
        small.save(output)
    if os.path.isfile(name := path_name(output)):
        logger.info("saved %s bytes to %s", f"{os.path.getsize(name):,}", output)
