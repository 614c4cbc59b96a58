"""What an engine says about a position.

Callers may unpack a `Choice` into four values and an `Analysis` into three, so their further
fields are attributes beside the tuple.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self, TypeAlias

Proven: TypeAlias = Literal["win", "loss", "draw"]
_Z95 = 1.959964


class _ChoiceTuple(NamedTuple):
    move: str
    value: float | None = None  # for the mover, in the game's points
    line: tuple[str, ...] = ()  # the expected play, beginning with `move`
    proven: Proven | None = None


class Choice(_ChoiceTuple):
    """A move and what the engine thinks of it."""

    chances: Mapping[str, float] | None = None
    """The mover's chance of each outcome after the move, by name, such as `win`."""
    standard_error: float | None = None
    """Of `value`, if that is the mean of a sample."""

    def __new__(
        cls,
        move: str,
        value: float | None = None,
        line: tuple[str, ...] = (),
        proven: Proven | None = None,
        *,
        chances: Mapping[str, float] | None = None,
        standard_error: float | None = None,
    ) -> Self:
        choice = super().__new__(cls, move, value, line, proven)
        choice.chances, choice.standard_error = chances, standard_error
        return choice

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)

    @property
    def ci95(self) -> tuple[float, float] | None:
        """The 95% interval of a sampled `value`."""
        if self.value is None or self.standard_error is None:
            return None
        return self.value - _Z95 * self.standard_error, self.value + _Z95 * self.standard_error


class _AnalysisTuple(NamedTuple):
    choices: list[Choice]  # best first
    nodes: int = 0
    depth: int | None = None


class Analysis(_AnalysisTuple):
    """The answer to one position."""

    details: Mapping[str, Any] = MappingProxyType({})
    """JSON values about the position itself, which the line protocol adds to its answer."""

    def __new__(
        cls,
        choices: list[Choice],
        nodes: int = 0,
        depth: int | None = None,
        *,
        details: Mapping[str, Any] | None = None,
    ) -> Self:
        analysis = super().__new__(cls, choices, nodes, depth)
        analysis.details = dict(details or {})
        return analysis

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)
