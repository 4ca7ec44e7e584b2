"""`fastvec convert`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_whole, load_words_or_documents
from fastvec.formats.native import DTYPES
from fastvec.formats.output import SUFFIXES, check_output
from fastvec.vectors.keyed_vectors import KeyedVectors

_DTYPE_HELP = "float16 halves a .fv, and keeps only vectors."


@click.command("convert")
@click.argument("vectors")
@click.argument("output")
@click.option("--header/--no-header", default=True, help="Text without it is in GloVe's format.")
@options.argument_of(KeyedVectors.save, "dtype", _DTYPE_HELP, type=click.Choice(DTYPES))
@options.documents_option
@options.vector_options
def command(
    vectors: str, output: str, header: bool, dtype: str, documents: bool, **loading: Any
) -> None:
    """Write a file's vectors in another format; a model stays whole where the format can hold it.

    OUTPUT ends in .fv, .bin, .vec, .txt or .arpa; add .gz to compress any but the first.
    """
    check_output(output, SUFFIXES.values(), [vectors])
    if header and dtype == "float32" and not documents:
        load_whole(vectors, verify=True, **loading).save(output)
    else:
        wv = load_words_or_documents(vectors, documents, verify=True, **loading)
        wv.save(output, header=header, dtype=dtype)
