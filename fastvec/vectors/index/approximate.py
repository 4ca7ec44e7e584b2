"""Approximate search: a graph proposes rows, and their true cosines rank them."""

import math
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.threads import in_order, slices
from fastvec._base.types import Floats, Longs
from fastvec._core import row_cosines
from fastvec._ranking import top_scores
from fastvec.vectors.index import Candidates, Excluded, Index, Ranking
from fastvec.vectors.index.exact import ExactIndex, empty_ranking
from fastvec.vectors.index.fingerprints import Fingerprints
from fastvec.vectors.index.hnsw import Hnsw

_ROWS_A_STEP = 100  # that an exact search scores in the time that the graph takes to propose one
_QUERY_BLOCK = 64
_USUAL_TOPN = 10
_EXACT = ExactIndex()


@dataclass(frozen=True, eq=False, repr=False)
class ApproximateIndex(Index):
    """Where an exact search is quicker, or too few proposals pass the filters, it does that.

    So it does for the last rows, which may not be in the graph yet.
    """

    graph: Hnsw
    fingerprints: Fingerprints
    expansion: int  # how many rows the graph proposes for ten answers from among all
    n_threads: int

    def search(self, among: Candidates, queries: Floats, topn: int, excluded: Excluded) -> Ranking:
        self.fingerprints.check(among.storage)
        topn = min(topn, len(among))

        def answer(some: slice) -> Ranking:
            return self._search(among, queries[some], topn, excluded[some])

        if len(queries) <= _QUERY_BLOCK or self._width(among, topn, ()) is None:
            rows, scores = answer(slice(None))
        else:
            parts = in_order(answer, slices(len(queries), _QUERY_BLOCK), self.n_threads)
            rows, scores = map(np.vstack, zip(*parts, strict=True))
        met = set(chain(rows.ravel().tolist(), *excluded)) - {-1}
        self.fingerprints.check_rows(among.storage, np.fromiter(met, np.int64))
        return rows, scores

    def _width(self, among: Candidates, topn: int, excluded: Excluded) -> int | None:
        """How many rows to propose, so that enough pass the filters. None if that does not pay."""
        width = max(self.expansion * math.sqrt(max(topn / _USUAL_TOPN, 1)), _n_scored(topn))
        width += max(map(len, excluded), default=0)
        width = math.ceil(width * len(among.storage) / max(len(among), 1))
        return width if topn and width * _ROWS_A_STEP < len(among) else None

    def _search(self, among: Candidates, queries: Floats, topn: int, excluded: Excluded) -> Ranking:
        if (width := self._width(among, topn, excluded)) is None:
            return _EXACT.search(among, queries, topn, excluded)
        (rows, scores), unanswered = empty_ranking(len(queries), topn), []
        recent, n_scored = self._best_recent(among, queries, topn, excluded), _n_scored(topn)
        for at, proposals in enumerate(self.graph.nearest(queries, width)):
            if len(allowed := _allowed(proposals, among.rows, excluded[at], n_scored)) == n_scored:
                short = np.array(sorted(allowed + recent[at]))  # ties go to the earlier row
                given = queries[at : at + 1], among.storage[short], None, instruction_set()
                places, scores[at] = top_scores(row_cosines(*given)[0], topn)
                rows[at] = short[places]
            if not scores[at, -1] > 0:  # the graph also lacks the rows of zeros, which tie at 0
                unanswered.append(at)
        if unanswered:
            barred = [excluded[at] for at in unanswered]
            exact = _EXACT.search(among, queries[unanswered], topn, barred)
            rows[unanswered], scores[unanswered] = exact
        return rows, scores

    def _best_recent(
        self, among: Candidates, queries: Floats, topn: int, excluded: Excluded
    ) -> list[list[int]]:
        """Of the rows that came after the graph was built."""
        if among.rows[-1] < self.graph.n_rows:
            return [[]] * len(queries)
        last = among.rows[bisect_left(among.rows, self.graph.n_rows) :]
        last = np.arange(last.start, last.stop) if isinstance(last, range) else last
        found = _EXACT.search(Candidates(among.storage, last), queries, topn, excluded)[0]
        return [[row for row in each if row >= 0] for each in found.tolist()]


def _n_scored(topn: int) -> int:
    """More than are wanted, since the graph's int8 misorders close rows."""
    return topn + topn // 4 + 6


def _allowed(found: Longs, among: range | Longs, barred: Collection[int], most: int) -> list[int]:
    """The first that are candidates."""
    if isinstance(among, range):
        found = found[found < len(among)]
    else:
        found = found[among.take(among.searchsorted(found), mode="clip") == found]
    first = found[: most + len(barred)].tolist()
    return [row for row in first if row >= 0 and row not in barred][:most]
