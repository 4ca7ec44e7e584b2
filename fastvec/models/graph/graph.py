"""The `Graph` class."""

from typing import Any, Self, TypeAlias

import numpy as np

from fastvec._base.facade import inner, pickled_stably, wrap
from fastvec._base.settings import SEED, Real, yes_or_no
from fastvec._base.types import Token
from fastvec.errors import SettingError
from fastvec.formats.delimited import Columns
from fastvec.formats.edge_layout import EdgeOptions
from fastvec.models.graph.adjacency import Adjacency, some_edges
from fastvec.models.graph.sources import edges_of
from fastvec.text.sources import Reading

GraphSource: TypeAlias = Any  # a `Graph`, or anything that it takes


@pickled_stably
class Graph:
    """Nodes and edges, read once.

    A repeated edge counts once, or with the sum of its weights. A loop is an edge like any other.
    An edge of weight zero is left out, but its nodes are kept.

    Args:
        source: The name of an edge list, or of a folder or glob of them; rows or an array of two
            nodes and any weight; a data frame; a square SciPy matrix; or a NetworkX graph.
        directed: By default a NetworkX graph is as it says, a matrix is directed unless it is
            symmetric, and anything else is undirected.
        weighted: False ignores any weights that the source has.
        delimiter: Between a file's cells. By default it is found from the content.
        columns: Of the source, the target and any weight: names, or numbers from 0.
        header: Whether a file has a row of headings. By default it is found from the content.
        encoding: Of the files.
    """

    def __init__(
        self,
        source: GraphSource,
        *,
        directed: bool | None = None,
        weighted: bool = True,
        delimiter: str | None = None,
        columns: Columns = None,
        header: bool | None = None,
        encoding: str = "utf-8",
    ) -> None:
        options = EdgeOptions(weighted, delimiter, columns, header, encoding).checked()
        directed = None if directed is None else yes_or_no("directed", directed)
        if isinstance(source, Graph):
            if (options, directed) != (EdgeOptions(), None):
                raise SettingError("a Graph has been read already, so it takes no other arguments")
            self._inner: Adjacency = inner(source)
        else:
            self._inner = Adjacency.of(*edges_of(source, directed, options))

    @property
    def nodes(self) -> list[Token]:
        """In the order in which the source first has them."""
        return list(self._inner.nodes)

    @property
    def n_edges(self) -> int:
        return self._inner.n_edges

    @property
    def directed(self) -> bool:
        return self._inner.directed

    @property
    def weighted(self) -> bool:
        return self._inner.weights is not None

    def to_scipy(self) -> Any:
        """A sparse matrix of the weights, with a row and a column for each of `nodes`."""
        return self._inner.matrix()

    def split(self, share: float = 0.1, seed: int = 1) -> tuple[Self, Self]:
        """A graph to train on, and one of that share of the edges, drawn at random, to test on.

        Both have all the nodes. No loop is held out, and each node keeps one of its edges.
        """
        edges, random = self._inner.edges(), np.random.default_rng(SEED("seed", seed))
        wanted = round(Real(0, 1)("share", share) * len(edges.pairs))
        order = random.permutation(np.flatnonzero(edges.pairs[:, 0] != edges.pairs[:, 1]))
        firsts = np.unique(edges.pairs[order], return_index=True)[1] // 2
        spare = np.delete(order, firsts)
        if not 0 < wanted <= len(spare):
            raise SettingError(
                f"share={share} asks for {wanted:,} edges, but it must be from 1 to "
                f"{len(spare):,} for each node to keep one"
            )
        is_held = np.zeros(len(edges.pairs), bool)
        is_held[random.choice(spare, wanted, replace=False)] = True
        train, test = (
            Adjacency.of(some_edges(edges, x), self.directed) for x in (~is_held, is_held)
        )
        return wrap(type(self), train), wrap(type(self), test)

    def __len__(self) -> int:
        return len(self._inner.nodes)

    def __repr__(self) -> str:
        kind = ("directed" if self.directed else "undirected") + ", weighted" * self.weighted
        return f"<Graph of {len(self):,} nodes and {self.n_edges:,} edges, {kind}>"


def adjacency_of(source: GraphSource) -> Adjacency:
    if isinstance(source, Reading):
        return inner(Graph(source.source, **source.arguments))
    return inner(Graph(source))
