"""`fastvec train` for a model of text, labelled texts or events."""

from functools import partial
from typing import Any, cast

import click

from fastvec.cli.support import options, running
from fastvec.cli.support.events import event_options, take_source
from fastvec.cli.support.flags import take_settings, those_given, together
from fastvec.cli.support.keeping import check_words
from fastvec.cli.support.phrasing import phrase_options, take_phrases
from fastvec.cli.support.reading import (
    corpus_arguments,
    cutting_options,
    file_options,
    memory_options,
)
from fastvec.cli.train.frame import fit_arguments, further_options, main_options, model_command
from fastvec.models.kind import Command, Kind
from fastvec.text.corpus import Corpus
from fastvec.text.settings import CUTTING
from fastvec.text.sources import Reading, named_files, native_name

_CORPUS = (
    "CORPUS is a file, folder, glob or URL, or - for standard input. Each line is one document."
)
_keep_case_option = click.option(
    "--no-lowercase",
    "--keep-case",
    "keep_case",
    is_flag=True,
    help="Keep capital letters as they are.",
)


def _plain_cutting(own: Command, given: dict[str, Any]) -> dict[str, Any]:
    """The defaults of `Corpus` where a model's own give way, as they do to a saved corpus."""
    unasked = own.cutting.keys() - those_given(own.cutting)
    names = {"lowercase"} if given.pop("keep_case", False) else set()
    if given["token_pattern"] is not None:
        names |= unasked & {"tokenizer"}
    if unasked and native_name(named_files(given["corpus"])):
        names |= unasked
    return {name: CUTTING[name] for name in names}


def _train(model: Any, corpus: tuple[str, ...], as_json: bool, **rest: Any) -> None:
    arguments = running.begin_run(model, corpus, rest)
    phrases = take_phrases(rest, model.workers) if "phrases" in rest else None
    output, validation = rest.pop("output"), rest.pop("validation", None)
    source = take_source(corpus, rest, hasattr(model, "recommend"))
    reading = corpus_arguments(rest)
    waits = phrases and phrases.connector_words  # which are stop words, and must still be there
    later = {name: reading.pop(name) for name in ("stopwords", "max_df") if waits}
    if validation and "labels" in arguments:  # the model knows how to read labels
        arguments["validation"] = validation
    elif validation:
        arguments["validation"] = Corpus(validation, workers=model.workers, **reading)
    if phrases:
        joined = phrases.fit_transform(cast(Any, Reading(source, reading)))
        source, reading = joined.without(**later) if later else joined, {}
    model.fit(Reading(source, reading, partial(check_words, model, output)), **arguments)
    running.end_run(model, output, as_json)


def text_command(kind: Kind, own: Command) -> click.Command:
    joins_phrases = "labels" not in fit_arguments(kind)  # they would join labels too

    @model_command(own, _CORPUS)
    @click.argument("corpus", nargs=-1, required=True)
    @main_options(kind, own)
    @together(*[event_options] * hasattr(kind.model, "recommend"))
    @together(file_options, cutting_options)
    @together(*[_keep_case_option] * ("lowercase" in own.cutting))
    @further_options(kind, own)
    @together(*[phrase_options] * joins_phrases)
    @together(memory_options, options.workers_option, options.reporting_options)
    def train(**given: Any) -> None:
        given |= _plain_cutting(own, given)
        _train(kind.model(**own.fixed, **take_settings(kind.model, given)), **given)

    return train
