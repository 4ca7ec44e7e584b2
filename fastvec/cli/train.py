"""`fastvec train`."""

import dataclasses
import inspect
from functools import partial
from typing import Any, cast

import click

from fastvec.cli import options, running
from fastvec.cli.events import event_options, take_source
from fastvec.cli.keeping import check_words
from fastvec.cli.train_graph import graph_command
from fastvec.models.collocations.phrases import Phrases
from fastvec.models.kind import Command, Kind, all_kinds
from fastvec.text.corpus import Corpus
from fastvec.text.settings import CUTTING
from fastvec.text.sources import Reading, named_files, native_name

_CORPUS = "CORPUS is a file, folder, glob or URL, or - for standard input. A line is a document."
_VALIDATION = "Held-out text, to keep the best epoch by."
_FIT_OPTIONS = {
    "tags": running.tags_option,
    "validation": click.option("--validation", metavar="FILE", help=_VALIDATION),
    "labels": options.label_options,
    "vectors": click.option("--vectors", metavar="FILE", help="Start from these vectors."),
    "freeze": running.freeze_options,
    "checkpoint": running.checkpoint_options,
    "cluster": running.cluster_options,
}
phrase_options = options.together(
    click.option("--phrases", is_flag=True, help="First join words such as new_york."),
    options.model_options(Phrases, without=["workers"], prefix="phrase_"),
)
_keep_case_option = click.option("--keep-case", is_flag=True, help="Turn --lowercase off.")


def _plain_cutting(own: Command, given: dict[str, Any]) -> dict[str, Any]:
    """The defaults of `Corpus` where a model's own give way, as they do to a saved corpus."""
    unasked = own.cutting.keys() - options.those_given(own.cutting)
    names = {"lowercase"} if given.pop("keep_case", False) else set()
    if given["token_pattern"] is not None:
        names |= unasked & {"tokenizer"}
    if unasked and native_name(named_files(given["corpus"])):
        names |= unasked
    return {name: CUTTING[name] for name in names}


def take_phrases(given: dict[str, Any], workers: int | None) -> Phrases | None:
    """Changing any of their settings also asks for phrases."""
    model = Phrases(workers=workers, **options.take_settings(Phrases, given, prefix="phrase_"))
    is_default = dataclasses.astuple(model) == dataclasses.astuple(Phrases(workers=workers))
    return model if given.pop("phrases") or not is_default else None


def _train(model: Any, corpus: tuple[str, ...], as_json: bool, **rest: Any) -> None:
    phrases = take_phrases(rest, model.workers) if "phrases" in rest else None
    arguments = running.begin_run(model, corpus, rest)
    output, validation = rest.pop("output"), rest.pop("validation", None)
    source = take_source(corpus, rest, hasattr(model, "recommend"))
    reading = options.corpus_arguments(rest)
    if validation and "labels" in arguments:  # the model knows how to read labels
        arguments["validation"] = validation
    elif validation:
        arguments["validation"] = Corpus(validation, workers=model.workers, **reading)
    if phrases:
        source, reading = phrases.fit_transform(cast(Any, Reading(source, reading))), {}
    model.fit(Reading(source, reading, partial(check_words, model, output)), **arguments)
    running.end_run(model, output, as_json)


def _command_for(kind: Kind, own: Command) -> click.Command:
    """Its options are the model's settings, and those for what its `fit` takes."""
    taken = set(inspect.signature(kind.model.fit).parameters)
    taken -= set() if kind.trains_on_cluster else {"cluster"}
    fit_options = options.together(*(each for name, each in _FIT_OPTIONS.items() if name in taken))
    if kind.learned.keys_are == "nodes":
        return graph_command(kind, own, fit_options)

    texts: dict[str, Any] = {"short_help": own.summary, "help": f"{own.summary}\n\n{_CORPUS}"}

    @click.command(
        own.name, cls=click.Command, context_settings={"default_map": dict(own.cutting)}, **texts
    )
    @click.argument("corpus", nargs=-1, required=True)
    @running.output_option(kind.learned.formats)
    @options.model_options(kind.model, without=own.fixed)
    @fit_options
    @options.together(*[event_options] * hasattr(kind.model, "recommend"))
    @options.corpus_options
    @options.together(*[_keep_case_option] * ("lowercase" in own.cutting))
    @options.together(*[phrase_options] * ("labels" not in taken))  # they would join labels too
    @options.reporting_options
    def train(**given: Any) -> None:
        given |= _plain_cutting(own, given)
        _train(kind.model(**own.fixed, **options.take_settings(kind.model, given)), **given)

    return train


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(own.name for kind in all_kinds() for own in kind.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        pairs = ((kind, own) for kind in all_kinds() for own in kind.commands)
        return next((_command_for(kind, own) for kind, own in pairs if own.name == cmd_name), None)


command = _Commands("train", help="Train a model on text or a graph.")
