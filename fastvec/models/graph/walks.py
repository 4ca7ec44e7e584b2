"""A run's walks, of which only one slice exists at a time."""

import numpy as np

from fastvec._base.threads import for_each, slices
from fastvec._base.types import Ids, Longs, Settings
from fastvec._graphs import Walker
from fastvec._text import count_ids
from fastvec.models.graph.adjacency import Adjacency

_SLICE_STEPS = 1 << 20  # for every eight threads, which all stop between slices
_CALL_STEPS = 1 << 15  # between which Ctrl-C is heard


class Walks:
    """A walk depends only on the seed and its number, so any slice can be made at any time."""

    def __init__(self, graph: Adjacency, settings: Settings, n_threads: int) -> None:
        self.graph, self._n_nodes, self._n_threads = graph, len(graph.nodes), n_threads
        self._n_rounds, length = settings["n_walks"], settings["walk_length"]
        self._walker = Walker(
            graph.starts, graph.targets, graph.weights, settings["p"], settings["q"], length
        )
        # Not the seed itself, which is the key of the engine's draws.
        self._key = int(np.random.default_rng([settings["seed"], 1]).bit_generator.random_raw())
        self._an_epoch = self._n_rounds * self._n_nodes
        most = max(1, _SLICE_STEPS * -(-n_threads // 8) // length)
        self.n_slices = -(-self._an_epoch // most)  # in an epoch
        self.slice = np.empty((-(-self._an_epoch // self.n_slices), length), np.uint32)

    def fill(self, epoch: int, number: int, names: Ids) -> None:
        """Make that slice of the epoch, with node v written as names[v]."""
        begin, end = (self._an_epoch * each // self.n_slices for each in (number, number + 1))
        self._write(self._an_epoch * epoch + begin, end - begin, names)

    def visits(self) -> Longs:
        """About how often an epoch meets each node. Counting all its walks would double their
        cost, so this counts one round of them, or more in a small graph."""
        n_rounds = min(
            self._n_rounds, max(1, _SLICE_STEPS // (self._n_nodes * self.slice.shape[1]))
        )
        names, n_seen = np.arange(self._n_nodes, dtype=np.uint32), 0
        counts, seen = np.zeros(self._n_nodes + 1, np.int64), np.empty(self._n_nodes + 1, np.uint32)
        for part in slices(n_rounds * self._n_nodes, len(self.slice)):
            self._write(part.start, part.stop - part.start, names)
            n_seen = count_ids(self.slice.ravel(), counts, seen, n_seen)
        return np.asarray(counts[:-1] * self._n_rounds // n_rounds)

    def _write(self, first: int, count: int, names: Ids) -> None:
        def write(part: slice) -> None:
            self._walker.fill(self.slice[part], self._key, first + part.start, names)

        for_each(write, slices(count, _CALL_STEPS // self.slice.shape[1] + 1), self._n_threads)
        self.slice[count:] = self._n_nodes  # as after a dead end: an id that the engine passes over
