"""The options that join phrases before a model is trained."""

import dataclasses
from functools import partial
from typing import Any

import click

from fastvec.cli.support.flags import setting_names, setting_options, take_settings, together
from fastvec.cli.support.screens import heading
from fastvec.formats.word_sets import read_words
from fastvec.models.collocations.phrases import Phrases

PHRASE_SETTINGS = setting_names(Phrases, without=["workers", "connector_words"])

connectors_option = partial(
    click.option,
    metavar="FILE|english",
    help="Words that may stand inside a phrase but never at its ends, like the of in "
    "bank_of_america. Give a file that lists them, or english.",
)
phrase_options = together(
    heading("Joining phrases"),
    click.option(
        "--phrases",
        is_flag=True,
        help="First join words that belong together, such as new_york. Changing any of the "
        "settings below turns this on too.",
    ),
    setting_options(Phrases, PHRASE_SETTINGS, prefix="phrase_"),
    connectors_option("--phrase-connector-words"),
)


def read_connectors(given: str | None, encoding: str) -> list[str] | str | None:
    return given if given is None or given == "english" else read_words(given, encoding)


def take_phrases(given: dict[str, Any], workers: int | None) -> Phrases | None:
    """Changing any of their settings also asks for phrases."""
    settings = take_settings(Phrases, given, prefix="phrase_")
    settings["connector_words"] = read_connectors(settings["connector_words"], given["encoding"])
    model = Phrases(workers=workers, **settings)
    is_default = dataclasses.astuple(model) == dataclasses.astuple(Phrases(workers=workers))
    return model if given.pop("phrases") or not is_default else None
