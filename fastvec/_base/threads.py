"""Cutting work into parts, and running a function that releases the GIL on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastvec._base.types import Longs
from fastvec.errors import OutOfMemoryError

Item = TypeVar("Item")
Result = TypeVar("Result")


class ThreadPool(ThreadPoolExecutor):
    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        try:
            return super().submit(fn, *args, **kwargs)
        except RuntimeError as error:  # each thread reserves megabytes, which a `ulimit` counts
            if "start new thread" not in str(error):
                raise
            raise OutOfMemoryError("the system allows no more threads; lower workers") from error


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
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


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def runs(bounds: NDArray[np.integer[Any]], size: int) -> Iterator[tuple[int, int]]:
    """Cut the items between `bounds` into runs [first, last) of up to `size`, or of one item."""
    first = 0
    while first < len(bounds) - 1:
        limit = bounds.dtype.type(min(int(bounds[first]) + size, int(bounds[-1])))
        last = max(first + 1, int(np.searchsorted(bounds, limit, "right")) - 1)
        yield first, last
        first = last


def run_bounds(bounds: Longs, size: int) -> Iterator[Longs]:
    """The bounds of the items in each of those runs."""
    return (bounds[first : last + 1] for first, last in runs(bounds, size))


def blas_threads(n_threads: int) -> AbstractContextManager[object]:
    """Hold NumPy's linear algebra to so many threads."""
    limit: AbstractContextManager[object] = _blas_libraries().limit(limits=n_threads)
    return limit


@cache
def _blas_libraries() -> Any:
    """Finding them takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
