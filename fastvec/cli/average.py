"""`fastvec average`."""

from typing import Any

import click

from fastvec._base.frames import Columns
from fastvec.cli import options, studying
from fastvec.cli.opening import load_words
from fastvec.cli.printing import print_json
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.vectors.alignment import agreement, align_all, mean_of_aligned, shared_keys
from fastvec.vectors.keyed_vectors import KeyedVectors


@click.command("average")
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", required=True, help="For the vectors.")
@click.option("--centre", is_flag=True, help="Then subtract the mean vector; one file is enough.")
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str, centre: bool, as_json: bool, **loading: Any) -> None:
    """Align the vectors of several runs, and save their average."""
    if len(names) < 2 and not centre:
        raise click.UsageError("give two or more files, or --centre")
    check_output(output, VECTOR_FORMATS, names)
    spaces = align_all(load_words(name, **loading) for name in names)
    wv = mean_of_aligned(spaces)
    (wv.centred() if centre else wv).save(output)
    print_agreement(names, spaces, as_json)


def print_agreement(names: list[str], spaces: list[KeyedVectors], as_json: bool) -> None:
    """For each aligned space, the mean cosine of a shared word with itself in the others."""
    columns: Columns = {"file": names, "words": list(map(len, spaces))}
    if len(spaces) > 1:
        words = shared_keys(spaces)
        cosines = agreement(spaces, words).mean(axis=1)
        columns = {**columns, "shared": [len(words)] * len(names), "cosine": cosines}
    (print_json if as_json else studying.print_records)(studying.records_of(columns))
