"""`fastvec train`, which has a subcommand for each model of the registry."""

import click

from fastvec.cli.support.catalogue import SUMMARIES
from fastvec.cli.support.screens import Group, Listing
from fastvec.cli.train.descriptions import JOBS, description_of
from fastvec.cli.train.graph import graph_command
from fastvec.cli.train.text import text_command
from fastvec.models.kind import all_kinds


class _Models(Group):
    def listing(self) -> Listing:
        summaries: dict[str, dict[str, str]] = {job: {} for job in JOBS}
        for own in (own for kind in all_kinds() for own in kind.commands):
            summaries.setdefault(description_of(own).job, {})[own.name] = own.summary
        return summaries

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for kind in all_kinds():
            for own in kind.commands:
                if own.name == cmd_name:
                    make = graph_command if kind.learned.keys_are == "nodes" else text_command
                    return make(kind, own)
        return None


command = _Models(
    "train",
    help=f"{SUMMARIES['train']}\n\n"
    "Name the model first. For word vectors, skipgram is a good start. "
    "`fastvec train MODEL --help` describes a model and its settings.",
    subcommand_metavar="MODEL [ARGS]...",
    examples=["fastvec train skipgram corpus.txt -o model.fv"],
)
