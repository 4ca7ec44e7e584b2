"""`fastvec train` for a model of a graph."""

from typing import Any

import click

from fastvec.cli.support import options, running
from fastvec.cli.support.flags import argument_of, take_settings, together
from fastvec.cli.support.keeping import check_keys
from fastvec.cli.support.screens import heading
from fastvec.cli.support.tables import layout_options
from fastvec.cli.train.frame import further_options, main_options, model_command
from fastvec.models.graph.graph import Graph
from fastvec.models.kind import Command, Kind
from fastvec.text.sources import Reading, named_files

_EDGES = (
    "EDGES is a file, folder, glob or URL, or - for standard input. Each line has the two nodes "
    "of one edge, and perhaps its weight."
)
_graph_options = together(
    heading("Reading the edges"),
    click.option(
        "--directed", is_flag=True, help="An edge leads only from its first node to its second."
    ),
    click.option(
        "--weighted/--no-weighted",
        default=True,
        help="Follow heavier edges more often, if the edges have weights.",
    ),
    layout_options("an edge's two nodes and any weight"),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row holds headings.  [default: found from the file]",
    ),
    argument_of(Graph, "encoding", "The encoding of the files."),
)


def graph_command(kind: Kind, own: Command) -> click.Command:
    @model_command(own, _EDGES)
    @click.argument("edges", nargs=-1, required=True)
    @together(main_options(kind, own), _graph_options, further_options(kind, own))
    @together(options.workers_option, options.reporting_options)
    def train(edges: tuple[str, ...], as_json: bool, **given: Any) -> None:
        model = kind.model(**own.fixed, **take_settings(kind.model, given))
        arguments, output = running.begin_run(model, edges, given), given.pop("output")
        source = Reading(
            named_files(edges), given, lambda nodes, _: check_keys(model, output, nodes.words)
        )
        model.fit(source, **arguments)
        running.end_run(model, output, as_json)

    return train
