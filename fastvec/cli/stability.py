"""`fastvec stability`."""

from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli.support import options, studying
from fastvec.cli.support.flags import argument_of, take
from fastvec.cli.support.keeping import input_files
from fastvec.cli.support.printing import print_result, records_of, with_interval
from fastvec.cli.support.screens import subcommand
from fastvec.evaluation import stability
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.formats.table_writing import write_table
from fastvec.text.sources import named_files

_OWN = "runs", "bootstrap", "topn", "restrict_vocab", "seed", "workers"


@subcommand("stability", "fastvec stability corpus.txt --runs 5 --bootstrap -o stability.csv")
@click.argument("corpus", nargs=-1, required=True)
@studying.table_option
@click.option(
    "--average", metavar="FILE", help="Save the average of the runs' vectors to this file."
)
@argument_of(stability, "runs", "How many times to train.")
@argument_of(
    stability,
    "bootstrap",
    "Train each run on its own random sample of the documents, drawn with replacement. This "
    "shows what depends on the choice of documents.",
)
@argument_of(stability, "topn", "How many of each word's neighbours to compare.", "-n")
@argument_of(stability, "restrict_vocab", "Compare only this many of the most frequent words.")
@argument_of(stability, "seed", "The seed of the first run.")
@studying.model_options
@studying.text_options
@options.workers_option
@options.reporting_options
def command(
    corpus: list[str], output: str | None, average: str | None, as_json: bool, **given: Any
) -> None:
    """It trains one model several times, with different seeds. CORPUS is a file, folder, glob or
    URL, or - for standard input. Each line is one document.

    It prints the share of neighbours that two runs have in common, with its 95% interval, and the
    mean cosine of a word with itself in another run. The table that -o writes has a row for each
    word.
    """
    studying.check_table(output, corpus)
    if average:
        check_output(average, VECTOR_FORMATS, input_files(corpus))
    own = {"model": studying.take_model(given)} | take(given, *_OWN)
    result = stability(named_files(corpus), **own, **studying.text_arguments(given, own["workers"]))
    if average:
        result.wv.save(average)
    columns = columns_of(result)
    if output:
        write_table(output, columns)
    overall = {"overlap": result.overlap, "interval": result.interval, "cosine": result.cosine}
    rows = [
        ("neighbours in common", with_interval(result.overlap, result.interval)),
        ("cosine between runs", f"{result.cosine:.3f}"),
        ("words", f"{len(result.overlaps):,}"),
    ]
    print_result(overall | {"words": records_of(columns)}, rows, as_json, left=2)
