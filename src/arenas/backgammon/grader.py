"""Backgammon's grader: the cube, luck, and eXtreme Gammon's count of decisions.

Equities are normalised. Luck and winning chances are always the shipped network's, at 0-ply.
"""

from dataclasses import replace
from typing import Any

from ...engines.backgammon.cube.payoffs import worth_of_equity
from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.formats.ids import position_id
from ...engines.backgammon.game import BACKGAMMON, DOUBLE, ROLL, Position
from ...engines.backgammon.gnubg import budget_warnings
from ...engines.backgammon.phases import phase_of, score_of
from ...engines.backgammon.rules.board import STARTS
from ...engines.backgammon.search.player import NetPlayer
from ...engines.interface import Analysis, Budget, Choice, Engine, Game, Player
from ...errors import RunError
from ..moves.grader import LISTED_MOVES, Grader
from ..moves.judgement import Grades, Judgement
from .luck import roll_lucks

GRADES = Grades(0.02, 0.04, 0.08)
_SAME_MOVES, _SAME_CUBE = 0.0001, 0.001
"""A choice whose best and worst options are this close is no decision."""
_CLOSE_CUBE, _HOPELESS = 0.2, -0.9
"""Nor is the cube, if a double loses more than the first, or either way leaves under the second."""
_LISTED_AT_A_FIXED_PLY = 2  # each further move would cost a whole search


def knows_the_cube(engine: Engine[Any]) -> bool:
    """An engine with no such setting does, as an external one must."""
    return bool(getattr(engine, "cubeful", True))


class BackgammonGrader(Grader):
    pr_scale = 500

    def __init__(self, engine: Engine[Any], player: Player[Any], budget: Budget) -> None:
        super().__init__(engine, player, budget)
        self._cubeful, self._static = knows_the_cube(engine), BgNet(backend="cpu").start()

    @staticmethod
    def grades_of(game: Game[Any]) -> Grades:
        return GRADES

    @staticmethod
    def warnings(engine: Engine[Any], budget: Budget) -> list[str]:
        cubeless = (
            f"{engine.name} ignores the cube and the score here: moves are judged "
            "as cubeless money, and cube decisions are not judged"
        )
        return budget_warnings([engine], budget) + ([] if knows_the_cube(engine) else [cubeless])

    @staticmethod
    def in_words(game: Game[Any], position: Any, move: str) -> str:
        return "no double" if move == ROLL else move

    @staticmethod
    def without_seats(data: Any, move: str) -> Any:
        """Files differ in who sits where, and in the cube limit, which says who could double."""
        position = BACKGAMMON.parse(data)
        return None if move == ROLL else [position_id(position.board), position.dice, move]

    def judge(self, data: Any, move: str | None, first: bool = False) -> Judgement:
        position = BACKGAMMON.parse(data)
        judgement = Judgement(
            position=data,
            move=move and BACKGAMMON.standard_text(position, move),
            seat=position.decider,
            kind="checker" if position.dice else "take" if position.doubled else "double",
            phase=phase_of(position.board),
            score=score_of(position.stakes, position.decider),
        )
        if position.dice:
            return self._checker_play(judgement, position, first)
        if not (self._cubeful and move and (position.doubled or position.may_double)):
            return judgement
        judgement = self._graded(judgement, position)
        judgement.counts = _is_cube_decision(judgement)
        return judgement

    def _checker_play(self, judgement: Judgement, position: Position, first: bool) -> Judgement:
        static = self._static.analyze(position, Budget(), top=0).choices
        high, low = position.roll()
        is_start = any(position.checkers == start.tobytes() for start in STARTS.values())
        opening = first and is_start and high != low
        (judgement.luck,) = roll_lucks([position], [opening], self._static)
        judgement.value, judgement.chance = _for_seat_0(position, static[0])
        if judgement.move is None or len(static) == 1:
            return judgement
        judged = position if self._cubeful else replace(position, stakes=None)
        judgement = self._graded(judgement, judged)
        spread = (static[0].value or 0) - (static[-1].value or 0)
        judgement.counts = max(spread, judgement.loss or 0) >= _SAME_MOVES
        return judgement

    def _graded(self, judgement: Judgement, position: Position) -> Judgement:
        assert judgement.move
        analysis = self._search(position, judgement.move)
        spelt = [
            replace(one, move=BACKGAMMON.standard_text(position, one.move))
            for one in analysis.choices
        ]
        choices = [c for n, c in enumerate(spelt) if n < LISTED_MOVES or c.move == judgement.move]
        if any(one.value is None for one in choices):
            raise RunError(f"the engine gives no values for {judgement.position}")
        if judgement.move not in (one.move for one in choices):
            raise RunError(f"the engine does not list {judgement.move} for {judgement.position}")
        judgement.depth, judgement.cube = analysis.depth, analysis.details.get("cube")
        judgement.nodes = int(analysis.nodes)
        return judgement.with_choices(choices, GRADES)

    def _search(self, position: Position, move: str) -> Analysis:
        if self.budget != Budget():
            return self.player.compare(position, move, self.budget, LISTED_MOVES)
        if isinstance(self.player, NetPlayer) and (clear := _if_clear(self.player, position, move)):
            return clear
        return self.player.compare(position, move, self.budget, _LISTED_AT_A_FIXED_PLY)


def _if_clear(player: NetPlayer, position: Position, move: str) -> Analysis | None:
    """A shallower answer, if the player's own filter leaves `move` no rival there."""
    for ply in range(player.ply or 0):
        analysis = player.analyze_at(position, ply, top=2)
        best, second = analysis.choices
        needed = player.root.window(ply) + (0 if position.dice else _CLOSE_CUBE)
        if best.move == move and (best.value or 0) - (second.value or 0) > needed:
            return analysis
    return None


def _is_cube_decision(judgement: Judgement) -> bool:
    """An error always is one."""
    values = {one.move: one.value or 0 for one in judgement.choices}
    if (judgement.loss or 0) >= _SAME_CUBE:
        return True
    if judgement.kind == "take":
        return max(values.values()) - min(values.values()) >= _SAME_CUBE
    gap = values[ROLL] - values[DOUBLE]
    return abs(gap) >= _SAME_CUBE and gap <= _CLOSE_CUBE and max(values.values()) >= _HOPELESS


def _for_seat_0(position: Position, best: Choice) -> tuple[float, float]:
    """The equity, and the chance of winning the match, or else the game."""
    assert best.value is not None and best.chances is not None
    chance = best.chances["win"]
    if position.stakes and position.stakes.length:
        chance = worth_of_equity(best.value, position.stakes, position.seat)
    return (-best.value, 1 - chance) if position.seat else (best.value, chance)
