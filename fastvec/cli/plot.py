"""`fastvec plot`."""

from typing import Any

import click

from fastvec import viz
from fastvec.cli.support import options
from fastvec.cli.support.catalogue import SUMMARIES
from fastvec.cli.support.flags import argument_of, count_option, refuse_given
from fastvec.cli.support.opening import load_model, load_words, load_words_or_documents
from fastvec.cli.support.pictures import check_picture
from fastvec.cli.support.screens import Group, heading
from fastvec.cli.support.tables import layout_options
from fastvec.formats.delimited import Columns
from fastvec.formats.groups import read_groups
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key
from fastvec.viz._projection import METHODS
from fastvec.viz._words import DEFAULT_WORDS

_output_option = options.output_option(
    required=True, help="Save the picture to this .png, .svg or .pdf file."
)

command = Group(
    "plot",
    help=f"{SUMMARIES['plot']}\n\n"
    "Name the kind of picture first; `fastvec plot KIND --help` describes it. "
    "Each kind saves a .png, .svg or .pdf file, and needs fastvec's plot extra.",
    subcommand_metavar="KIND [ARGS]...",
    examples=["fastvec plot words model.fv violin tiger --neighbours 10 -o words.png"],
)


@command.command(
    "words",
    examples=[
        "fastvec plot words model.fv violin tiger --neighbours 10 -o words.png",
        "fastvec plot words model.fv --first 3000 --clusters 12 -o map.pdf",
    ],
)
@click.argument("vectors")
@click.argument("words", nargs=-1)
@_output_option
@count_option(
    "--neighbours",
    least=0,
    default=0,
    help="Also draw this many neighbours of each of WORDS.",
)
@count_option(
    "--first",
    least=1,
    help="Also draw this many words from the start of the vocabulary. Beside WORDS, they are "
    "dots with no names.",
)
@options.documents_option
@heading("Placing and naming the dots")
@argument_of(
    viz.plot_words,
    "method",
    "How to flatten the vectors. pca keeps the overall shape; tsne and umap keep neighbours "
    "together.",
    type=click.Choice(METHODS),
)
@argument_of(viz.plot_words, "seed", "The seed for tsne, umap and --clusters.")
@click.option(
    "--labels/--no-labels", "has_labels", default=True, help="Write the words beside their dots."
)
@heading("Colouring the dots")
@count_option(
    "--clusters",
    least=1,
    help="Divide the words into this many clusters by k-means, and give each a colour.",
)
@click.option(
    "--groups",
    metavar="FILE",
    help="Colour the words by this table, each row of which has a word and its group.",
)
@layout_options("a word and its group")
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
    has_labels: bool,
    method: str,
    seed: int,
    output: str,
    **loading: Any,
) -> None:
    """Draw a map of words, with similar words close together.

    VECTORS is a file of vectors, or a model that has some. WORDS are the words to draw. Without
    them, the map has the first hundred words, or those of --groups.
    """
    if groups and clusters:
        raise click.UsageError("colour by either --groups or --clusters")
    if not groups:
        refuse_given(["delimiter", "columns"], "--groups")
    check_picture(output, [vectors, groups] if groups else [vectors])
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
    labels = (named if first and named else None) if has_labels else False
    viz.plot_words(wv, keys, output, groups=grouped, labels=labels, method=method, seed=seed)


@command.command("topics", examples=["fastvec plot topics lda.fv 0 3 5 -o topics.png"])
@click.argument("model")
@click.argument("topics", nargs=-1, type=int, metavar="[NUMBER...]")
@_output_option
@argument_of(viz.plot_topics, "topn", "How many words to draw for each topic.", "-n")
def _topics(model: str, topics: list[int], topn: int, output: str) -> None:
    """Draw a bar chart of each topic's main words.

    MODEL is an LDA or LSI model, and each NUMBER is one of its topics, counted from 0. Without
    numbers all the topics are drawn, or the 20 largest if there are over 30.
    """
    found = load_model(model, "topics", "topics", "train lda")
    viz.plot_topics(found, topics or None, output, topn=topn)


@command.command(
    "pairs", examples=["fastvec plot pairs model.fv france:paris italy:rome -o capitals.svg"]
)
@click.argument("vectors")
@click.argument("pairs", nargs=-1, required=True, metavar="A:B...")
@_output_option
@options.vector_options
def _pairs(vectors: str, pairs: list[str], output: str, **loading: Any) -> None:
    """Draw pairs of words, joined by arrows.

    VECTORS is a file of vectors, or a model that has some. Each pair is two words with a colon
    between. Pairs that are related in the same way have nearly parallel arrows.
    """
    if odd := [pair for pair in pairs if pair.count(":") != 1]:
        raise click.UsageError(f"{odd[0]!r} is not two words with a colon between")
    wv = load_words(vectors, **loading)
    keys = [(typed_key(wv, a), typed_key(wv, b)) for a, b in (pair.split(":") for pair in pairs)]
    viz.plot_pairs(wv, keys, output)


@command.command("lsi", examples=["fastvec plot lsi lsi.fv market stock -o lsi.png"])
@click.argument("model")
@click.argument("words", nargs=-1)
@_output_option
def _lsi(model: str, words: list[str], output: str) -> None:
    """Draw an LSI model's words and documents together.

    MODEL is from `fastvec train lsi`, and the axes are its first two topics. Give WORDS to choose
    which words are drawn.
    """
    lsi = load_model(model, "reconstruct", "LSI model", "train lsi")
    viz.plot_lsi(lsi, [typed_key(lsi.wv, word) for word in words] or None, output)


@command.command(
    "flow", examples=['fastvec plot flow model.fv "obama speaks" "president greets" -o flow.png']
)
@click.argument("vectors")
@click.argument("texts", nargs=2, metavar="TEXT TEXT")
@_output_option
@options.vector_options
def _flow(vectors: str, texts: tuple[str, str], output: str, **loading: Any) -> None:
    """Draw how the words of one text match those of another.

    VECTORS is a file of vectors, or a model that has some. Put each TEXT in quotes. The picture
    shows the moves from word to word that make up the texts' Word Mover's Distance.
    """
    viz.plot_flow(load_words(vectors, **loading), *texts, output)


@command.command("loss", examples=["fastvec plot loss model.fv -o loss.png"])
@click.argument("model")
@_output_option
def _loss(model: str, output: str) -> None:
    """Draw how a model's loss changed as it trained.

    MODEL is a .fv file from `fastvec train`, of a model that trains in epochs. The picture has the
    loss of each epoch.
    """
    viz.plot_loss(load_model(model, "history", "loss history", "train skipgram"), output)
