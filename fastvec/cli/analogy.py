"""`fastvec analogy`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_words
from fastvec.cli.printing import print_neighbours
from fastvec.vectors.matching import typed_key


@click.command("analogy")
@click.argument("vectors")
@click.argument("words", nargs=3, metavar="A B C")
@options.method_option
@options.topn_option
@options.vector_options
@options.json_option
def command(
    vectors: str, words: list[str], method: str, topn: int, as_json: bool, **loading: Any
) -> None:
    """A is to B as C is to what? For example: man king woman."""
    wv = load_words(vectors, **loading)
    a, b, c = (typed_key(wv, word) for word in words)
    answer = wv.most_similar if method == "add" else wv.most_similar_cosmul
    print_neighbours(answer([b, c], [a], topn), as_json)
