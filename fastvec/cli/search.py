"""`fastvec search`."""

import click

from fastvec.cli import options
from fastvec.cli.opening import load_document_model
from fastvec.cli.printing import print_neighbours


@click.command("search")
@click.argument("model")
@click.argument("text", nargs=-1, required=True)
@options.topn_option
@options.json_option
def command(model: str, text: list[str], topn: int, as_json: bool) -> None:
    """List the documents that are most like a text."""
    print_neighbours(load_document_model(model).search(" ".join(text), topn), as_json)
