"""`fastvec search`."""

from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli import options
from fastvec.cli.opening import load_document_model, load_words
from fastvec.cli.printing import as_records, print_neighbours, print_result, silence_progress
from fastvec.text.sources import named_files
from fastvec.vectors.wmd_index import WMDIndex

_SHOWN_WORDS = 12
_CORPUS_HELP = "Search these lines by Word Mover's Distance, with any word vectors; repeatable."


@click.command("search")
@click.argument("model")
@click.argument("text", nargs=-1, required=True)
@click.option("--corpus", multiple=True, metavar="FILE", help=_CORPUS_HELP)
@options.topn_option
@options.encoding_options
@options.workers_option
@options.json_option
def command(
    model: str, text: list[str], corpus: list[str], topn: int, as_json: bool, **reading: Any
) -> None:
    """List the documents that are most like a text: a model's own, or those of --corpus."""
    query = " ".join(text)
    if not corpus:
        print_neighbours(load_document_model(model).search(query, topn), as_json)
        return
    silence_progress()
    wv = load_words(model)
    documents = options.read_like(named_files(corpus), inner(wv).text_settings, **reading)
    found = WMDIndex(wv, documents, workers=reading["workers"]).search(query, topn)
    words, rows = documents.vocabulary.words, []
    for number, distance in found:
        ids = inner(documents).document(number)[:_SHOWN_WORDS]
        rows.append((number, f"{distance:.4f}", " ".join(str(words[word]) for word in ids)))
    print_result(as_records(found), rows, as_json, left=3)
