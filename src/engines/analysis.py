"""What an engine says about a position."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

Proven: TypeAlias = Literal["win", "loss", "draw"]
_Z95 = 1.959964


@dataclass(frozen=True)
class Choice:
    """A move and what the engine thinks of it."""

    move: str
    value: float | None = None
    """For the mover, in the game's points."""
    line: tuple[str, ...] = ()
    """The expected play, beginning with `move`."""
    proven: Proven | None = None
    _: KW_ONLY
    chances: Mapping[str, float] | None = None
    """The mover's chance of each outcome after the move, by name, such as `win`."""
    standard_error: float | None = None
    """Of `value`, if that is the mean of a sample."""
    details: Mapping[str, Any] | None = None
    """JSON values about the move, which the line protocol lists with it."""

    @property
    def ci95(self) -> tuple[float, float] | None:
        """The 95% interval of a sampled `value`."""
        if self.value is None or self.standard_error is None:
            return None
        return self.value - _Z95 * self.standard_error, self.value + _Z95 * self.standard_error


@dataclass(frozen=True)
class Analysis:
    """The answer to one position."""

    choices: list[Choice]
    """Best first."""
    nodes: int = 0
    depth: int | None = None
    _: KW_ONLY
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON values about the position itself, which the line protocol adds to its answer."""
