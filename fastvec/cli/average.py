"""`fastvec average`."""

from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.agreement import print_agreement
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.screens import subcommand
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.vectors.alignment import align_all, mean_of_aligned


@subcommand("average", "fastvec average run1.fv run2.fv run3.fv -o average.fv")
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@options.output_option(required=True, help="Save the averaged vectors to this file.")
@click.option(
    "--centre",
    is_flag=True,
    help="Subtract the mean of all the vectors from each of them. With this, one file is enough.",
)
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str, centre: bool, as_json: bool, **loading: Any) -> None:
    """VECTORS are files of vectors, usually trained on one corpus with different seeds. They are
    turned into one space, and each word gets its mean vector, which removes part of the noise of
    training.

    It prints each file's number of words, and the mean cosine of a shared word with itself in the
    other files.
    """
    if len(names) < 2 and not centre:
        raise click.UsageError("give two or more files, or --centre")
    check_output(output, VECTOR_FORMATS, names)
    spaces = align_all(load_words(name, **loading) for name in names)
    wv = mean_of_aligned(spaces)
    (wv.centred() if centre else wv).save(output)
    print_agreement(names, spaces, as_json)
