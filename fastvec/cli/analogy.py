"""`fastvec analogy`."""

from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.answers import method_option
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.printing import print_neighbours
from fastvec.cli.support.screens import subcommand
from fastvec.vectors.matching import typed_key


@subcommand("analogy", "fastvec analogy model.fv man king woman -n 3")
@click.argument("vectors")
@click.argument("words", nargs=3, metavar="A B C")
@options.topn_option
@method_option
@options.vector_options
@options.json_option
def command(
    vectors: str, words: list[str], method: str, topn: int, as_json: bool, **loading: Any
) -> None:
    """VECTORS is a file of vectors, or a model that has some. A, B and C are words: given man, king
    and woman, good vectors answer queen.

    It prints each answer with its score, the best first.
    """
    wv = load_words(vectors, **loading)
    a, b, c = (typed_key(wv, word) for word in words)
    answer = wv.most_similar if method == "add" else wv.most_similar_cosmul
    print_neighbours(answer([b, c], [a], topn), as_json)
