"""Refusing a job that cannot fit in memory, before any of it is done."""

import math
import os
import sys
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from fastvec.errors import OutOfMemoryError

Needs = Callable[..., Mapping[str, int]]  # from settings, as keywords, to each part's bytes

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ADVISED_SHARE = 0.7  # leaves room for the corpus and the interpreter


def memory_limit() -> float:
    """The least of the machine's memory, its container's and the process's own limits."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(name).read_text()))
    return min(limit for limit in limits if limit > 0)


def require_memory(needs: Needs, **sizes: int) -> None:
    """`sizes` are the settings that the need grows with. The need is a lower bound, so that nothing
    which could run is refused."""
    limit, parts = memory_limit(), needs(**sizes)
    if sum(parts.values()) <= limit:
        return

    def largest(name: str) -> int:
        values = range(1, sizes[name] + 1)
        return bisect_right(
            values, _ADVISED_SHARE * limit, key=lambda n: sum(needs(**sizes | {name: n}).values())
        )

    terms = " + ".join(f"{_show(n)} for {name}" for name, n in parts.items() if n >= limit / 1000)
    advice = " or ".join(f"{name}={value}" for name in sizes if (value := largest(name)))
    raise OutOfMemoryError(
        f"this needs at least {_show(sum(parts.values()))} ({terms}), and the process can have "
        f"{_show(limit)}; " + (f"{advice} would fit" if advice else f"lower {' and '.join(sizes)}")
    )


def _show(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"
