"""What `train` and `update` share: the options of a long run, and saving its result."""

import dataclasses
import logging
import math
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import click

from fastvec._base.machine import instruction_set
from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of, together
from fastvec.cli.support.keeping import input_files, rescuing
from fastvec.cli.support.printing import print_json
from fastvec.cli.support.screens import Function, heading
from fastvec.engine.cluster import RayCluster
from fastvec.engine.run import RunOptions
from fastvec.errors import CorpusError
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import check_output
from fastvec.formats.tags import read_tags
from fastvec.formats.word_sets import read_words
from fastvec.models.base import Model, learned_by
from fastvec.models.kind import kind_of

logger = logging.getLogger(__name__)

_run_option = partial(argument_of, RunOptions)

tags_option = click.option(
    "--tags",
    metavar="FILE",
    help="Name the documents by this file, which has a line for each, with tabs between its "
    "tags.  [default: their numbers]",
)
freeze_options = together(
    click.option(
        "--freeze",
        is_flag=True,
        help="Keep the starting vectors as they are, and train only the new ones.",
    ),
    click.option(
        "--freeze-words",
        metavar="FILE",
        help="Keep only the vectors of the words that this file lists as they are.",
    ),
)
checkpoint_options = together(
    heading("Checkpoints"),
    _run_option("checkpoint", "Save the state of the run to this file as it goes.", metavar="FILE"),
    _run_option(
        "checkpoint_every", "How often to save it, such as 30s, 2h or '1 epoch'.", metavar="TIME"
    ),
    _run_option("resume", "Go on from the checkpoint, if there is one."),
)
cluster_options = together(
    heading("Training on several machines"),
    click.option(
        "--ray",
        metavar="ADDRESS",
        help="Train on the Ray cluster at this address. The address local starts one on this "
        "machine.",
    ),
    click.option(
        "--nodes",
        type=int,
        help=f"How many Ray actors share the training.  [default: {RayCluster.nodes}]",
    ),
)


def output_option(formats: Collection[str]) -> Callable[[Function], Function]:
    help = "Save the whole model to this .fv file."
    if "quantized" in formats:
        help += " A name that ends in .bin gets fastText's format, and .ftz its quantised one."
    elif "arpa" in formats:
        help += " A name that ends in .arpa or .arpa.gz gets the ARPA format."
    elif "text" in formats:
        help += (
            " A name that ends in .bin, .vec or .txt gets vectors that other programs read; add "
            ".gz to compress them."
        )
    return options.output_option(required=True, help=help)


def begin_run(model: Model[Any], corpus: Iterable[str], given: dict[str, Any]) -> dict[str, Any]:
    """Check the outputs. Take the arguments of `fit` out of `given`."""
    instruction_set()
    inputs = input_files(corpus, given)
    check_output(given["output"], kind_of(model).learned.formats, inputs)
    if given.get("checkpoint"):
        check_writable(given["checkpoint"], inputs)
    names = (
        "vectors",
        "freeze",
        "checkpoint",
        "checkpoint_every",
        "resume",
        "labels",
        "label_separator",
    )
    arguments = {name: given.pop(name) for name in names if name in given}
    if words := given.pop("freeze_words", None):
        arguments["freeze"] = read_words(words, given["encoding"])
    if tags := given.pop("tags", None):
        delimiter = given.pop("delimiter") if given["column"] is None else None  # else the table's
        arguments["tags"] = read_tags(tags, given["encoding"], delimiter)
    address, nodes = given.pop("ray", None), given.pop("nodes", None)
    if address is not None or nodes is not None:
        nodes = RayCluster.nodes if nodes is None else nodes
        arguments["cluster"] = RayCluster(address, nodes)
    return arguments


def end_run(model: Model[Any], output: str, as_json: bool) -> None:
    history = getattr(model, "history", [])
    if history and all(math.isnan(epoch.loss) for epoch in history):
        raise CorpusError(f"nothing was learned, so {output} was not written")
    with rescuing(output, model.save):
        model.save(output)
    n_words = (learned := learned_by(model)).facts()["keys"]
    keys = f"{n_words:,} {learned.keys_are}"
    logger.info("saved %s to %s (trained with %s)", keys, output, instruction_set())
    if as_json:
        epochs = list(map(dataclasses.asdict, history))
        drift = getattr(model, "drift", None)
        moved = {"drift": dataclasses.asdict(drift)} if drift else {}
        print_json({"output": output, "words": n_words, "history": epochs} | moved)
