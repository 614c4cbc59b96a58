"""Decisions for `arena=moves` without a file: GNUBG plays the games and judges the moves."""

import numpy as np

from ...engines.backgammon.formats.ids import board_from_id, position_id
from ...engines.backgammon.game import BACKGAMMON, Position, stacked
from ...engines.backgammon.gnubg import GnubgSearch
from ...engines.backgammon.rules.moves import legal_results
from ...engines.backgammon.search.values import EQUITY

_SHARE = 0.1
"""Of a game's turns, those that are drawn. Their neighbours would tell little more."""
_CANDIDATES, _MARGIN = 5, 0.08
_NO_CHOICE = 1e-4


class Sampler:
    def __init__(self, ply: int) -> None:
        self._ply, self._gnubg = ply, GnubgSearch()

    def positions(self, seed: int) -> list[Position]:
        """Some turns of a 0-ply game at which the move matters."""
        rng, position, turn, drawn = np.random.default_rng(seed), BACKGAMMON.initial(), 0, []
        while not position.is_over:
            position, turn = BACKGAMMON.chance(position, seed, turn), turn + 1
            if rng.random() < _SHARE and np.ptp(self._costs(position)[1]) > _NO_CHOICE:
                drawn.append(position)
            position = position.after(self._gnubg.best_results(*stacked([position]))[0])
        return drawn

    def equities(self, position: Position, picks: list[str]) -> dict[str, float]:
        """The mover's equity after the best few moves at 0-ply, and after each of `picks`.

        The other moves get their 0-ply gap to the best, so that a saved file lists every move.
        """
        results, costs = self._costs(position)
        best = np.argsort(costs, kind="stable")[:_CANDIDATES]
        likely = results[best[costs[best] <= costs.min() + _MARGIN]]
        names = list(dict.fromkeys([*map(position_id, likely), *picks]))
        judged = self._gnubg.values(np.stack([board_from_id(name) for name in names]), self._ply)
        equities = dict(zip(names, (-judged[:, EQUITY]).tolist(), strict=True))
        estimates = np.maximum(max(equities.values()) - (costs - costs.min()), -3)
        for result, estimate in zip(results, estimates.tolist(), strict=True):
            equities.setdefault(position_id(result), estimate)
        return equities

    def _costs(self, position: Position) -> tuple[np.ndarray, np.ndarray]:
        results = legal_results(position.board, position.roll()).boards
        return results, self._gnubg.values(results)[:, EQUITY]
