"""What one side may spend: a budget for each move, and a clock for the game."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from ...engines.interface import Budget
from ...errors import SettingError
from ...settings import checked

_SECONDS = r"(?:\d{1,9}(?:\.\d*)?|\.\d+)"
_TIME_CONTROL = re.compile(
    rf"(?:(?P<moves>[1-9]\d{{0,5}})/)?(?:(?P<minutes>\d{{1,6}}):)?(?P<seconds>{_SECONDS})"
    rf"(?:\+(?P<increment>{_SECONDS}))?"
)
_MOVES_AHEAD = 20  # a move gets this fraction of the time left, and the increment
_LEAST_MS, _MOST_MS = 0.001, 1e10  # the range of a `Budget`


class TimeControl(NamedTuple):
    seconds: float  # for the game, or for each period of `moves`
    increment: float = 0.0  # seconds added after each move
    moves: int | None = None

    @classmethod
    def parse(cls, written: str | float) -> Self:
        """From fastchess's form, `[moves/][minutes:]seconds[+increment]`."""
        if not (parts := _TIME_CONTROL.fullmatch(str(written).replace(" ", ""))):
            raise SettingError(
                "tc", f"must be seconds a game and a move, such as 10+0.1 or 40/60, not {written}"
            )
        seconds = 60 * int(parts["minutes"] or 0) + float(parts["seconds"])
        increment = float(parts["increment"] or 0)
        if not seconds + increment:
            raise SettingError("tc", f"must give some time, not {written}")
        return cls(seconds, increment, int(parts["moves"]) if parts["moves"] else None)


@checked(kw_only=False)
class Limits:
    """With none of them, the engine's own settings decide."""

    nodes: int | None = None
    time_ms: float | None = None
    tc: str | float | None = None

    def __post_init__(self) -> None:
        Budget(self.nodes, self.time_ms)
        if self.tc is not None:
            TimeControl.parse(self.tc)

    def __bool__(self) -> bool:
        return self.nodes is not None or self.timed

    @property
    def timed(self) -> bool:
        return self.time_ms is not None or self.tc is not None

    @property
    def budget(self) -> Budget:
        """The part that holds for every move."""
        return Budget(self.nodes, self.time_ms)

    def new_clock(self) -> "GameClock | None":
        return None if self.tc is None else GameClock(TimeControl.parse(self.tc))


@dataclass(frozen=True, kw_only=True)
class ClockBudget(Budget):
    """A move's share of the clock as `time_ms`, and the clock for an engine that plans its own."""

    clock_ms: float
    increment_ms: float
    moves_to_go: int | None = None


class GameClock:
    """One side's clock in one game. It starts with its time and one increment."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self._moves_to_go = control.moves
        self.seconds_left = control.seconds + control.increment

    def budget(self, fixed: Budget) -> ClockBudget:
        """For the next move. It is never more than half the time left, nor more than `fixed`."""
        left, increment = 1000 * self.seconds_left, 1000 * self._control.increment
        share = (left - increment) / (self._moves_to_go or _MOVES_AHEAD) + increment
        time_ms = min(share, left / 2, fixed.time_ms or math.inf, _MOST_MS)
        return ClockBudget(
            nodes=fixed.nodes,
            time_ms=max(_LEAST_MS, round(time_ms, 3)),
            clock_ms=round(left, 3),
            increment_ms=increment,
            moves_to_go=self._moves_to_go,
        )

    def charge(self, seconds: float) -> bool:
        """Take a move's time off the clock, and say whether the move was made in time."""
        self.seconds_left -= seconds
        if self.seconds_left < 0:
            return False
        self.seconds_left += self._control.increment
        if self._moves_to_go == 1:
            self.seconds_left += self._control.seconds
            self._moves_to_go = self._control.moves
        elif self._moves_to_go:
            self._moves_to_go -= 1
        return True
