"""Engines whose answer is a mean over many independent samples, such as games played out."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, Protocol, Self, TypeAlias

from ..interface import Engine, P

Setup: TypeAlias = Callable[[], Callable[[range], list[dict[str, Any]]]]
"""Picklable. Called once in each worker, it gives the function from units to their JSON records."""


class Spread(Protocol):
    def __call__(self, name: str, setup: Setup, count: int, batch: int) -> Iterable[dict[str, Any]]:
        """The records of units 0 to `count` - 1, in order, made `batch` at a time or more.

        `name` tells the stages of one answer apart, so that each can be saved and resumed.
        """


class SamplingEngine(Engine[P]):
    """Its player draws the samples in its own process, unless it has a `spread`."""

    spread: Spread | None = None

    def with_workers(self, spread: Spread) -> Self:
        """The same engine, whose player hands its samples to `spread`."""
        engine = copy.copy(self)
        vars(engine)["spread"] = spread  # not a setting, so no part of a run's identity
        return engine
