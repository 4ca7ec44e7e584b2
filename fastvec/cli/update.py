"""`fastvec update`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from fastvec.cli.support import options, running
from fastvec.cli.support.events import event_options, take_source, typed_like
from fastvec.cli.support.flags import flag, together
from fastvec.cli.support.keeping import check_keys, check_words
from fastvec.cli.support.opening import load_model
from fastvec.cli.support.reading import file_options, memory_options
from fastvec.cli.support.screens import Function, heading, subcommand
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import VECTOR_FORMATS
from fastvec.models.common import PRECISIONS
from fastvec.text.corpus import Corpus
from fastvec.text.sources import Reading

_CHANGES = {
    "epochs": (int, "How many passes to make over the new text."),
    "alpha": (float, "The first learning rate."),
    "min_count": (int, "Leave out new words that occur less often than this."),
    "workers": (int, "How many threads to use."),
    "seed": (int, "The seed of every random choice."),
    "precision": (click.Choice(PRECISIONS), "The type of the weights while they train."),
}


def _change_option(name: str, kind: Any, help: str) -> Callable[[Function], Function]:
    return click.option(flag(name), type=kind, help=f"{help}  [default: the model's]")


@subcommand("update", "fastvec update model.fv more.txt -o updated.fv")
@click.argument("model")
@click.argument("corpus", nargs=-1, required=True)
@running.output_option(VECTOR_FORMATS)
@click.option(
    "--add-words/--no-add-words",
    default=True,
    help="Give vectors to the new words of the text too.",
)
@click.option(
    "--keep-neighbours",
    type=float,
    metavar="SHARE",
    help="Hold the old words back, so that on average they keep at least this share of their ten "
    "nearest neighbours.  [default: 0.9 for item2vec, and otherwise no limit]",
)
@running.tags_option
@heading("Changing the model's settings")
@together(*(_change_option(name, *each) for name, each in _CHANGES.items()))
@heading("Keeping vectors as they are")
@running.freeze_options
@running.checkpoint_options
@running.cluster_options
@event_options
@file_options
@memory_options
@options.reporting_options
def command(model: str, corpus: list[str], add_words: bool, as_json: bool, **rest: Any) -> None:
    """MODEL is a word2vec, fastText, doc2vec, GloVe or item2vec model. CORPUS is a file, folder,
    glob or URL, or - for standard input. Each line is one document. The text is cut into words as
    the model's first text was.

    The result is saved to --output, which may be MODEL itself. Progress goes to standard error, and
    --json prints a summary of the run.
    """
    loaded = load_model(model, "update", "model that can be updated", "train skipgram")
    for name in _CHANGES:
        if (value := rest.pop(name)) is not None:
            setattr(loaded, name, value)
    if rest["tags"] and not hasattr(loaded, "dv"):
        raise click.UsageError("--tags is for doc2vec models")
    if rest["checkpoint"]:
        check_writable(rest["checkpoint"], [model])
    arguments = running.begin_run(loaded, corpus, rest)
    if (share := rest.pop("keep_neighbours")) is not None:
        arguments["keep_neighbours"] = share
    output = rest.pop("output")
    check_keys(loaded, output, loaded.wv.index_to_key)
    check = partial(check_words, loaded, output) if add_words else None
    source = take_source(corpus, rest, hasattr(loaded, "recommend"))
    if isinstance(source, Corpus):
        source = typed_like(source, loaded.wv.index_to_key)
    loaded.update(Reading(source, rest, check), add_words, **arguments)
    running.end_run(loaded, output, as_json)
