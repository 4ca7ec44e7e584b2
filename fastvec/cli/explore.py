"""`fastvec explore`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_searchable
from fastvec.viz import explore


@click.command("explore")
@click.argument("vectors")
@options.argument_of(explore, "port", "0 takes any that is free.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
@options.documents_option
@options.vector_options
def command(vectors: str, port: int, browser: bool, **loading: Any) -> None:
    """Browse neighbours, analogies and a map, on a page that only this computer can reach."""
    explore(load_searchable(vectors, **loading), port=port, browser=browser)
