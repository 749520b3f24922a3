"""How many cores this process may use. A container may be allowed far fewer than it can see."""

import math
import os
from contextlib import suppress
from pathlib import Path

_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The cores that the process may run on, or fewer if Linux rations its processor time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits: list[int | None] = [cores or 1]
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            path = Path(group.lstrip("/"))
            if not controllers or "cpu" in controllers.split(","):
                limits += (_quota(_GROUPS / controllers / it) for it in (path, *path.parents))
    return min(filter(None, limits))


def _quota(group: Path) -> int | None:
    """A control group's ration in cores, in either version of Linux's files."""
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # "max" and -1 both mean that there is no ration.
            quota, period = " ".join((group / name).read_text() for name in files).split()
            return max(math.ceil(int(quota) / int(period)), 0)
    return None
