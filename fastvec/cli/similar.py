"""`fastvec similar`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_words_or_documents
from fastvec.cli.printing import print_neighbours
from fastvec.vectors.matching import typed_key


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
    """List the nearest neighbours of a word, or of the sum of several."""
    wv = load_words_or_documents(vectors, **loading)
    added, subtracted = ([typed_key(wv, word) for word in each] for each in (words, negative))
    print_neighbours(wv.most_similar(added, subtracted, topn), as_json)
