"""`fastvec plot`."""

from typing import Any

import click

from fastvec import viz
from fastvec.cli import options
from fastvec.cli.opening import load_model, load_words, load_words_or_documents
from fastvec.vectors.matching import typed_key

_output_option = click.option("-o", "--output", required=True, help="A .png or .svg file.")


@click.group("plot")
def command() -> None:
    """Draw a picture."""


@command.command("words")
@click.argument("vectors")
@click.argument("words", nargs=-1)
@click.option("--neighbours", type=click.IntRange(0), default=0, help="Add so many for each word.")
@_output_option
@options.documents_option
@options.vector_options
def _words(vectors: str, words: list[str], neighbours: int, output: str, **loading: Any) -> None:
    """Words in two dimensions; by default, the first hundred."""
    wv = load_words_or_documents(vectors, **loading)
    keys = [typed_key(wv, word) for word in words]
    keys += [key for found in wv.search(keys, neighbours) for key, _ in found]
    viz.plot_words(wv, dict.fromkeys(keys) or None, output)


@command.command("pairs")
@click.argument("vectors")
@click.argument("pairs", nargs=-1, required=True, metavar="A:B...")
@_output_option
@options.vector_options
def _pairs(vectors: str, pairs: list[str], output: str, **loading: Any) -> None:
    """Pairs joined by arrows, such as france:paris italy:rome."""
    if odd := [pair for pair in pairs if pair.count(":") != 1]:
        raise click.UsageError(f"{odd[0]!r} is not two words with a colon between")
    wv = load_words(vectors, **loading)
    keys = [(typed_key(wv, a), typed_key(wv, b)) for a, b in (pair.split(":") for pair in pairs)]
    viz.plot_pairs(wv, keys, output)


@command.command("lsi")
@click.argument("model")
@click.argument("words", nargs=-1)
@_output_option
def _lsi(model: str, words: list[str], output: str) -> None:
    """An LSI model's terms and documents, on its first two topics."""
    lsi = load_model(model, "reconstruct", "LSI model", "train lsi")
    viz.plot_lsi(lsi, [typed_key(lsi.wv, word) for word in words] or None, output)


@command.command("flow")
@click.argument("vectors")
@click.argument("texts", nargs=2, metavar="TEXT TEXT")
@_output_option
@options.vector_options
def _flow(vectors: str, texts: tuple[str, str], output: str, **loading: Any) -> None:
    """The moves behind the Word Mover's Distance of two texts."""
    viz.plot_flow(load_words(vectors, **loading), *texts, output)


@command.command("loss")
@click.argument("model")
@_output_option
def _loss(model: str, output: str) -> None:
    """The loss of each epoch."""
    viz.plot_loss(load_model(model, "history", "loss history", "train skipgram"), output)
