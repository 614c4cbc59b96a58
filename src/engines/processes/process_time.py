"""The CPU time of everything that runs, or has run, under a process."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_LISTS_CHILDREN = sys.platform == "linux" and Path("/proc/thread-self/children").exists()


def descendants_cpu_seconds(root: int) -> float:
    """Of the living descendants of `root`, and of the ended ones that a parent has waited for.

    The system gives the time of ended processes in ticks of 10 ms. Their total is right, but the
    difference between two readings may be off by a tick or two.
    """
    total = 0.0
    # Parents come first, so a child that ends meanwhile is missed once and never counted twice.
    for pid in [root, *_descendants(root)]:
        with suppress(OSError, psutil.Error):
            own, of_ended_children = _cpu_seconds(pid)
            total += of_ended_children if pid == root else own + of_ended_children
    return total


def _cpu_seconds(pid: int) -> tuple[float, float]:
    if sys.platform != "linux":
        times = psutil.Process(pid).cpu_times()
        return times.user + times.system, times.children_user + times.children_system
    after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    cutime, cstime = map(int, after_name[13:15])
    own = time.clock_gettime(~pid << 3 | 2)  # the ID from clock_getcpuclockid; psutil has ticks
    return own, (cutime + cstime) / _TICKS_A_SECOND


def _descendants(root: int) -> list[int]:
    found = []
    if not _LISTS_CHILDREN:  # psutil reads every process, which takes longer than a quick move
        with suppress(psutil.Error):
            found = [process.pid for process in psutil.Process(root).children(recursive=True)]
        return found
    with suppress(OSError):
        for thread in Path(f"/proc/{root}/task").iterdir():
            with suppress(OSError):
                for child in map(int, (thread / "children").read_bytes().split()):
                    found += [child, *_descendants(child)]
    return found
