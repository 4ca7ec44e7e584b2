"""`fastvec explore`."""

from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of, refuse_given, take
from fastvec.cli.support.opening import load_searchable, native_kind
from fastvec.cli.support.reading import errors_option
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.tables import delimiter_option, text_column_option
from fastvec.errors import SettingError
from fastvec.formats.tags import read_tags
from fastvec.models.kind import all_kinds
from fastvec.models.loading import load
from fastvec.text.lines import uncut_texts
from fastvec.text.sources import named_files
from fastvec.viz import explore


@subcommand(
    "explore",
    "fastvec explore model.fv",
    "fastvec explore lda.fv --corpus reviews.csv --column text",
)
@click.argument("vectors")
@argument_of(explore, "port", "Serve the page on this port; 0 takes any that is free.")
@click.option("--browser/--no-browser", default=True, help="Open the page in a web browser.")
@options.documents_option
@heading("Showing the texts of documents")
@click.option(
    "--corpus",
    multiple=True,
    metavar="FILE",
    help="The texts that the model was trained on, in the same order. --encoding is then the "
    "encoding of these files. Can be repeated.",
)
@text_column_option
@delimiter_option("--delimiter")
@errors_option
@click.option(
    "--tags", metavar="FILE", help="The documents' tags, if the model was trained with --tags."
)
@options.vector_options
def command(
    vectors: str, corpus: list[str], tags: str | None, port: int, browser: bool, **loading: Any
) -> None:
    """VECTORS is a file of vectors, or a model that has some. A model of documents also lets you
    search them, and a topic model shows its topics.

    It prints the address of the page, which only this computer can reach, and serves it until you
    press Ctrl-C.
    """
    reading = take(loading, "column", "delimiter", "errors")
    is_whole = not (loading["documents"] or loading["partial"]) and loading["limit"] is None
    texts: Any = None
    if not corpus:
        refuse_given([*reading, "tags"], "--corpus")
    else:
        refuse_given(["documents", "limit", "partial"], "vectors, without --corpus")
        texts = list(uncut_texts(named_files(corpus), encoding=loading["encoding"], **reading))
    if tags:
        texts = _by_tag(texts, read_tags(tags, loading["encoding"]))
    is_model = is_whole and _searches_documents(vectors)
    shown: Any = load(vectors) if is_model else load_searchable(vectors, **loading)
    explore(shown, port=port, browser=browser, corpus=texts)


def _searches_documents(name: str) -> bool:
    saved = native_kind(name)
    return any(each.learned.kind == saved and hasattr(each.model, "search") for each in all_kinds())


def _by_tag(texts: list[Any], tags: list[list[str]]) -> dict[str, Any]:
    """A tag that several documents share shows the first of them."""
    if len(tags) != len(texts):
        raise SettingError(f"there are tags for {len(tags):,} documents, but {len(texts):,} texts")
    pairs = zip(reversed(tags), reversed(texts), strict=True)
    return {tag: text for each, text in pairs for tag in each}
