"""`fastvec topics`."""

import click

from fastvec._base.frames import columns_of
from fastvec._base.matches import Matches
from fastvec.cli import options
from fastvec.cli.opening import load_model
from fastvec.cli.printing import as_records, print_result
from fastvec.formats.table_writing import check_table_output, write_table
from fastvec.models.topics.lda import LDA


@click.command("topics")
@click.argument("model")
@options.argument_of(LDA.topics, "topn", "Words for each topic.", "-n")
@click.option("-o", "--output", metavar="FILE", help="Also write a .csv, .tsv or .parquet table.")
@options.json_option
def command(model: str, topn: int, output: str | None, as_json: bool) -> None:
    """List the main words of each topic of an LDA or LSI model.

    An LSI topic is an axis, and the words at its other end come after "vs".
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
