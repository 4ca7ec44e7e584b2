"""`fastvec explore`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_searchable, native_kind
from fastvec.errors import SettingError
from fastvec.formats.tags import read_tags
from fastvec.models.kind import all_kinds
from fastvec.models.loading import load
from fastvec.text.lines import uncut_texts
from fastvec.text.sources import named_files
from fastvec.viz import explore

_CORPUS = "The texts of the model's documents, in the order of training; repeatable."


@click.command("explore")
@click.argument("vectors")
@click.option("--corpus", multiple=True, metavar="FILE", help=_CORPUS)
@options.text_column_option
@click.option("--delimiter", metavar="MARK", help="Between the corpus's cells.")
@click.option("--errors", default="strict", help="For bad bytes there: strict, ignore or replace.")
@click.option("--tags", metavar="FILE", help="The documents' tags, if training was given some.")
@options.argument_of(explore, "port", "0 takes any that is free.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
@options.documents_option
@options.vector_options
def command(
    vectors: str, corpus: list[str], tags: str | None, port: int, browser: bool, **loading: Any
) -> None:
    """Browse words, documents and topics, on a page that only this computer can reach.

    With --corpus, --encoding is that of its files.
    """
    reading = {name: loading.pop(name) for name in ("column", "delimiter", "errors")}
    is_whole = not (loading["documents"] or loading["partial"]) and loading["limit"] is None
    texts: Any = None
    if not corpus:
        options.refuse_given([*reading, "tags"], "--corpus")
    else:
        options.refuse_given(["documents", "limit", "partial"], "vectors, without --corpus")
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
