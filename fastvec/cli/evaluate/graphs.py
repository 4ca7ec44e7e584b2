"""The sets on which `fastvec evaluate` scores the vectors of a graph."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import click

from fastvec.evaluation import Result, link_prediction, node_classification
from fastvec.formats.delimited import Columns
from fastvec.models.graph.graph import Graph
from fastvec.text.sources import files_of, named_files
from fastvec.vectors.keyed_vectors import KeyedVectors

GRAPH_KINDS = "nodes", "links"


class GraphSet(NamedTuple):
    name: str
    kind: str
    score: Callable[[KeyedVectors], Result]


def graph_sets(
    sets: Iterable[str],
    kind: str,
    train: str | None,
    encoding: str,
    delimiter: str | None,
    columns: Columns,
) -> list[GraphSet]:
    layout: dict[str, Any] = {"encoding": encoding, "delimiter": delimiter, "columns": columns}
    names = files_of(named_files(sets))
    if kind == "nodes":
        if train:
            raise click.UsageError("--kind nodes splits its set itself, so it takes no --train")
        return [GraphSet(n, kind, partial(node_classification, labels=n, **layout)) for n in names]
    if not train:
        raise click.UsageError("--kind links needs --train, the edges that were trained on")
    graphs = {name: Graph(name, weighted=False, **layout) for name in [train, *names]}
    score = partial(link_prediction, train=graphs[train])
    return [GraphSet(name, kind, partial(score, test=graphs[name])) for name in names]
