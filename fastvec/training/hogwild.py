"""Dealing out chunks to threads, which update shared weights without locks."""

import math
import threading
import time
from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Protocol

from fastvec.training.divergence import Watch
from fastvec.training.driver import Show, Task

_CALL_SECONDS = 0.03  # long enough for the GIL not to matter, short enough for Ctrl-C
_REFRESH_SECONDS = 0.1


class Worker(Protocol):
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]:
        """Train some chunks without the GIL. Return running totals: loss, predictions, terms."""

    def reset(self) -> None:
        """Set the totals to zero."""


class HogwildTask(Task):
    n_chunks: int
    n_threads: int
    watch: Watch

    @abstractmethod
    def new_worker(self) -> Worker: ...

    def train_epoch(self, epoch: int, show: Show) -> float:
        workers = [self.new_worker() for _ in range(self.n_threads)]
        return run_once(workers, self.n_chunks, self.watch, epoch, show)


class _Turns:
    """Deals out an epoch's chunks, in runs that shrink towards the end so that none waits."""

    def __init__(self, n_chunks: int, n_threads: int) -> None:
        self._n_chunks, self._n_threads = n_chunks, n_threads
        self._lock = threading.Lock()
        self.dealt = 0

    def claim(self, wanted: int) -> tuple[int, int]:
        with self._lock:
            begin, left = self.dealt, self._n_chunks - self.dealt
            self.dealt += min(wanted, math.ceil(left / (2 * self._n_threads)))
            return begin, self.dealt

    def cancel(self) -> None:
        with self._lock:
            self.dealt = self._n_chunks


def _work(worker: Worker, epoch: int, turns: _Turns, watch: Watch) -> tuple[float, int]:
    """The clock sets how many chunks a call takes, which changes no result."""
    worker.reset()
    loss, n_predictions, wanted = 0.0, 0, 1
    while True:
        begin, end = turns.claim(wanted)
        if begin == end:
            return loss, n_predictions
        started = time.perf_counter()
        loss, n_predictions, n_terms = worker.train(epoch, begin, end)
        seconds_a_chunk = (time.perf_counter() - started + 1e-9) / (end - begin)
        wanted = min(math.ceil(_CALL_SECONDS / seconds_a_chunk), 4 * wanted)
        watch.check_loss(loss, n_terms)


def run_once(
    workers: Sequence[Worker],
    n_chunks: int,
    watch: Watch,
    epoch: int = 0,
    show: Show = lambda share: None,
) -> float:
    """Take every chunk once, with a thread for each worker. Return the mean loss."""
    turns = _Turns(n_chunks, len(workers))
    with ThreadPoolExecutor(len(workers), "fastvec-train") as pool:
        try:
            futures = [pool.submit(_work, worker, epoch, turns, watch) for worker in workers]
            while True:  # this thread only waits, so it hears Ctrl-C at once
                done, running = wait(futures, _REFRESH_SECONDS, FIRST_EXCEPTION)
                results = [future.result() for future in futures if future in done]
                show(turns.dealt / n_chunks)
                if not running:
                    break
        finally:
            turns.cancel()
    loss, n_predictions = map(sum, zip(*results, strict=True))
    return loss / n_predictions if n_predictions else math.nan
