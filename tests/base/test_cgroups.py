"""Limits of control groups, on made-up trees of /proc and /sys."""

import os
import sys
from pathlib import Path

import pytest

import fastvec
from fastvec._base import cgroups
from fastvec._base.machine import thread_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has them")

DISK = "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
UNIFIED = DISK + "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
SPLIT = DISK + (
    "31 22 0:27 {0} /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
    "32 22 0:28 {0} /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 22 0:29 {0} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
    "34 22 0:30 {0} /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)
SPLIT_GROUPS = "4:memory:{0}\n3:cpu,cpuacct:{0}\n2:cpuset:/other\n0::/"


def unified(group, memory="2097152", quota="250000"):
    return {f"{group}/memory.max": memory, f"{group}/cpu.max": f"{quota} 100000"}


def split(group, memory="2097152", quota="250000"):
    return {
        f"memory/{group}/memory.limit_in_bytes": memory,
        f"cpu,cpuacct/{group}/cpu.cfs_quota_us": quota,
        f"cpu,cpuacct/{group}/cpu.cfs_period_us": "100000",
    }


# Each allows 2 MB and two and a half CPUs.
LAYOUTS = {
    "container": (UNIFIED, "0::/", unified("")),
    "systemd": (UNIFIED, "0::/a.slice/b:c.service", unified("a.slice/b:c.service")),
    "slurm": (
        UNIFIED,
        "0::/job/step/task",
        unified("job")
        | unified("job/step", "9000000000", "800000")
        | unified("job/step/task", "max", "max")
        | unified("neighbour", "1", "1000"),
    ),
    "slurm-v1": (
        SPLIT.format("/"),
        SPLIT_GROUPS.format("/job/step"),
        split("job") | split("job/step", "9223372036854771712", "-1") | split("other", "1", "1000"),
    ),
    "inside-docker-v1": (SPLIT.format("/docker/1"), SPLIT_GROUPS.format("/docker/1/a"), split("a")),
}


@pytest.fixture
def confine(write, tmp_path, monkeypatch):
    """Puts the process in a tree, on a machine with 64 CPUs."""
    real_open = Path.open

    def open_in_tree(path, *args, **kwargs):
        is_faked = str(path).startswith(("/sys/", "/proc/self/cgroup", "/proc/self/mountinfo"))
        return real_open(tmp_path / path.relative_to("/") if is_faked else path, *args, **kwargs)

    def make(mounts, groups, files):
        write(mounts, "proc/self/mountinfo")
        write(groups + "\n", "proc/self/cgroup")
        for name, content in files.items():
            write(content + "\n", f"sys/fs/cgroup/{name}")

    monkeypatch.setattr(Path, "open", open_in_tree)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    cgroups.cpu_quota.cache_clear()
    yield make
    cgroups.cpu_quota.cache_clear()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tightest_memory_limit_holds(layout, confine):
    confine(*LAYOUTS[layout])
    with pytest.raises(fastvec.OutOfMemoryError, match=r"can have 2\.0 MB"):
        fastvec.FastText(bucket=10_000, min_count=1, epochs=1, workers=1).fit([["a", "b"]])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tightest_cpu_quota_sets_the_default_threads(layout, confine):
    confine(*LAYOUTS[layout])
    assert (thread_count(None), thread_count(8)) == (3, 8)


@pytest.mark.parametrize(("quota", "n_threads"), [("max", 64), ("9900000", 64), ("1000", 1)])
def test_threads_stay_between_one_and_the_cpus(quota, n_threads, confine):
    confine(UNIFIED, "0::/", unified("", "max", quota))
    assert thread_count(None) == n_threads


def test_a_system_without_them_has_no_limit(confine):
    assert (thread_count(None), cgroups.memory_bytes()) == (64, float("inf"))
