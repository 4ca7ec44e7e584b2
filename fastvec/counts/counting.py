"""Runs the native counters on several threads, within a memory budget."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec._base.threads import in_order, run_bounds, runs, stop_if_abandoned
from fastvec._base.types import Array, Floats, Ids, Longs
from fastvec._counting import copy_known, count_documents, count_rows, index_places
from fastvec.errors import SettingError
from fastvec.text.spool import NO_BUDGET, Budget, Spool
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import keep_probabilities

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"

_TOKENS_A_CALL = 1 << 19
_PAIRS_A_CALL = 1 << 19
_MOST_PASSES = 64  # over the text, however small the budget
_MAX_POSITIONAL_COLUMNS = 10**8
_LOWEST_THINNING_COUNT = 1000  # so that a small corpus is counted exactly


@dataclass(frozen=True)
class SparseRows:
    """Row k has columns[starts[k] : starts[k + 1]], and the values beside them."""

    starts: Longs
    columns: NDArray[np.int32]
    values: Floats
    n_columns: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """From a SciPy array."""
        rows = matrix.tocsr()
        columns = np.asarray(rows.indices, np.int32)
        return cls(rows.indptr.astype(np.int64), columns, rows.data, rows.shape[1])

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def view(self) -> Sparse:
        """A read-only SciPy array that shares the memory."""
        from scipy.sparse import csr_array

        fits_32_bits = len(self.columns) < 2**31  # else SciPy widens the columns, in a copy
        starts = self.starts.astype(np.int32 if fits_32_bits else np.int64)
        views: Any = self.values.view(), self.columns.view(), starts
        for view in views:
            view.flags.writeable = False
        return csr_array(views, (self.n_rows, self.n_columns))

    def transposed(self) -> Self:
        return self.of(self.view().T)

    def blocks(self) -> Iterator[tuple[slice, slice, Longs]]:
        """Runs of rows, the entries that they hold, and how many each holds."""
        for first, last in runs(self.starts, _PAIRS_A_CALL):
            starts = self.starts[first : last + 1]
            yield slice(first, last), slice(starts[0], starts[-1]), starts[1:] - starts[:-1]


@dataclass(frozen=True)
class Window:
    """Which neighbours of a word are its contexts."""

    window: int
    side: str
    weighting: str
    positional: bool
    markers: bool
    sample: float
    seed: int

    def reach(self, stream: Stream) -> tuple[int, int]:
        """To the left and to the right."""
        reach = min(self.window, stream.longest_document)
        return reach * (self.side != "right"), reach * (self.side != "left")


def count_cooccurrences(stream: Stream, n_words: int, window: Window, n_threads: int) -> SparseRows:
    """Distances are counted after rare and thinned words are dropped, and stop at a document's end.

    The budget goes a quarter each to the text and to the index of places, and half to the counts.
    """
    (left, right), budget = window.reach(stream), stream.budget
    n_columns = (n_words + 2 * window.markers) * (left + right if window.positional else 1)
    if window.positional and n_columns > _MAX_POSITIONAL_COLUMNS:
        raise SettingError(
            f"positional contexts would need {n_columns:,} columns, and the limit is "
            f"{_MAX_POSITIONAL_COLUMNS:,}; lower window or max_vocab"
        )
    distances = np.arange(1.0, max(left, right) + 1)
    weights = 1 / distances if window.weighting == "distance" else np.ones_like(distances)
    text, counts = _kept_text(stream, n_words, window, budget.share(1 / 4))
    bounds = np.concatenate([[0], np.cumsum(counts)])

    def runs_of_places() -> Iterator[tuple[Longs, Longs]]:
        for first, last in runs(bounds, max(budget.memory // 4 // 8, len(text) // _MOST_PASSES)):
            own = bounds[first : last + 1] - bounds[first]
            places = index_places(text, first, own)
            for begin, end in runs(own, _PAIRS_A_CALL // (left + right)):
                yield places, own[begin : end + 1]

    def count(run: tuple[Longs, Longs]) -> tuple[Array, ...]:
        kinds = window.markers, window.positional
        return count_rows(text, n_words, *run, weights, left, right, *kinds, stop_if_abandoned)

    with closing(in_order(count, runs_of_places(), n_threads)) as parts:
        return _join(parts, n_columns, budget.share(1 / 2))


def count_terms(ids: Ids, offsets: Longs, n_words: int, n_threads: int) -> SparseRows:
    """A row for each document, with a column for each id below `n_words`."""
    if len(offsets) == 2:  # one document has nothing to share out or to join
        _, columns, values = count_documents(ids, offsets, n_words)
        return SparseRows(np.array([0, len(columns)], np.int64), columns, values, n_words)
    some = run_bounds(offsets, _TOKENS_A_CALL)
    parts = in_order(lambda each: count_documents(ids, each, n_words), some, n_threads)
    return _join(parts, n_words, NO_BUDGET)


def _kept_text(stream: Stream, n_words: int, window: Window, budget: Budget) -> tuple[Ids, Longs]:
    """The ids with a break after each document, and how often each word is among them."""
    counts, random = stream.vocabulary.counts[:n_words].copy(), np.random.default_rng(window.seed)
    sample = window.sample and max(window.sample, _LOWEST_THINNING_COUNT / counts.sum())
    keep = keep_probabilities(counts, sample)
    n_thinned = np.count_nonzero(keep < 1)
    with Spool(budget, np.uint32) as spool:
        for offsets in run_bounds(stream.offsets, _TOKENS_A_CALL):
            text = copy_known(stream.ids, offsets, n_words)
            if n_thinned:
                common = np.flatnonzero(text < n_thinned)
                dropped = common[random.random(len(common)) >= keep[text[common]]]
                counts[:n_thinned] -= np.bincount(text[dropped], minlength=n_thinned)
                text = np.delete(text, dropped)
            spool.append(text)
        return spool.arrays()[0], counts


def _join(parts: Iterable[tuple[Array, ...]], n_columns: int, budget: Budget) -> SparseRows:
    lengths = [np.zeros(1, np.int64)]
    with Spool(budget, np.int32, np.float32) as spool:
        for row_lengths, *entries in parts:
            lengths.append(row_lengths)
            spool.append(*entries)
        columns, values = spool.arrays()
    return SparseRows(np.cumsum(np.concatenate(lengths)), columns, values, n_columns)
