"""Cutting work into parts, and running a function that releases the GIL on several threads."""

import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastvec._base.types import Longs
from fastvec.errors import OutOfMemoryError

Item = TypeVar("Item")
Result = TypeVar("Result")
_Call = tuple[Future[Any], Callable[[], Any]]

_this_thread = threading.local()
_blas_owner = threading.RLock()


class ThreadPool(Executor):
    """Python's own pool refuses work once the main thread has ended, while others may still train.

    The threads end with the `with` block, which drops work that has not begun, or when the pool is
    dropped. They are daemons, so that an idle pool never keeps the process alive.
    """

    def __init__(self, n_threads: int, name: str) -> None:
        self._n_threads, self._name = n_threads, name
        self._threads: list[threading.Thread] = []
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        self._is_closed = threading.Event()
        weakref.finalize(self, self._calls.put, None).atexit = False

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        if len(self._threads) < self._n_threads:
            name, shared = f"{self._name}_{len(self._threads)}", (self._calls, self._is_closed)
            thread = threading.Thread(target=_take_calls, name=name, args=shared, daemon=True)
            try:
                thread.start()
            except RuntimeError as error:  # each thread reserves megabytes, which a `ulimit` counts
                if "start new thread" not in str(error):
                    raise
                problem = "the system allows no more threads; lower workers"
                raise OutOfMemoryError(problem) from error
            self._threads.append(thread)
        future: Future[Result] = Future()
        self._calls.put((future, partial(fn, *args, **kwargs)))
        return future

    def __exit__(self, *_: object) -> None:
        self._is_closed.set()
        self._calls.put(None)
        if not sys.is_finalizing():  # by then daemons are frozen
            for thread in self._threads:
                thread.join()


def _take_calls(calls: SimpleQueue[_Call | None], is_closed: threading.Event) -> None:
    _this_thread.is_closed = is_closed
    while call := calls.get():
        _answer(*call)
        del call  # it may refer to the pool, or to large arrays
    calls.put(None)  # for the next thread


def _answer(future: Future[Result], function: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            stop_if_abandoned()
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


def stop_if_abandoned() -> None:
    """For long native work to call now and then. On a pool's thread it raises once the pool has
    been left, as after Ctrl-C. On the main thread, any call lets Python hear Ctrl-C itself."""
    if hasattr(_this_thread, "is_closed") and _this_thread.is_closed.is_set():
        raise CancelledError


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Generator[Result, None, None]:
    """Like `map`. Only a few items are under way, so results do not pile up or delay Ctrl-C."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if n_threads == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPool(n_threads, "fastvec") as pool:
        for item in chain(first, rest):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(function: Callable[[Item], object], items: Iterable[Item], n_threads: int) -> None:
    deque(in_order(function, items, n_threads), maxlen=0)


def share_out(
    work: Callable[[Iterator[Item]], Result], items: list[Item], n_threads: int
) -> list[Result]:
    """Call `work` once on each thread, this one among them. Each takes the next item when it is
    free. That costs less than `in_order`, for jobs of a few milliseconds."""
    if n_threads == 1:
        return [work(iter(items))]
    rest = deque(items)

    def taken() -> Iterator[Item]:
        with suppress(IndexError):
            while True:
                stop_if_abandoned()
                yield rest.popleft()

    with ThreadPool(n_threads - 1, "fastvec") as pool:
        others: list[Future[Result]] = []
        with suppress(OutOfMemoryError, RuntimeError):  # if no more can start, fewer do it all
            while rest and len(others) < n_threads - 1:
                others.append(pool.submit(work, taken()))
        return [work(taken()), *(each.result() for each in others)]


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def runs(bounds: NDArray[np.integer[Any]], size: int) -> Iterator[tuple[int, int]]:
    """Cut the items between `bounds` into runs [first, last) of up to `size`, or of one item."""
    if len(bounds) == 2:
        yield 0, 1
        return
    first = 0
    while first < len(bounds) - 1:
        limit = bounds.dtype.type(min(int(bounds[first]) + size, int(bounds[-1])))
        last = max(first + 1, int(np.searchsorted(bounds, limit, "right")) - 1)
        yield first, last
        first = last


def run_bounds(bounds: Longs, size: int) -> Iterator[Longs]:
    """The bounds of the items in each of those runs."""
    return (bounds[first : last + 1] for first, last in runs(bounds, size))


@contextmanager
def blas_threads(n_threads: int) -> Iterator[None]:
    """Hold NumPy's linear algebra to so many threads, unless another thread is holding it.

    The limit is often the whole process's. A second thread would take the first one's limit for
    the original, and put that back. Nor can the last to leave restore it for all, since some
    libraries heed only the thread that set it.
    """
    if not _blas_owner.acquire(blocking=False):
        yield
        return
    try:
        with _blas_libraries().limit(limits=n_threads):
            yield
    finally:
        _blas_owner.release()


@cache
def _blas_libraries() -> Any:
    """Finding them takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
