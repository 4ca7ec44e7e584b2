"""`fastvec phrases`."""

import logging
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_model
from fastvec.cli.printing import print_neighbours
from fastvec.corpus.corpus import corpus_like
from fastvec.corpus.sources import find_files, named_files
from fastvec.formats.output import check_output, open_output, output_format
from fastvec.formats.streams import path_name
from fastvec.models.phrases import Phrases
from fastvec.vectors.keys import encode_key

logger = logging.getLogger(__name__)


@click.command("phrases")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="The text with its phrases joined (.txt; add .gz to compress), or the phrases (.fv).",
)
@click.option("--apply", "saved", metavar="FILE", help="Join the phrases of this .fv file instead.")
@click.option("-n", "--topn", type=click.IntRange(0), default=20, help="How many phrases to list.")
@options.model_options(Phrases)
@options.corpus_options
@options.quiet_option
@options.json_option
def command(
    corpus: list[str], output: str | None, saved: str | None, topn: int, as_json: bool, **rest: Any
) -> None:
    """Find words that belong together, such as new_york, and list the strongest."""
    model, source = Phrases(**options.take_settings(Phrases, rest)), named_files(corpus)
    if output:
        inputs = [file for each in corpus for file in find_files(each)]
        check_output(output, ("native", "text"), inputs)
    if saved and (rest["lowercase"] or rest["stopwords"] or rest["tokenizer"] != "whitespace"):
        raise click.UsageError("--apply cuts text as the phrases' own was, so drop those options")
    if saved:
        found = load_model(saved, Phrases, "phrases", "phrases")
        decoding = {
            name: rest[name] for name in ("encoding", "errors", "column", "memory", "temp_dir")
        }
        joined = corpus_like(found._learned.tokenizer, source, model.workers, **decoding)
        model = found
    else:
        joined = model.fit_transform(options.read_corpus(source, model.workers, **rest))
    logger.info("%s phrases, and %s", f"{len(model.scores):,}", joined._summary())
    if output and output_format(output, ("native", "text")) == "native":
        model.save(output)
    elif output:
        spellings = [encode_key(word) for word in joined.vocabulary.words]
        with open_output(path_name(output)) as stream:
            for ids in map(joined._document, range(len(joined))):
                stream.write(b" ".join([spellings[word] for word in ids.tolist()]) + b"\n")
    print_neighbours(list(model.scores.items())[:topn], as_json)
