"""`fastvec classify`."""

import json
import sys
from collections.abc import Callable
from typing import Any

import click

from fastvec._base.machine import thread_count
from fastvec.cli.support import options
from fastvec.cli.support.answers import labels_topn_option, threshold_option
from fastvec.cli.support.opening import load_classifier
from fastvec.cli.support.printing import for_terminal
from fastvec.cli.support.reading import file_options
from fastvec.cli.support.screens import subcommand
from fastvec.formats.streams import STANDARD_INPUT
from fastvec.models.classifier.batches import Guesses, by_batches
from fastvec.models.classifier.model import Classifier
from fastvec.text.lines import arrivals

Weights = list[tuple[str, float]] | None


@subcommand(
    "classify",
    "fastvec classify classifier.fv news.txt -n 2 --threshold 0.1",
    'fastvec classify classifier.fv --text "a late goal wins the cup" --explain',
)
@click.argument("model")
@click.argument("files", nargs=-1)
@click.option(
    "--text", "texts", multiple=True, help="Label this text, in place of FILES. Can be repeated."
)
@labels_topn_option("The most labels to give each text; -1 gives all.", "-n")
@threshold_option
@click.option(
    "--explain",
    is_flag=True,
    help="Add the words that decided the likeliest label, each with its weight.",
)
@file_options
@options.workers_option
@options.json_option
def command(
    model: str,
    files: list[str],
    texts: list[str],
    topn: int,
    threshold: float,
    explain: bool,
    workers: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """MODEL is a classifier from `fastvec train classifier`, or one of fastText's (.bin or .ftz).
    Each line of FILES is one text. Without FILES, standard input is read.

    It prints one line for each text, in the same order: each label and its probability, with tabs
    between.
    """
    if texts and (files or reading["column"] is not None):
        raise click.UsageError("--text takes the place of FILES and --column")
    n_threads, classifier = thread_count(workers), load_classifier(model)
    classifier.workers = 1  # each thread here has a batch of its own
    classifier.predict([], topn, threshold)  # bad settings fail before anything is waited for
    n_labels = len(classifier.labels)
    line = (_json_line if as_json else _plain_line)(classifier)

    def answers(batch: list[Any]) -> str:
        found = zip(batch, classifier.predict(batch, topn, threshold), strict=True)
        if not explain:
            return "".join([line(guesses, None) for _, guesses in found])
        return "".join(line(own, classifier.explain(text) if own else []) for text, own in found)

    for group in [texts] if texts else arrivals(files or [STANDARD_INPUT], **reading):
        sys.stdout.writelines(by_batches(answers, group, n_threads, n_labels))
        sys.stdout.flush()


def _json_line(classifier: Classifier) -> Callable[[Guesses, Weights], str]:
    """A call of `json.dumps` for each line would take longer than classifying it."""
    names = {label: json.dumps(label) for label in classifier.labels}

    def line(guesses: Guesses, weights: Weights) -> str:
        labels = ", ".join([names[label] for label, _ in guesses])
        probabilities = ", ".join([f"{probability:.9g}" for _, probability in guesses])
        start = f'{{"labels": [{labels}], "probabilities": [{probabilities}]'
        if weights is None:
            return start + "}\n"
        words = [{"word": word, "weight": weight} for word, weight in weights]
        return f'{start}, "words": {json.dumps(words)}}}\n'

    return line


def _plain_line(classifier: Classifier) -> Callable[[Guesses, Weights], str]:
    names = {label: for_terminal(label) for label in classifier.labels}

    def line(guesses: Guesses, weights: Weights) -> str:
        cells = [f"{names[label]}\t{probability:.4f}" for label, probability in guesses]
        if weights:
            cells.append(" ".join(f"{for_terminal(word)} {each:+.2f}" for word, each in weights))
        return "\t".join(cells) + "\n"

    return line
