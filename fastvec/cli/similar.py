"""`fastvec similar`."""

from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.opening import load_searchable
from fastvec.cli.support.printing import print_neighbours
from fastvec.cli.support.screens import subcommand
from fastvec.vectors.matching import typed_key
from fastvec.vectors.vector_index import vectors_of


@subcommand(
    "similar",
    "fastvec similar model.fv king",
    "fastvec similar model.fv king woman --negative man -n 3",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, required=True)
@options.topn_option
@click.option(
    "--negative", multiple=True, metavar="WORD", help="Subtract this word. Can be repeated."
)
@options.documents_option
@options.vector_options
@options.json_option
def command(
    vectors: str, words: list[str], negative: list[str], topn: int, as_json: bool, **loading: Any
) -> None:
    """VECTORS is a file of vectors, or a model that has some. Given several WORDS, the command
    finds the neighbours of their sum. With --documents, WORDS are the tags of documents. A file
    from `fastvec index` is searched by its index.

    It prints each neighbour with its cosine similarity, the nearest first.
    """
    found = load_searchable(vectors, **loading)
    wv = vectors_of(found)
    added, subtracted = ([typed_key(wv, word) for word in each] for each in (words, negative))
    print_neighbours(found.most_similar(added, subtracted, topn), as_json)
