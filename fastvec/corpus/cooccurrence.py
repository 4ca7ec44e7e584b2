"""Runs the native co-occurrence counter on several threads, within a memory budget."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._counting import copy_known, count_rows, index_places
from fastvec.corpus.spool import Budget, Spool
from fastvec.corpus.stream import Stream, runs

_TOKENS_A_COPY = 1 << 20
_PAIRS_A_CALL = 1 << 19
_MOST_PASSES = 64  # over the text, however small the budget


@dataclass(frozen=True)
class SparseRows:
    """Row k has columns[starts[k] : starts[k + 1]], and the values beside them."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]


def count_cooccurrences(
    stream: Stream,
    n_words: int,
    window: int,
    side: str,
    weighting: str,
    budget: Budget,
    n_threads: int,
) -> SparseRows:
    """Distances are counted after rare words are dropped, and stop at a document's end.

    The budget goes a quarter each to the text and to the index of places, and half to the counts.
    """
    reach = min(window, stream.longest_document)
    weights = 1 / np.arange(1, reach + 1) if weighting == "distance" else np.ones(reach)
    left, right = reach * (side != "right"), reach * (side != "left")
    text = _known_text(stream, n_words, Budget(budget.size // 4, budget.temp_dir))
    bounds = np.concatenate([[0], np.cumsum(stream.vocabulary.counts[:n_words])])
    places_a_pass = max(budget.size // 4 // 8, len(text) // _MOST_PASSES)

    def submit_all(pool: ThreadPoolExecutor) -> Iterator[Future[Any]]:
        for first, last in runs(bounds, places_a_pass):
            own = bounds[first : last + 1] - bounds[first]
            places = index_places(text, first, own)
            for begin, end in runs(own, _PAIRS_A_CALL // (left + right)):
                yield pool.submit(
                    count_rows, text, n_words, places, own[begin : end + 1], weights, left, right
                )

    lengths = [np.zeros(1, np.int64)]
    with (
        ThreadPoolExecutor(n_threads, "fastvec-count") as pool,
        Spool(Budget(budget.size // 2, budget.temp_dir), np.int32, np.float32) as spool,
    ):
        for row_lengths, columns, values in _results(submit_all(pool), 2 * n_threads):
            lengths.append(row_lengths)
            spool.append(columns, values)
        return SparseRows(np.cumsum(np.concatenate(lengths)), *spool.arrays())


def _known_text(stream: Stream, n_words: int, budget: Budget) -> NDArray[np.uint32]:
    with Spool(budget, np.uint32) as spool:
        for first, last in runs(stream.offsets, _TOKENS_A_COPY):
            spool.append(copy_known(stream.ids, stream.offsets[first : last + 1], n_words))
        return spool.arrays()[0]


def _results(futures: Iterator[Future[Any]], most_pending: int) -> Iterator[Any]:
    """In order, with only a few under way, so that finished rows do not pile up."""
    pending: deque[Future[Any]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > most_pending:
            yield pending.popleft().result()
    for future in pending:
        yield future.result()
