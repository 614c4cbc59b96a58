"""What one side may spend: a budget for each move, and a clock for the game."""

import re
from typing import NamedTuple, Self

from ...engines.interface import Budget
from ...engines.protocol.clock import ClockBudget
from ...errors import SettingError
from ...settings import checked

_SECONDS = r"(?:\d{1,9}(?:\.\d*)?|\.\d+)"
_TIME_CONTROL = re.compile(
    rf"(?:(?P<moves>[1-9]\d{{0,5}})/)?(?:(?P<minutes>\d{{1,6}}):)?(?P<seconds>{_SECONDS})"
    rf"(?:\+(?P<increment>{_SECONDS}))?"
)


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


class GameClock:
    """One side's clock in one game. It starts with its time and one increment."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self._moves_to_go = control.moves
        self.seconds_left = control.seconds + control.increment

    def budget(self, fixed: Budget) -> ClockBudget:
        """For the next move."""
        clock_ms, increment_ms = 1000 * self.seconds_left, 1000 * self._control.increment
        return ClockBudget.of(fixed, clock_ms, increment_ms, self._moves_to_go)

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
