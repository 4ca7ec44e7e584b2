"""`fastvec axis`."""

from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli.support import options, studying
from fastvec.cli.support.flags import count_option, take
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.printing import print_records, records_of
from fastvec.cli.support.screens import subcommand
from fastvec.evaluation import semantic_axis
from fastvec.formats.table_writing import write_table


@subcommand("axis", "fastvec axis model.fv --positive king,man --negative queen,woman -o axis.csv")
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@studying.word_list_option("--positive", "The words that define the high end of the scale.")
@studying.word_list_option("--negative", "The words that define the low end.")
@studying.word_list_option("--words", "The words to place.  [default: all]", required=False)
@count_option(
    "-n",
    "--topn",
    least=0,
    default=10,
    help="Without --words, print this many words from each end of the scale.",
)
@studying.table_option
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str | None, topn: int, as_json: bool, **given: Any) -> None:
    """VECTORS is a file of vectors. Given the files of several runs, the 95% interval also allows
    for the differences between them. A list of words is typed with commas between, or is the name
    of a UTF-8 file. Repeat its flag to add to it.

    It prints each word's score, with the low and high ends of its interval. The score is the word's
    cosine with the direction from the negative words to the positive ones.
    """
    studying.check_table(output, names)
    lists = take(given, "positive", "negative", "words")
    columns = columns_of(semantic_axis([load_words(name, **given) for name in names], **lists))
    if output:
        write_table(output, columns)
    records = records_of(columns)
    if lists["words"] is None and not as_json:
        del records[topn : max(topn, len(records) - topn)]
    print_records(records, as_json)
