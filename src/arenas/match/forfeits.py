"""An engine that goes wrong, and the rule that no verdict may rest on its forfeits."""

import textwrap
from collections.abc import Mapping
from typing import Any

from ...engines.external import ExternalPlayer
from ...engines.interface import Player
from ...runs.result import Result


def retire(player: Player[Any]) -> str:
    """End a player that went wrong, and give what it wrote on stderr."""
    player.close()
    return player.stderr if isinstance(player, ExternalPlayer) else ""


def with_stderr(message: str, stderr: str | None) -> str:
    return f"{message}\nIts stderr:\n{textwrap.indent(stderr, '  ')}" if stderr else message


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
