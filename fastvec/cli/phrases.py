"""`fastvec phrases`."""

import logging
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli import options
from fastvec.cli.keeping import input_files
from fastvec.cli.opening import load_model
from fastvec.cli.printing import print_neighbours
from fastvec.formats.output import check_output, open_output, output_format
from fastvec.formats.streams import path_name
from fastvec.formats.word_sets import read_words
from fastvec.models.base import learned_by
from fastvec.models.collocations.phrases import Phrases
from fastvec.text.settings import CUTTING
from fastvec.text.sources import named_files
from fastvec.vectors.keys import encode_key

logger = logging.getLogger(__name__)

_OUTPUT_HELP = "The text with its phrases joined (.txt; add .gz to compress), or the phrases (.fv)."
_CONNECTORS_HELP = "Words that may be inside a phrase but never at its ends, as in bank_of_america."


@click.command("phrases")
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help=_OUTPUT_HELP)
@click.option("--apply", "saved", metavar="FILE", help="Join the phrases of this .fv file instead.")
@click.option("-n", "--topn", type=click.IntRange(0), default=20, help="How many phrases to list.")
@options.model_options(Phrases, without=["connector_words"])
@click.option("--connector-words", metavar="FILE|english", help=_CONNECTORS_HELP)
@options.phrase_corpus_options
@options.reporting_options
def command(
    corpus: list[str], output: str | None, saved: str | None, topn: int, as_json: bool, **rest: Any
) -> None:
    """Find words that belong together, such as new_york, and list the strongest."""
    listed = None if rest["connector_words"] == "english" else rest["connector_words"]
    if listed:
        rest["connector_words"] = read_words(listed, rest["encoding"])
    model, source = Phrases(**options.take_settings(Phrases, rest)), named_files(corpus)
    rest["delimiter"] = rest.pop("column_delimiter")
    if output:
        check_output(output, ("native", "text"), input_files([*corpus, saved, listed], rest))
    if saved and any(rest[name] not in (usual, ()) for name, usual in CUTTING.items()):
        raise click.UsageError("--apply cuts text as the phrases' own was, so drop those options")
    if saved:
        workers, model = model.workers, load_model(saved, "fit_transform", "phrases", "phrases")
        text = options.read_like(source, learned_by(model).text_settings, workers, **rest)
    else:
        text = model.fit_transform(options.read_corpus(source, model.workers, **rest))
    joined = inner(text)
    logger.info("%s phrases, and %s", f"{len(model.scores):,}", joined)
    if output and output_format(output, ("native", "text")) == "native":
        model.save(output)
    elif output:
        spellings = [encode_key(word) for word in joined.vocabulary.words]
        with open_output(path_name(output)) as stream:
            for ids in map(joined.document, range(joined.n_documents)):
                stream.write(b" ".join([spellings[word] for word in ids.tolist()]) + b"\n")
    print_neighbours(list(model.scores.items())[:topn], as_json)
