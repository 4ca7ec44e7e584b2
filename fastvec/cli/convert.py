"""`fastvec convert`."""

import os
from contextlib import suppress
from typing import Any

import click

from fastvec.cli import options
from fastvec.errors import NotAModelError
from fastvec.formats.output import check_output
from fastvec.models.loading import load
from fastvec.vectors.loading import load_vectors


@click.command("convert")
@click.argument("vectors")
@click.argument("output")
@click.option("--header/--no-header", default=True, help="Text without it is in GloVe's format.")
@options.vector_options
def command(vectors: str, output: str, header: bool, **loading: Any) -> None:
    """Write a file's vectors in another format; a model stays whole where the format can hold it.

    OUTPUT ends in .fv, .bin, .vec or .txt; add .gz to compress any but the first.
    """
    check_output(output, [vectors])
    wv = load_vectors(vectors, verify=True, **loading)
    is_whole = header and loading["limit"] is None and loading["encoding"] == "utf-8"
    if is_whole and os.path.isfile(vectors):
        with suppress(NotAModelError):
            load(vectors).save(output)
            return
    wv.save(output, header=header)
