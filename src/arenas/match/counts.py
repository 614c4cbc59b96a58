"""What an engine spent and what it got wrong, as records and reports hold it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...engines.interface import Budget

ROLES = ("candidate", "baseline")
COUNTS = ("moves", "nodes", "cpu_seconds", "overruns", "crashes", "illegal_moves", "time_losses")
# An overrun is a move that takes this many times its budget, plus the slack.
_OVERRUN, _SLACK_MS, _SLACK_NODES = 1.1, 1.0, 256


def no_counts() -> dict[str, Any]:
    return dict.fromkeys(COUNTS, 0)


def count_move(
    counts: dict[str, Any], nodes: int, seconds: float, budget: Budget | None = None
) -> None:
    """Add a move, which a `Stopwatch` timed, to an engine's `counts`."""
    counts["moves"] += 1
    counts["nodes"] += int(nodes)
    counts["cpu_seconds"] += seconds
    if budget and _overran(budget, int(nodes), seconds):
        counts["overruns"] += 1


def summed(many: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The total of each count. One that an older record lacks is 0."""
    total = no_counts()
    for counts in many:
        for name in COUNTS:
            total[name] += counts.get(name, 0)
    return total


def _overran(budget: Budget, nodes: int, seconds: float) -> bool:
    if budget.time_ms is not None and 1000 * seconds > _OVERRUN * budget.time_ms + _SLACK_MS:
        return True
    return budget.nodes is not None and nodes > _OVERRUN * budget.nodes + _SLACK_NODES
