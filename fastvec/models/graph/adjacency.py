"""What is inside a `Graph`: each node's sorted list of neighbours."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.machine import release_free_memory
from fastvec._base.threads import runs
from fastvec._base.types import Array, Floats, Ids, Longs, Mask, Token
from fastvec._graphs import are_edges, list_neighbours, target_type
from fastvec.errors import CorpusError
from fastvec.formats.edges import Edges
from fastvec.formats.native import NativeFile, json_tensor
from fastvec.text.stream import checksum

_BLOCK = 1 << 18  # edges at a time, where all at once would take as much memory as the graph


@dataclass(frozen=True, eq=False, repr=False)
class Adjacency:
    """An undirected edge is in the lists of both its ends, and a loop once in its node's."""

    kind: ClassVar = "graph"

    nodes: list[Token]
    starts: Longs  # node v's neighbours are targets[starts[v] : starts[v + 1]]
    targets: Array  # of 16 bits where the nodes are few enough, and otherwise 32
    weights: Floats | None
    directed: bool

    @classmethod
    def of(cls, edges: Edges, directed: bool) -> Self:
        """This uses up `edges`, whose arrays become the lists."""
        if not edges.nodes:
            raise CorpusError("nothing to learn from: the graph has no nodes")
        release_free_memory()  # what reading them left behind
        n_nodes = len(edges.nodes)
        starts, targets, weights = list_neighbours(edges.pairs, edges.weights, n_nodes, directed)
        if weights is not None and np.isinf(weights.max(initial=0)):
            raise CorpusError("the weights of a repeated edge add up to more than 3e38")
        return cls(edges.nodes, starts, targets, weights, directed)

    def sources(self, first: int = 0, last: int | None = None) -> Ids:
        """The node that each edge leaves, for the edges of the nodes from `first` to `last`."""
        last = len(self.nodes) if last is None else last
        return np.arange(first, last, dtype=np.uint32).repeat(
            np.diff(self.starts[first : last + 1])
        )

    @cached_property
    def n_edges(self) -> int:
        if self.directed:
            return len(self.targets)
        n_loops = sum(
            np.count_nonzero(self.sources(*run) == self.targets[slice(*self.starts[list(run)])])
            for run in runs(self.starts, _BLOCK)
        )
        return (len(self.targets) + int(n_loops)) // 2

    def edges(self) -> Edges:
        """Each edge once, though an undirected one is stored twice."""
        pairs = np.column_stack([self.sources(), self.targets])
        return some_edges(
            Edges(self.nodes, pairs, self.weights), self.directed | (pairs[:, 0] <= pairs[:, 1])
        )

    def has_edges(self, pairs: Ids) -> Mask:
        return are_edges(self.starts, self.targets, np.ascontiguousarray(pairs, np.uint32))

    def are_lone(self) -> Mask:
        """Whether each node has no edge, in or out."""
        is_lone = np.diff(self.starts) == 0
        for start in range(0, len(self.targets) * self.directed, _BLOCK):
            is_lone[self.targets[start : start + _BLOCK]] = False
        return np.asarray(is_lone)

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        values = np.ones(len(self.targets), np.float32) if self.weights is None else self.weights
        return csr_array((values, self.targets, self.starts), (len(self.nodes),) * 2, copy=True)

    def fingerprint(self) -> int:
        weights = [] if self.weights is None else [self.weights]
        return checksum(zlib.crc32(ascii(self.nodes).encode()), self.starts, self.targets, *weights)

    def contents(self) -> NativeFile:
        targets = self.targets.astype(np.uint32, copy=False)
        tensors = {"nodes": json_tensor(self.nodes), "starts": self.starts, "targets": targets}
        tensors |= {} if self.weights is None else {"weights": self.weights}
        return NativeFile(self.kind, {"directed": self.directed}, tensors)

    def unsaved(self) -> dict[str, Any]:
        return {}

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        nodes, targets = file.decoded("nodes"), file.tensor("targets", np.uint32, None)
        starts = file.tensor("starts", np.int64, len(nodes) + 1)
        targets = targets.astype(target_type(len(nodes)), copy=False)
        graph = cls(nodes, starts, targets, None, file.description["directed"])
        if "weights" in file.tensors:
            return replace(graph, weights=file.tensor("weights", np.float32, len(targets)))
        return graph


def some_edges(edges: Edges, is_kept: Mask) -> Edges:
    weights = None if edges.weights is None else edges.weights[is_kept]
    return Edges(edges.nodes, edges.pairs[is_kept], weights)
