"""`fastvec update`."""

from functools import partial
from typing import Any

import click

from fastvec.cli import options, running
from fastvec.cli.events import event_options, take_source, typed_like
from fastvec.cli.keeping import check_keys, check_words
from fastvec.cli.opening import load_model
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import VECTOR_FORMATS
from fastvec.models.common import PRECISIONS
from fastvec.text.corpus import Corpus
from fastvec.text.sources import Reading

_CHANGES = {
    "epochs": int,
    "alpha": float,
    "min_count": int,
    "workers": int,
    "seed": int,
    "precision": click.Choice(PRECISIONS),
}
_KEEP = "The share of its ten nearest that an old word keeps.  [default: 0.9 for item2vec]"
_change = partial(click.option, help="[default: the model's]")


@click.command("update")
@click.argument("model")
@click.argument("corpus", nargs=-1, required=True)
@running.output_option(VECTOR_FORMATS)
@click.option("--add-words/--no-add-words", default=True, help="Give new words vectors too.")
@click.option("--keep-neighbours", type=float, metavar="SHARE", help=_KEEP)
@options.together(*(_change(options.flag(name), type=kind) for name, kind in _CHANGES.items()))
@running.tags_option
@running.freeze_options
@running.checkpoint_options
@running.cluster_options
@event_options
@options.reading_options
@options.reporting_options
def command(model: str, corpus: list[str], add_words: bool, as_json: bool, **rest: Any) -> None:
    """Train a word2vec, fastText, doc2vec, GloVe or item2vec model on more text or events."""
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
