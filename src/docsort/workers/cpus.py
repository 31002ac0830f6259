"""Counts the CPUs that this process may use. A container or a service sees all of its host's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cpus(root: Path = Path("/")) -> int:
    """Return how many CPUs this process may use, within its affinity and its control groups' quotas."""
    seen = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([seen, *(math.ceil(quota) for quota in _quotas(root) if quota > 0)])


def _quotas(root: Path) -> Iterator[float]:
    """Yield the CPU quota of each control group that holds this process, in either of Linux's two forms."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_bytes().splitlines():
            _, controllers, own = os.fsdecode(line).split(":", 2)
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            # A container may see only its own group, at the top.
            for group in (path := Path(own.lstrip("/")), *path.parents):
                folder = root / "sys/fs/cgroup" / controllers / group
                with suppress(OSError, ValueError):  # "max" stands for no quota.
                    quota, period = " ".join((folder / name).read_text() for name in files).split()
                    yield int(quota) / int(period)
