"""Putting one game's decisions to the engines of the moves arena."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engines.backgammon.formats.decisions import Decision
from ..engines.backgammon.formats.ids import board_from_id, position_id
from ..engines.backgammon.formats.notation import write_move
from ..engines.backgammon.game import BACKGAMMON, Position, stacked
from ..engines.backgammon.gnubg import GnubgSearch
from ..engines.backgammon.rules.moves import legal_results, play_to
from ..engines.backgammon.search.values import EQUITY
from ..engines.interface import Budget, Engine
from ..errors import RunError, UserError
from ..runs.seeds import derive
from .match.counts import COUNTS, count_move

_SHARE = 0.1
"""Of a game's turns, those that are drawn. Their neighbours would tell little more."""
_CANDIDATES, _MARGIN = 5, 0.08
_NO_CHOICE = 1e-4


class Examiner:
    """Gives the records of games by index: those of `known`, or else games that GNUBG plays."""

    def __init__(
        self,
        engines: Mapping[str, Engine[Position]],
        budget: Budget,
        seed: int,
        known: Sequence[Sequence[Decision]] | None,
        judge_ply: int,
    ) -> None:
        self._players = {role: engine.start() for role, engine in engines.items()}
        self._budget, self._seed, self._known = budget, seed, known or []
        self._sampler = None if known else _Sampler(judge_ply)

    def __call__(self, indices: range) -> list[dict[str, Any]]:
        return [self._examine(index) for index in indices]

    def _examine(self, index: int) -> dict[str, Any]:
        seed, sampler = derive(self._seed, "game", index), self._sampler
        positions = sampler.positions(seed) if sampler else [d.position for d in self._known[index]]
        answers, engines = {}, {}
        for role in self._players:  # before the judge, whose cache would shorten GNUBG's time
            answers[role], engines[role] = self._ask(role, positions, seed)
        decisions = []
        for number, position in enumerate(positions):
            picks = {role: moves[number] for role, moves in answers.items()}
            results = {role: _result(position, move, role) for role, move in picks.items()}
            if sampler:
                equities = sampler.equities(position, list(results.values()))
            else:
                equities = self._known[index][number].equities
            best, worst = max(equities, key=equities.__getitem__), min(equities.values())
            play = play_to(position.board, position.roll(), board_from_id(best))
            entry: dict[str, Any] = {"position": BACKGAMMON.dump(position), "equities": equities}
            entry["best"] = write_move(position.board, play)
            for role, result in results.items():
                loss = equities[best] - equities.get(result, worst)
                entry[role] = {
                    "move": picks[role],
                    "loss": loss,
                    "unlisted": result not in equities,
                }
            decisions.append(entry)
        return {"decisions": decisions, "engines": engines}

    def _ask(
        self, role: str, positions: list[Position], seed: int
    ) -> tuple[list[str], dict[str, Any]]:
        player, moves = self._players[role], []
        counts: dict[str, float] = dict.fromkeys(COUNTS, 0)
        player.new_game(seed)
        for position in positions:
            began = player.seconds()
            try:
                (analysis,) = player.analyze_many([position], self._budget)
            except Exception as error:
                raise _failure(role, position, error) from error
            seconds = player.seconds() - began
            moves.append(analysis.choices[0].move if analysis.choices else "")
            count_move(counts, analysis.nodes, seconds, self._budget)
        return moves, {**counts, "clock": player.clock}


def _result(position: Position, move: str, role: str) -> str:
    try:
        return position_id(BACKGAMMON.play(position, move).board)
    except UserError as error:
        raise _failure(role, position, error) from None


def _failure(role: str, position: Position, error: Exception) -> RunError:
    return RunError(f"the {role} failed in {BACKGAMMON.dump(position)}: {error}")


class _Sampler:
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
