"""`fastvec axis`."""

from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli import options, studying
from fastvec.cli.opening import load_words
from fastvec.cli.printing import print_json
from fastvec.evaluation import semantic_axis
from fastvec.formats.table_writing import write_table

_TOPN = "Without --words, print so many at each end."


@click.command("axis")
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@studying.word_list_option("--positive", "The words of one pole.")
@studying.word_list_option("--negative", "The words of the other.")
@studying.word_list_option("--words", "Those to place.  [default: all]", required=False)
@studying.table_option
@click.option("-n", "--topn", type=click.IntRange(0), default=10, help=_TOPN)
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str | None, topn: int, as_json: bool, **given: Any) -> None:
    """Place words on the axis between two poles. Several files are several runs."""
    studying.check_table(output, names)
    lists = {name: given.pop(name) for name in ("positive", "negative", "words")}
    columns = columns_of(semantic_axis([load_words(name, **given) for name in names], **lists))
    if output:
        write_table(output, columns)
    records = studying.records_of(columns)
    if lists["words"] is None and not as_json:
        del records[topn : max(topn, len(records) - topn)]
    (print_json if as_json else studying.print_records)(records)
