"""CPU timings that can be compared."""

import time
from collections.abc import Callable

import numpy as np

REPEATS = 5


def nanoseconds_each(*works: Callable[[], int]) -> list[float]:
    """The least CPU time for one of the items that each work counts. They take turns."""
    best = [np.inf] * len(works)
    for _ in range(REPEATS):
        for number, work in enumerate(works):
            began = time.thread_time_ns()
            items = work()
            best[number] = min(best[number], (time.thread_time_ns() - began) / items)
    return best
