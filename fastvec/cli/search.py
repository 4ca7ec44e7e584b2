"""`fastvec search`."""

from typing import Any

import click

from fastvec._base.facade import inner, wrap
from fastvec.cli import options
from fastvec.cli.opening import load_document_model
from fastvec.cli.printing import print_neighbours, print_table, silence_progress
from fastvec.text.corpus import Corpus, stream_of
from fastvec.text.sources import Reading, named_files
from fastvec.vectors.loading import load_vectors
from fastvec.vectors.wmd_index import WMDIndex

_SHOWN_WORDS = 12


@click.command("search")
@click.argument("model")
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--corpus",
    multiple=True,
    metavar="FILE",
    help="Search these lines by Word Mover's Distance, with any word vectors; repeatable.",
)
@options.topn_option
@options.encoding_options
@options.workers_option
@options.json_option
def command(
    model: str,
    text: list[str],
    corpus: list[str],
    topn: int,
    workers: int | None,
    as_json: bool,
    **decoding: Any,
) -> None:
    """List the documents that are most like a text: a model's own, or those of --corpus."""
    query = " ".join(text)
    if not corpus:
        print_neighbours(load_document_model(model).search(query, topn), as_json)
        return
    silence_progress()
    wv = load_vectors(model)
    documents = stream_of(Reading(named_files(corpus), decoding), workers, inner(wv).text_settings)
    found = WMDIndex(wv, wrap(Corpus, documents), workers=workers).search(query, topn)
    if as_json:
        print_neighbours(found, as_json)
        return
    words, rows = documents.vocabulary.words, []
    for number, distance in found:
        start = " ".join(str(words[word]) for word in documents.document(number)[:_SHOWN_WORDS])
        rows.append((number, f"{distance:.4f}", start))
    print_table(rows, left=3)
