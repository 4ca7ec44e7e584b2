"""`fastvec similar`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_searchable
from fastvec.cli.printing import print_neighbours
from fastvec.vectors.matching import typed_key
from fastvec.vectors.vector_index import vectors_of


@click.command("similar")
@click.argument("vectors")
@click.argument("words", nargs=-1, required=True)
@click.option("--negative", multiple=True, metavar="WORD", help="A word to subtract; repeatable.")
@options.documents_option
@options.topn_option
@options.vector_options
@options.json_option
def command(
    vectors: str, words: list[str], negative: list[str], topn: int, as_json: bool, **loading: Any
) -> None:
    """List the nearest neighbours of a word, or of the sum of several.

    A file from `fastvec index` is searched by its index.
    """
    found = load_searchable(vectors, **loading)
    wv = vectors_of(found)
    added, subtracted = ([typed_key(wv, word) for word in each] for each in (words, negative))
    print_neighbours(found.most_similar(added, subtracted, topn), as_json)
