"""What the engines did over the games of a match."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...engines.interface import Engine
from ...engines.processes.child import with_stderr
from ...errors import RunError
from .counts import ROLES, no_counts, summed
from .records import Forfeit, Pair

_FORFEITS_TO_GIVE_UP = 4  # of an engine that has not made one legal move


class MatchTotals:
    """Sums the counts in a `Referee`'s records, and stops a run in which an engine cannot play."""

    def __init__(self, engines: Mapping[str, Engine[Any]]) -> None:
        self.engines: dict[str, dict[str, Any]] = {
            key: {"name": engine.name, **no_counts(), "clock": "cpu"}
            for key, engine in engines.items()
        }
        self.capped = 0
        self._forfeits = Counter[str]()
        self._first_forfeit: dict[str, Forfeit] = {}

    def read(self, record: dict[str, Any]) -> Pair:
        """The record's pair, once it is added. A tournament's names the engine in each role."""
        pair, keys = Pair.from_json(record), {role: record.get(role, role) for role in ROLES}
        for game in pair.games:
            self.capped += game.capped
            if game.forfeit:
                self._forfeits[keys[game.forfeit.by]] += 1
                self._first_forfeit.setdefault(keys[game.forfeit.by], game.forfeit)
            for role, key in keys.items():
                self.engines[key] |= summed([self.engines[key], game.engines[role]])
                self.engines[key]["clock"] = game.engines[role]["clock"]
        self._require_legal_moves(_FORFEITS_TO_GIVE_UP)
        return pair

    def conclude(self, timed: bool) -> list[str]:
        """The warnings, once every game is added. `timed` says that time limited the moves."""
        self._require_legal_moves(1)
        found = []
        if self.capped:
            found.append(f"{self.capped:,} games reached max_moves and count as draws")
        for key, totals in self.engines.items():
            if lost := self._forfeits[key]:
                reason = self._first_forfeit[key].reason
                found.append(f"the {key} forfeited {lost:,} games; first: {reason}")
            if totals["overruns"] > totals["moves"] / 100:
                moves = f"{totals['overruns']:,} of {totals['moves']:,} moves"
                found.append(f"the {key} overran its budget on {moves}")
            if timed and totals["clock"] == "wall":
                found.append(f"the {key} was timed by wall time, not CPU time, as it uses a GPU")
        return found

    def _require_legal_moves(self, forfeits: int) -> None:
        for key, lost in self._forfeits.items():
            totals, first = self.engines[key], self._first_forfeit[key]
            if lost >= forfeits and totals["moves"] == totals["illegal_moves"]:
                message = f"the {key} made no legal move in {lost} games; first: {first.reason}"
                raise RunError(with_stderr(message, first.stderr))
