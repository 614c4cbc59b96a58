"""The rule that no verdict may rest on forfeits."""

from collections.abc import Mapping
from typing import Any

from ...runs.result import Result


def has_forfeit(pair: Mapping[str, Any]) -> bool:
    """Whether either game in a `Referee`'s record was forfeited."""
    return any("forfeit" in game for game in pair["games"])


def withhold_if_changed(result: Result, without_forfeits: str, forfeited_pairs: int) -> None:
    """Make the verdict `inconclusive` unless the pairs that had no forfeit give the same one."""
    if result.verdict not in (without_forfeits, "inconclusive"):
        result.notes.insert(
            0,
            f"The verdict rests on forfeits: it is {result.verdict} with the {forfeited_pairs:,} "
            f"pairs that had one, and {without_forfeits} without them.",
        )
        result.verdict = "inconclusive"
