"""Dealing out chunks to threads, which update shared weights without locks."""

import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Protocol

from fastvec._base.threads import ThreadPool
from fastvec.engine.divergence import Watch
from fastvec.engine.task import Progress, Report

_CALL_SECONDS = 0.03  # long enough for the GIL not to matter, short enough for Ctrl-C
_REFRESH_SECONDS = 0.1


class Worker(Protocol):
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]:
        """Train some chunks without the GIL. Return running totals: loss, predictions, terms."""

    def reset(self) -> None:
        """Set the totals to zero."""


class _Turns:
    """Deals out chunks, in runs that shrink towards the end so that no thread waits."""

    def __init__(self, turns: range, n_threads: int) -> None:
        self.dealt, self._end, self._n_threads = turns.start, turns.stop, n_threads
        self._lock = threading.Lock()

    def claim(self, wanted: int) -> tuple[int, int]:
        with self._lock:
            begin, left = self.dealt, self._end - self.dealt
            self.dealt += min(wanted, math.ceil(left / (2 * self._n_threads)))
            return begin, self.dealt

    def stop(self) -> None:
        with self._lock:
            self._end = self.dealt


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


def run_here(worker: Worker, turns: range, watch: Watch) -> None:
    """On the caller's thread, for work that may take less time than starting another."""
    _work(worker, 0, _Turns(turns, 1), watch)


def run_turns(
    workers: Sequence[Worker],
    turns: range,
    watch: Watch,
    epoch: int = 0,
    report: Report = lambda turn: False,
) -> Progress:
    """Take each chunk once, with a thread for each worker. In a pause, all that were dealt end."""
    dealer = _Turns(turns, len(workers))
    with ThreadPool(len(workers), "fastvec-train") as pool:
        try:
            futures = [pool.submit(_work, worker, epoch, dealer, watch) for worker in workers]
            while True:  # this thread only waits, so it hears Ctrl-C at once
                done, running = wait(futures, _REFRESH_SECONDS, FIRST_EXCEPTION)
                results = [future.result() for future in futures if future in done]
                if report(dealer.dealt) and dealer.dealt > turns.start:
                    dealer.stop()
                if not running:
                    break
        finally:
            dealer.stop()
    return Progress(dealer.dealt, sum(loss for loss, _ in results), sum(n for _, n in results))
