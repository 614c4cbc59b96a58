"""`bg_expert`: a 2-ply search, and then short rollouts of whatever it leaves close."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat

from ...settings import checked, loaded
from ..inference.network import Network
from ..interface import Analysis, Budget, Engine, Player
from .game import BACKGAMMON, Position
from .rollout.engine import MAX_GAMES, BgRollout
from .rollout.games import MAX_TURNS
from .search.answers import analysis_of
from .search.cubeful import CubeEquities

_PLY, _MOST_CANDIDATES, _STOP_Z = 2, 5, 3.0
_CUBE_MARGINS = 3
"""A search errs so many times more in a cube decision than in the gap between two moves."""


@checked
class BgExpert(Engine[Position]):
    name = "bg_expert"
    game = BACKGAMMON

    margin: NonNegativeFloat = 0.03
    """The moves that the search puts this near its best are rolled out."""
    games: Annotated[int, Field(ge=36, le=MAX_GAMES)] = 360
    """For each of them, unless it is stopped early. This and the rest are as in `BgRollout`."""
    truncate: Annotated[int, Field(ge=1, le=MAX_TURNS)] | None = 7
    cubeful: bool = True
    net: Path | Network | None = None
    picker: Literal["auto"] | Path | Network | None = "auto"

    @loaded
    def rollout(self) -> BgRollout:
        shared = ("games", "truncate", "cubeful", "net", "picker")
        settings = {name: getattr(self, name) for name in shared}
        return BgRollout(stop_z=_STOP_Z, backend="cpu", **settings)

    def start(self) -> "ExpertPlayer":
        return ExpertPlayer(self.rollout, self.margin)


class ExpertPlayer(Player[Position]):
    """A move that was rolled out has an interval. Any other keeps its searched distance from the
    search's best move, so that all listed values compare. A budget limits only the rollout."""

    def __init__(self, rollout: BgRollout, margin: float) -> None:
        self._rollouts, self._margin = rollout.start(), margin
        self._searcher = replace(rollout.bg_net, ply=_PLY).start()

    def new_game(self, seed: int) -> None:
        self._rollouts.new_game(seed)

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        searched = self._searcher.analyze(position, Budget(), top and max(top, _MOST_CANDIDATES))
        answer = self._checked(position, searched, budget)
        return replace(answer, choices=answer.choices[: top or None])

    def compare(self, position: Position, move: str, budget: Budget, top: int = 1) -> Analysis:
        wanted = top and max(top, _MOST_CANDIDATES)
        answer = self._checked(
            position, self._searcher.compare(position, move, Budget(), wanted), budget
        )
        if not position.dice:
            return answer
        after, best = BACKGAMMON.play(position, move), answer.choices[: top or None]
        others = [
            c for c in answer.choices[len(best) :] if BACKGAMMON.play(position, c.move) == after
        ]
        return replace(answer, choices=[*best, *others])

    def deepen(self, position: Position, top: int = 1) -> Iterator[Analysis]:
        """The search's answer, and then the whole one."""
        yield self._searcher.analyze(position, Budget(), top)
        yield self.analyze(position, Budget(), top)

    def _checked(self, position: Position, searched: Analysis, budget: Budget) -> Analysis:
        if not position.dice:
            is_close = "cube" in searched.details and self._is_close(searched.details["cube"])
            return (
                self._rollouts.roll_out(position, [], budget).analysis(0) if is_close else searched
            )
        values = {choice.move: choice.value or 0.0 for choice in searched.choices}
        first = searched.choices[0]
        close = [c for c in searched.choices if values[first.move] - values[c.move] <= self._margin]
        if len(close) == 1 or first.proven:
            return searched
        rollout = self._rollouts.roll_out(position, close[:_MOST_CANDIDATES], budget).analysis(0)
        rolled = {choice.move: choice for choice in rollout.choices}
        shift = (rolled[first.move].value or 0.0) - values[first.move]
        others = [
            replace(choice, value=values[choice.move] + shift)
            for choice in searched.choices
            if choice.move not in rolled
        ]
        choices = sorted([*rollout.choices, *others], key=lambda choice: -(choice.value or 0.0))
        answer = analysis_of(choices, searched.nodes + rollout.nodes, _PLY)
        return replace(answer, details={**answer.details, "games": rollout.details["games"]})

    def _is_close(self, cube: dict[str, float]) -> bool:
        equities = CubeEquities(cube["no_double"], cube["double_take"])
        gaps = equities.double - equities.no_double, equities.double_take - equities.double_pass
        return min(map(abs, gaps)) <= _CUBE_MARGINS * self._margin
