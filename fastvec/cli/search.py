"""`fastvec search`."""

import click

from fastvec.cli import options
from fastvec.cli.printing import print_neighbours
from fastvec.errors import FormatError
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.loading import load


@click.command("search")
@click.argument("model")
@click.argument("text", nargs=-1, required=True)
@options.topn_option
@options.json_option
def command(model: str, text: list[str], topn: int, as_json: bool) -> None:
    """List the documents that are most like a text."""
    loaded = load(model)
    if not isinstance(loaded, Doc2Vec):
        raise FormatError(f"{model} holds no documents; make one with `fastvec train doc2vec`")
    print_neighbours(loaded.search(" ".join(text), topn), as_json)
