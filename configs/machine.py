"""How much of this machine a job may use."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
RAY_MEMORY = 1 << 30
WORKER_MEMORY = 512 << 20


def _limit(*files: Path) -> list[int]:
    """The numbers in these cgroup files; none where they are absent or say "no limit"."""
    try:
        words = " ".join(file.read_text() for file in files).split()
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []


def usable_cores(cgroup: Path = CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _limit(cgroup / "cpu.max") or _limit(cgroup / "cpu/cpu.cfs_quota_us", cgroup / "cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def usable_memory(cgroup: Path = CGROUP) -> int:
    limit = _limit(cgroup / "memory.max") or _limit(cgroup / "memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limit])


def default_workers(cgroup: Path = CGROUP) -> int:
    return max(1, min(usable_cores(cgroup), (usable_memory(cgroup) - RAY_MEMORY) // WORKER_MEMORY))
