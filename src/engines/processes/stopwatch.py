"""The timer of a move, for every arena and the line protocol."""

import time
from collections.abc import Callable
from typing import Self


class Stopwatch:
    """After `with Stopwatch(player.seconds) as watch:`, `watch.seconds` is what the block took.

    The default clock is this thread's CPU time, for a search that has no `Player`.
    """

    def __init__(self, clock: Callable[[], float] = time.thread_time) -> None:
        self._clock = clock
        self.seconds = 0.0

    def __enter__(self) -> Self:
        self._began = self._clock()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = self._clock() - self._began
