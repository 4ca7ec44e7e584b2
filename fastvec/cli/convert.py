"""`fastvec convert`."""

import logging
from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of, refuse_given
from fastvec.cli.support.opening import classifier_format, load_whole, load_words_or_documents
from fastvec.cli.support.screens import subcommand
from fastvec.errors import FormatError
from fastvec.formats.drafts import check_writable
from fastvec.formats.native import DTYPES
from fastvec.formats.output import SUFFIXES, Format, output_format
from fastvec.formats.projector import check_projector_output
from fastvec.formats.streams import path_name
from fastvec.formats.table_writing import check_table_output, names_a_table
from fastvec.models.base import Model
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors

logger = logging.getLogger(__name__)


@subcommand(
    "convert",
    "fastvec convert model.fv top.vec.gz --limit 50000",
    "fastvec convert model.fv small.fv --dtype int8",
)
@click.argument("vectors")
@click.argument("output")
@argument_of(
    KeyedVectors.save,
    "dtype",
    "How a .fv file stores each number. float16 halves the file and int8 quarters it, but both "
    "keep only the vectors of a model.",
    type=click.Choice(DTYPES),
)
@click.option(
    "--header/--no-header",
    default=True,
    help="Start a text file with its numbers of words and dimensions. Without that line, it is "
    "in GloVe's format.",
)
@click.option(
    "--projector", is_flag=True, help="Make OUTPUT a folder for TensorBoard's embedding projector."
)
@options.documents_option
@options.vector_options
def command(
    vectors: str,
    output: str,
    header: bool,
    dtype: str,
    projector: bool,
    documents: bool,
    **loading: Any,
) -> None:
    """VECTORS is a file of vectors, or a model. The end of OUTPUT's name picks the format: .fv is
    fastvec's own, .bin is word2vec's or fastText's binary format, .vec and .txt are text, .arpa
    holds an n-gram model, and .ftz holds a quantised classifier. Add .gz to compress any but .fv. A
    name that ends in .csv, .tsv or .parquet gets a table, for other programs.

    A model stays whole if the format can hold it. A fastText classifier that is not quantised gives
    only its word vectors, unless OUTPUT is a .ftz. Nothing is printed on standard output.
    """
    if projector or names_a_table(output):
        refuse_given(["header", "dtype"], "a file of vectors, and not a table")
        (check_projector_output if projector else check_table_output)(output, [vectors])
        wv = load_words_or_documents(vectors, documents, verify=True, **loading)
        wv.export(output, projector=projector)
        return
    formats: list[Format] = [*SUFFIXES.values(), "quantized"]
    try:
        is_quantized = output_format(path_name(output), formats) == "quantized"
    except FormatError as error:
        raise FormatError(f"{error}; a table's name ends in .csv, .tsv or .parquet") from None
    check_writable(output, [vectors])
    if is_quantized and not classifier_format(vectors):
        raise FormatError(
            f"cannot write {output}: a .ftz holds a classifier, and {vectors} has none"
        )
    found: Model[Any] | KeyedVectors
    if not header or dtype != "float32" or documents:
        found = load_words_or_documents(vectors, documents, verify=True, **loading)
    elif not is_quantized and classifier_format(vectors) == "plain":
        logger.info("%s gets only the word vectors of the classifier", output)
        found = load_vectors(vectors, **loading)
    else:
        found = load_whole(vectors, verify=True, **loading)
    if not isinstance(found, KeyedVectors):
        found.save(output)
    elif is_quantized:
        raise FormatError(f"cannot write {output}: with these options only word vectors are taken")
    else:
        found.save(output, header=header, dtype=dtype)
