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
    """A graph in memory, ready for `Node2Vec` to train on.

    `Node2Vec.fit` reads an edge list by itself. Make a `Graph` first to say how the file should be
    read, to train several models without reading it again, or to hold out edges with `split`.

    A repeated edge counts once, or with the sum of its weights. A node may have an edge to itself.
    An edge of weight zero is left out, but its nodes are kept.

    Args:
        source: An edge list, as a file, folder, glob or URL. It may also be rows, an array or a
            data frame with two nodes and perhaps a weight in each row, a square SciPy sparse
            matrix, or a NetworkX graph.
        directed: Whether an edge leads only from its first node to its second. By default a
            NetworkX graph keeps its own kind, a matrix is directed unless it is symmetric, and
            anything else is undirected.
        weighted: False ignores any weights that the source has.
        delimiter: The character between a file's cells. By default it is found from the file.
        columns: The columns of the first node, the second node and any weight, by name or by
            number from 0.
        header: Whether a file starts with a row of headings. By default it is found from the file.
        encoding: The encoding of the files.

    Raises:
        FormatError: If a file is not an edge list, or can be read in two ways.
        CorpusError: If there are no nodes, or a weight in memory is negative or not a number.
        SettingError: If `source` is none of those kinds, or an argument does not apply to it.

    Example:
        >>> graph = fastvec.Graph([("ann", "bo", 2.0), ("bo", "cy", 0.5)], directed=True)
        >>> graph
        <Graph of 3 nodes and 2 edges, directed, weighted>
        >>> graph.nodes
        ['ann', 'bo', 'cy']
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
        """The nodes, in the order in which they first appear in the source."""
        return list(self._inner.nodes)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges. An undirected edge counts once."""
        return self._inner.n_edges

    @property
    def directed(self) -> bool:
        """Whether an edge leads only from its first node to its second."""
        return self._inner.directed

    @property
    def weighted(self) -> bool:
        """Whether the edges have weights."""
        return self._inner.weights is not None

    def to_scipy(self) -> Any:
        """Copy the graph into an adjacency matrix.

        Returns:
            A SciPy `csr_array` with a row and a column for each of `nodes`, in that order. It holds
            each edge's weight, or 1 if the graph has no weights.
        """
        return self._inner.matrix()

    def split(self, share: float = 0.1, *, seed: int = 1) -> tuple[Self, Self]:
        """Hold out some edges at random, to test link prediction on.

        Each node keeps at least one of its edges for training. An edge from a node to itself is
        never held out.

        Args:
            share: The share of the edges to hold out.
            seed: The seed for the choice of edges.

        Returns:
            A graph to train on, and a graph of the held-out edges. Both have all the nodes.

        Raises:
            SettingError: If that share is less than one edge, or more than the nodes can spare.
        """
        edges, random = self._inner.edges(), np.random.default_rng(SEED("seed", seed))
        wanted = round(Real(0, 1)("share", share) * len(edges.pairs))
        order = random.permutation(np.flatnonzero(edges.pairs[:, 0] != edges.pairs[:, 1]))
        firsts = np.unique(edges.pairs[order], return_index=True)[1] // 2
        spare = np.delete(order, firsts)
        if not 0 < wanted <= len(spare):
            raise SettingError(
                f"share={share} asks for {wanted:,} edges, but the number held out must be "
                f"from 1 to {len(spare):,} for each node to keep one of its edges"
            )
        is_held = np.zeros(len(edges.pairs), bool)
        is_held[random.choice(spare, wanted, replace=False)] = True
        train, test = (
            Adjacency.of(some_edges(edges, x), self.directed) for x in (~is_held, is_held)
        )
        return wrap(type(self), train), wrap(type(self), test)

    def __len__(self) -> int:
        """The number of nodes."""
        return len(self._inner.nodes)

    def __repr__(self) -> str:
        kind = ("directed" if self.directed else "undirected") + ", weighted" * self.weighted
        return f"<Graph of {len(self):,} nodes and {self.n_edges:,} edges, {kind}>"


def adjacency_of(source: GraphSource) -> Adjacency:
    if isinstance(source, Reading):
        return inner(Graph(source.source, **source.arguments))
    return inner(Graph(source))
