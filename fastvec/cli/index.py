"""`fastvec index`."""

import logging
from functools import partial
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.keeping import rescuing
from fastvec.cli.opening import load_words_or_documents
from fastvec.formats.output import check_output
from fastvec.vectors.vector_index import VectorIndex

logger = logging.getLogger(__name__)

_option = partial(options.argument_of, VectorIndex)
_EXPANSION = "Candidates that a search keeps.  [default: enough for a recall of 0.96]"


@click.command("index")
@click.argument("vectors")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .fv file.")
@_option("connectivity", "Links from each vector.")
@_option("expansion", _EXPANSION, type=int)
@options.documents_option
@options.vector_options
@options.workers_option
@options.quiet_option
def command(vectors: str, output: str, **given: Any) -> None:
    """Save vectors with an index for approximate search, which `similar` and `explore` use."""
    check_output(output, ["native"], [vectors])
    settings = {name: given.pop(name) for name in ("connectivity", "expansion", "workers")}
    index = VectorIndex(load_words_or_documents(vectors, **given), **settings)
    with rescuing(output, index.save):
        index.save(output)
    summary = f"{len(index):,}", output, index.recall(), index.expansion
    logger.info("saved %s vectors to %s; recall at ten is %.3f, with expansion %d", *summary)
