"""`fastvec train` for a model of a graph."""

from collections.abc import Callable
from typing import Any

import click

from fastvec.cli import options, running
from fastvec.cli.keeping import check_keys
from fastvec.models.graph.graph import Graph
from fastvec.models.kind import Command, Kind
from fastvec.text.sources import Reading, named_files

_EDGES = (
    "EDGES is a file, folder, glob or URL, or - for standard input. "
    "A line has two nodes, and perhaps a weight."
)
_HEADER = "Whether there is a row of headings.  [default: by content]"
_graph_options = options.together(
    click.option("--directed", is_flag=True, help="An edge leads only from its first node."),
    click.option("--weighted/--no-weighted", default=True, help="Use any weights."),
    options.layout_options,
    click.option("--header/--no-header", default=None, help=_HEADER),
    options.argument_of(Graph, "encoding", "Of the edge lists."),
)


def graph_command(kind: Kind, own: Command, fit_options: Callable[[Any], Any]) -> click.Command:
    @click.command(own.name, short_help=own.summary, help=f"{own.summary}\n\n{_EDGES}")
    @click.argument("edges", nargs=-1, required=True)
    @running.output_option(kind.learned.formats)
    @options.model_options(kind.model, without=own.fixed)
    @options.together(fit_options, _graph_options, options.reporting_options)
    def train(edges: tuple[str, ...], as_json: bool, **given: Any) -> None:
        model = kind.model(**own.fixed, **options.take_settings(kind.model, given))
        arguments, output = running.begin_run(model, edges, given), given.pop("output")
        source = Reading(
            named_files(edges), given, lambda nodes, _: check_keys(model, output, nodes.words)
        )
        model.fit(source, **arguments)
        running.end_run(model, output, as_json)

    return train
