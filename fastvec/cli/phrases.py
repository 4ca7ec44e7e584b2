"""`fastvec phrases`."""

import logging
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli.support import options
from fastvec.cli.support.flags import count_option, setting_options, take_settings
from fastvec.cli.support.keeping import input_files
from fastvec.cli.support.opening import load_model
from fastvec.cli.support.phrasing import PHRASE_SETTINGS, connectors_option, read_connectors
from fastvec.cli.support.printing import print_neighbours
from fastvec.cli.support.reading import (
    corpus_arguments,
    cutting_options,
    decoding_options,
    files_heading,
    memory_options,
    read_corpus,
    read_like,
    stop_lists,
)
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.tables import delimiter_option, text_column_option
from fastvec.formats.output import check_output, open_output, output_format
from fastvec.formats.streams import path_name
from fastvec.models.base import learned_by
from fastvec.models.collocations.phrases import Phrases
from fastvec.text.settings import CUTTING
from fastvec.text.sources import named_files
from fastvec.vectors.keys import encode_key

logger = logging.getLogger(__name__)


@subcommand(
    "phrases",
    "fastvec phrases corpus.txt -o phrases.fv",
    "fastvec phrases more.txt --apply phrases.fv -o joined.txt",
)
@click.argument("corpus", nargs=-1, required=True)
@options.output_option(
    help="Save the text with its phrases joined (.txt; add .gz to compress), or the phrases "
    "themselves (.fv)."
)
@click.option(
    "--apply",
    "saved",
    metavar="FILE",
    help="Find no new phrases, but join those that were saved in this .fv file.",
)
@count_option("-n", "--topn", least=0, default=20, help="How many phrases to list.")
@heading("Finding phrases")
@setting_options(Phrases, PHRASE_SETTINGS)
@connectors_option("--connector-words")
@files_heading
@text_column_option
@delimiter_option("--column-delimiter")
@decoding_options
@cutting_options
@memory_options
@options.workers_option
@options.reporting_options
def command(
    corpus: list[str], output: str | None, saved: str | None, topn: int, as_json: bool, **rest: Any
) -> None:
    """CORPUS is a file, folder, glob or URL, or - for standard input. Each line is one document.
    Here --delimiter is what joins a phrase's words, so a table's delimiter is --column-delimiter.
    To join phrases and train in one step, give --phrases to `fastvec train`.

    It prints the strongest phrases, with their scores.
    """
    if output:
        check_output(output, ("native", "text"), input_files([*corpus, saved], rest))
    rest["connector_words"] = read_connectors(rest["connector_words"], rest["encoding"])
    model, source = Phrases(**take_settings(Phrases, rest)), named_files(corpus)
    rest["delimiter"] = rest.pop("column_delimiter")
    is_cut_anew = any(rest[name] not in (usual, ()) for name, usual in CUTTING.items())
    if saved and (is_cut_anew or stop_lists(rest)):
        raise click.UsageError("--apply cuts text as the phrases' own was, so drop those options")
    if saved:
        workers, model = model.workers, load_model(saved, "fit_transform", "phrases", "phrases")
        text = read_like(source, learned_by(model).text_settings, workers, **corpus_arguments(rest))
    else:
        text = model.fit_transform(read_corpus(source, model.workers, **rest))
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
