"""`fastvec plot`."""

from typing import Any

import click

from fastvec import viz
from fastvec.cli import options
from fastvec.cli.opening import load_model, load_words, load_words_or_documents
from fastvec.formats.delimited import Columns
from fastvec.formats.drafts import check_writable
from fastvec.formats.groups import read_groups
from fastvec.formats.streams import path_name
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key
from fastvec.viz._canvas import image_format
from fastvec.viz._projection import METHODS
from fastvec.viz._words import DEFAULT_WORDS

_output_option = click.option("-o", "--output", required=True, help="A .png, .svg or .pdf file.")


@click.group("plot")
def command() -> None:
    """Draw a picture."""


@command.command("words")
@click.argument("vectors")
@click.argument("words", nargs=-1)
@click.option("--neighbours", type=click.IntRange(0), default=0, help="Add so many for each word.")
@click.option("--first", type=click.IntRange(1), help="Also draw so many first words, as dots.")
@click.option("--groups", metavar="FILE", help="Colour by this table of a word and its group.")
@options.layout_options
@click.option("--clusters", type=click.IntRange(1), help="Colour by so many k-means classes.")
@click.option("--no-labels", is_flag=True, help="Draw only dots.")
@options.argument_of(viz.plot_words, "method", "How to place them.", type=click.Choice(METHODS))
@options.argument_of(viz.plot_words, "seed", "For t-SNE, UMAP and --clusters.")
@_output_option
@options.documents_option
@options.vector_options
def _words(
    vectors: str,
    words: list[str],
    neighbours: int,
    first: int | None,
    groups: str | None,
    delimiter: str | None,
    columns: Columns,
    clusters: int | None,
    no_labels: bool,
    method: str,
    seed: int,
    output: str,
    **loading: Any,
) -> None:
    """Words in two dimensions; by default, the first hundred, or those of --groups."""
    if groups and clusters:
        raise click.UsageError("colour by either --groups or --clusters")
    if not groups:
        options.refuse_given(["delimiter", "columns"], "--groups")
    image_format(path_name(output))
    check_writable(output, [vectors, groups] if groups else [vectors])
    wv = load_words_or_documents(vectors, **loading)
    named = [typed_key(wv, word) for word in words]
    named += [key for found in wv.search(named, neighbours) for key, _ in found]
    keys = list(dict.fromkeys(wv.index_to_key[: first or 0] + named)) or None
    grouped: Any = None
    if groups:
        grouped = {}
        for word, group in read_groups(groups, loading["encoding"], delimiter, columns):
            grouped.setdefault(group, []).append(typed_key(wv, word))
    elif clusters:
        keys = keys or wv.index_to_key[:DEFAULT_WORDS]
        grouped = KeyedVectors(keys, wv[keys]).cluster(clusters, seed=seed)
    labels = False if no_labels else named if first and named else None
    viz.plot_words(wv, keys, output, groups=grouped, labels=labels, method=method, seed=seed)


@command.command("topics")
@click.argument("model")
@click.argument("topics", nargs=-1, type=int, metavar="[NUMBER...]")
@options.argument_of(viz.plot_topics, "topn", "Words for each topic.", "-n")
@_output_option
def _topics(model: str, topics: list[int], topn: int, output: str) -> None:
    """The top words of an LDA or LSI model's topics; by default, of the largest."""
    found = load_model(model, "topics", "topics", "train lda")
    viz.plot_topics(found, topics or None, output, topn=topn)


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
