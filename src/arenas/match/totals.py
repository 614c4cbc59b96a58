"""What the engines did over the games of a match."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ...engines.interface import Budget, Engine
from .referee import COUNTS, ROLES


class Conduct:
    """Sums the counts in a `Referee`'s records, for each of some named engines."""

    def __init__(self, engines: Mapping[str, Engine[Any]]) -> None:
        self.engines: dict[str, dict[str, Any]] = {
            key: {"name": engine.name, **dict.fromkeys(COUNTS, 0), "clock": "cpu"}
            for key, engine in engines.items()
        }
        self.capped = 0
        self._forfeits, self._first_reason = Counter[str](), dict[str, str]()

    @classmethod
    def of_match(cls, candidate: Engine[Any], baseline: Engine[Any]) -> "Conduct":
        return cls(dict(zip(ROLES, (candidate, baseline), strict=True)))

    def add(self, games: Iterable[dict[str, Any]], cast: Mapping[str, Any] | None = None) -> None:
        """`cast` names the engine in each role, if not by that role."""
        keys = {role: cast[role] if cast else role for role in ROLES}
        for game in games:
            self.capped += game.get("capped", 0)
            if forfeit := game.get("forfeit"):
                self._forfeits[keys[forfeit["by"]]] += 1
                self._first_reason.setdefault(keys[forfeit["by"]], forfeit["reason"])
            for role, key in keys.items():
                totals, counts = self.engines[key], game["engines"][role]
                totals |= {name: totals[name] + counts[name] for name in COUNTS}
                totals["clock"] = counts["clock"]

    def warnings(self, budget: Budget) -> list[str]:
        found = [f"{self.capped:,} games reached max_moves and count as draws"] * bool(self.capped)
        for role, totals in self.engines.items():
            if lost := self._forfeits[role]:
                found.append(
                    f"the {role} forfeited {lost:,} games; first: {self._first_reason[role]}"
                )
            if totals["overruns"] > totals["moves"] / 100:
                moves = f"{totals['overruns']:,} of {totals['moves']:,} moves"
                found.append(f"the {role} overran its budget on {moves}")
            if budget.time_ms and totals["clock"] == "wall":
                found.append(f"the {role} was timed by wall time, not CPU time, as it uses a GPU")
        return found
