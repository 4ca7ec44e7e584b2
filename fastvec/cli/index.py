"""`fastvec index`."""

import logging
from functools import partial
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of
from fastvec.cli.support.keeping import rescuing
from fastvec.cli.support.opening import load_words_or_documents
from fastvec.cli.support.printing import print_json
from fastvec.cli.support.screens import subcommand
from fastvec.formats.output import check_output
from fastvec.vectors.vector_index import VectorIndex

logger = logging.getLogger(__name__)

_option = partial(argument_of, VectorIndex)


@subcommand("index", "fastvec index model.fv -o index.fv")
@click.argument("vectors")
@options.output_option(required=True, help="Save the vectors and their index to this .fv file.")
@options.documents_option
@_option(
    "connectivity",
    "How many links lead from each vector to its neighbours. More links find more of the true "
    "neighbours, and take more memory.",
)
@_option(
    "expansion",
    "How many candidates a search keeps as it goes. More are slower, and more exact.  [default: "
    "enough for a recall of 0.96]",
    type=int,
)
@options.vector_options
@options.workers_option
@options.reporting_options
def command(vectors: str, output: str, as_json: bool, **given: Any) -> None:
    """VECTORS is a file of vectors, or a model that has some. `fastvec similar` and `fastvec
    explore` take the saved file in its place, and then search by the index.

    At the end it reports the recall on standard error. That is the share of the ten true neighbours
    that a search finds. --json prints it too, with a summary of the index.
    """
    check_output(output, ["native"], [vectors])
    settings = {name: given.pop(name) for name in ("connectivity", "expansion", "workers")}
    index = VectorIndex(load_words_or_documents(vectors, **given), **settings)
    with rescuing(output, index.save):
        index.save(output)
    recall = index.recall()
    summary = f"{len(index):,}", output, recall, index.expansion
    logger.info("saved %s vectors to %s; recall at ten is %.3f, with expansion %d", *summary)
    if as_json:
        saved = inner(index)
        print_json({"output": output, "kind": saved.kind} | saved.facts() | {"recall": recall})
