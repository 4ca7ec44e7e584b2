"""`fastvec convert`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.formats.output import check_output
from fastvec.vectors.loading import load_vectors


@click.command("convert")
@click.argument("vectors")
@click.argument("output")
@options.vector_options
def command(vectors: str, output: str, **loading: Any) -> None:
    """Write a file's word vectors in another format.

    OUTPUT ends in .fv, .bin, .vec or .txt; add .gz to compress any but the first.
    """
    check_output(output, [vectors])
    load_vectors(vectors, verify=True, **loading).save(output)
