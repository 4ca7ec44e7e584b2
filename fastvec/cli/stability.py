"""`fastvec stability`."""

from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli import options, studying
from fastvec.cli.printing import print_result
from fastvec.evaluation import stability
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.formats.table_writing import write_table
from fastvec.text.sources import files_of, named_files

_OWN = "runs", "bootstrap", "topn", "restrict_vocab", "seed", "workers"


@click.command("stability")
@click.argument("corpus", nargs=-1, required=True)
@studying.table_option
@click.option("--average", metavar="FILE", help="For the average of the runs' vectors.")
@options.argument_of(stability, "runs", "How many times to train.")
@options.argument_of(stability, "bootstrap", "Draw each run's documents, with replacement.")
@options.argument_of(stability, "topn", "How many neighbours are compared.", "-n")
@options.argument_of(stability, "restrict_vocab", "Score so many of the commonest words.")
@options.argument_of(stability, "seed", "Of the first run.")
@studying.model_options
@options.workers_option
@studying.text_options
@options.reporting_options
def command(
    corpus: list[str], output: str | None, average: str | None, as_json: bool, **given: Any
) -> None:
    """Train several times, and measure how far the runs agree on each word's neighbours."""
    studying.check_table(output, corpus)
    if average:
        check_output(average, VECTOR_FORMATS, files_of(named_files(corpus)))
    own = {"model": studying.take_model(given)} | {name: given.pop(name) for name in _OWN}
    result = stability(named_files(corpus), **own, **studying.text_arguments(given, own["workers"]))
    if average:
        result.wv.save(average)
    columns = columns_of(result)
    if output:
        write_table(output, columns)
    overall = {"overlap": result.overlap, "interval": result.interval, "cosine": result.cosine}
    rows = [
        ("neighbours in common", studying.with_interval(result.overlap, result.interval)),
        ("cosine between runs", f"{result.cosine:.3f}"),
        ("words", f"{len(result.overlaps):,}"),
    ]
    print_result(overall | {"words": studying.records_of(columns)}, rows, as_json, left=2)
