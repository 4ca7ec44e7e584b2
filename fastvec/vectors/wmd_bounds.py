"""Lower bounds on the Word Mover's Distances from one query to many documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastvec._base.machine import instruction_set
from fastvec._base.threads import for_each, runs, slices
from fastvec._base.types import Doubles, Floats, Longs
from fastvec._core import LINE_FLOATS, bound_transports
from fastvec.vectors.wmd import Bag, ground_costs

_COSTS_A_BLOCK = 1 << 24
_COSTS_A_PRODUCT = 1 << 17  # these stay in the cache
_COSTS_A_CALL = 1 << 22  # counted again for each round


@dataclass(frozen=True)
class Documents:
    """Each has the entries between two `starts`, at least one; `words` are rows of `vectors`."""

    starts: Longs
    words: NDArray[np.int32]
    masses: Doubles
    vectors: Floats

    def blocks(self, query: Bag) -> Iterator[tuple[int, "Documents"]]:
        """Runs whose costs to the query fit in memory, each with the number of its first."""
        most_words = _COSTS_A_BLOCK // _padded_length(query)
        size = len(self.words) if len(self.vectors) <= most_words else most_words
        for first, end in runs(self.starts, size):
            starts = self.starts[first : end + 1]
            entries = slice(starts[0], starts[-1])
            own = starts - starts[0], self.words[entries], self.masses[entries]
            yield first, Documents(*own, self.vectors)


class Bounds:
    """`values` has one for each document. A word's costs are found once, for all that have it."""

    def __init__(self, query: Bag, documents: Documents, n_threads: int) -> None:
        self._n_threads, self._lengths = n_threads, np.diff(documents.starts)
        is_used = np.zeros(len(documents.vectors), bool)
        is_used[documents.words] = True
        used, rows = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        self._entries = documents.starts, rows[documents.words], documents.masses

        width, length = _padded_length(query), len(query.words)
        points = query.vectors.astype(np.float32).take(range(width), axis=0, mode="clip")
        self._query_masses = np.append(query.masses, np.zeros(width - length))
        self._costs = np.empty((len(used), width), np.float32)

        def fill(some: slice) -> None:
            self._costs[some] = _costs_from_below(documents.vectors[used[some]], points)

        for_each(fill, slices(len(used), _COSTS_A_PRODUCT // width), n_threads)
        self.values = np.zeros(len(self._lengths))
        self.tighten(np.arange(len(self.values)), 0, np.inf)

    def tighten(self, chosen: Longs, n_rounds: int, limit: float) -> None:
        """Work on each chosen document's bound for so many rounds, or until it is over `limit`."""
        problem, isa = (self._costs, self._query_masses, *self._entries), instruction_set()

        def of_run(run: tuple[int, int]) -> None:
            some = chosen[slice(*run)]
            self.values[some] = bound_transports(*problem, some, n_rounds, limit, isa)

        ends = np.append(0, np.cumsum(self._lengths[chosen]))
        size = _COSTS_A_CALL // (len(self._query_masses) * (1 + n_rounds))
        for_each(of_run, runs(ends, size), self._n_threads)

    def lowest(self, limit: float) -> Longs:
        """The documents whose bounds are not over `limit`, the lowest first."""
        within = np.flatnonzero(self.values <= limit)
        return within[np.argsort(self.values[within])]


def _costs_from_below(rows: Floats, columns: Floats) -> Floats:
    """`ground_costs` rounds down, unless a square leaves float32's range. Zero is safe then."""
    with np.errstate(all="ignore"):
        costs = ground_costs(rows, columns)
        costs[(costs < 1e-15) | ~np.isfinite(costs)] = 0
    return costs


def _padded_length(query: Bag) -> int:
    return -(-len(query.words) // LINE_FLOATS) * LINE_FLOATS
