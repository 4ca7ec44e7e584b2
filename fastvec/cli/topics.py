"""`fastvec topics`."""

import click

from fastvec.cli import options
from fastvec.cli.opening import load_model
from fastvec.cli.printing import as_records, print_result
from fastvec.models.topics.lda import LDA


@click.command("topics")
@click.argument("model")
@options.argument_of(LDA.topics, "topn", "Words for each topic.", "-n")
@options.json_option
def command(model: str, topn: int, as_json: bool) -> None:
    """List the likeliest words of each topic of an LDA model."""
    topics = load_model(model, "topics", "topics", "train lda").topics(topn)
    rows = [(n, " ".join(str(word) for word, _ in each)) for n, each in enumerate(topics)]
    print_result([as_records(each) for each in topics], rows, as_json, left=2)
