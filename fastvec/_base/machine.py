"""What the machine has: an instruction set, CPUs and memory."""

import ctypes
import math
import os
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from fastvec._base import cgroups
from fastvec._base.settings import MAX_WORKERS, Whole
from fastvec._core import ISAS
from fastvec.errors import OutOfMemoryError, SettingError

Needs = Callable[..., Mapping[str, int]]  # from settings, as keywords, to each part's bytes

_STATUS = Path("/proc/self/status")
_ADVISED_SHARE = 0.7  # leaves room for the corpus and the interpreter


def instruction_set() -> str:
    """The fastest that this processor has, unless the variable FASTVEC_ISA names another."""
    name = os.environ.get("FASTVEC_ISA", "").strip().lower() or ISAS[0]
    if name not in ISAS:
        raise SettingError(f"FASTVEC_ISA is {name!r}, but this machine has {', '.join(ISAS)}")
    return name


def thread_count(workers: int | None) -> int:
    """Resolve `workers`: None and -1 mean all the CPUs that the process may use."""
    if workers is not None and workers != -1:
        return Whole(1, MAX_WORKERS)("workers", workers)
    has_affinity = hasattr(os, "sched_getaffinity")
    n_cpus = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return math.ceil(min(n_cpus, cgroups.cpu_quota()))


def memory_limit() -> float:
    """The least of the machine's memory, its cgroups' and what a `ulimit` leaves of its own."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), cgroups.memory_bytes()]
    for kind, field in (resource.RLIMIT_AS, "VmSize"), (resource.RLIMIT_DATA, "VmData"):
        if (limit := resource.getrlimit(kind)[0]) > 0:
            limits.append(max(limit - _bytes_in_use(field), 1))
    return min(limit for limit in limits if limit > 0)


def _bytes_in_use(field: str) -> int:
    """Libraries and threads count against a `ulimit`, and take hundreds of megabytes."""
    with suppress(OSError):  # only Linux tells
        if found := re.search(rf"{field}:\s*(\d+) kB".encode(), _STATUS.read_bytes()):
            return int(found[1]) * 1024
    return 0


def require_memory(needs: Needs, least: Mapping[str, int] | None = None, /, **sizes: int) -> None:
    """Refuse a job that cannot fit. `sizes` are the settings that the need grows with, and some
    cannot go below their `least`. The need is a lower bound, so what could run is not refused."""
    limit, parts = memory_limit(), needs(**sizes)
    if sum(parts.values()) <= limit:
        return

    def largest(name: str) -> int:
        values = range(1, sizes[name] + 1)
        return bisect_right(
            values, _ADVISED_SHARE * limit, key=lambda n: sum(needs(**sizes | {name: n}).values())
        )

    terms = " + ".join(f"{_show(n)} for {name}" for name, n in parts.items() if n >= limit / 1000)
    floors = dict.fromkeys(sizes, 1) | dict(least or {})
    advice = " or ".join(f"{name}={n}" for name in sizes if (n := largest(name)) >= floors[name])
    lowerable = " and ".join(name for name in sizes if sizes[name] > floors[name])
    remedy = f"{advice} would fit" if advice else f"lower {lowerable}, or allow it more"
    raise OutOfMemoryError(
        f"this needs at least {_show(sum(parts.values()))} ({terms}), and the process can have "
        f"{_show(limit)}" + (f"; {remedy}" if lowerable else "")
    )


def release_free_memory() -> None:
    """glibc keeps freed arrays of up to 32 MB for the process, where they still count as used."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _show(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"
