"""The limits that Linux's control groups put on this process, as containers, Slurm and systemd do.

A group is also bound by every group above it. Both versions of the interface may be mounted.
"""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath


def memory_bytes() -> float:
    """Infinite if there is no limit."""
    names = "memory.max", "memory.limit_in_bytes"
    limits = (_numbers(folder / name) for folder in _folders("memory") for name in names)
    return min((each[0] for each in limits if each), default=math.inf)


@cache  # every search asks
def cpu_quota() -> float:
    """How many CPUs' worth of time the process may use. Infinite if there is no limit."""
    quotas = (
        _numbers(folder / "cpu.max")
        or _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        for folder in _folders("cpu")
    )
    return min((each[0] / each[1] for each in quotas if len(each) == 2), default=math.inf)


def _folders(controller: str) -> Iterator[Path]:
    """Of the process's own group, and of those above it as far as they are mounted."""
    groups = {}
    for line in _lines(Path("/proc/self/cgroup")):
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in _lines(Path("/proc/self/mountinfo")):
        mount, _, system = (part.split(" ") for part in line.partition(" - "))
        kind, options = system[0], system[-1].split(",")
        if kind in groups and (kind == "cgroup2" or controller in options):
            root, place = mount[3:5]  # a container mounts its own group as the top
            is_below = groups[kind].is_relative_to(root)
            own = groups[kind].relative_to(root) if is_below else PurePosixPath()
            yield from (Path(place, each) for each in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """Without "max" and -1, which stand for no limit."""
    return [int(word) for line in _lines(file) for word in line.split() if word.isdecimal()]


def _lines(file: Path) -> list[str]:
    try:
        return os.fsdecode(file.read_bytes()).split("\n")[:-1]
    except OSError:  # another system, or a group without this controller
        return []
