"""`fastvec topics`."""

import click

from fastvec._base.frames import columns_of
from fastvec._base.matches import Matches
from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of
from fastvec.cli.support.opening import load_model
from fastvec.cli.support.printing import as_records, print_result
from fastvec.cli.support.screens import subcommand
from fastvec.formats.table_writing import check_table_output, write_table
from fastvec.models.topics.lda import LDA


@subcommand("topics", "fastvec topics lda.fv -n 5 -o topics.csv")
@click.argument("model")
@argument_of(LDA.topics, "topn", "How many words to list for each topic.", "-n")
@options.output_option(
    help="Also write the words and their weights to this .csv, .tsv or .parquet table."
)
@options.json_option
def command(model: str, topn: int, output: str | None, as_json: bool) -> None:
    """MODEL is from `fastvec train lda` or `fastvec train lsi`.

    It prints a line for each topic, with its number and its words. An LSI topic is an axis with two
    ends, so the words at its other end come after "vs".
    """
    if output:
        check_table_output(output, [model])
    topics = load_model(model, "topics", "topics", "train lda").topics(topn)
    if output:
        write_table(output, columns_of(topics))
    rows = list(enumerate(map(_words, topics)))
    print_result([as_records(each) for each in topics], rows, as_json, left=2)


def _words(topic: Matches) -> str:
    ahead = " ".join(str(word) for word, weight in topic if weight >= 0)
    behind = " ".join(str(word) for word, weight in topic if weight < 0)
    return f"{ahead}  vs  {behind}" if behind else ahead
