"""What the players of other people's programs share: their figures become our answers."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...settings import checked
from ..interface import Analysis, Budget, Choice, Engine, Player
from .formats.notation import PASS
from .game import BACKGAMMON, DOUBLE, DROP, ROLL, TAKE, Backgammon, Position
from .search.answers import analysis_of
from .search.cubeful import CubeEquities

CHANCES = ("win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon")


class BeforeRoll(NamedTuple):
    """The value of a position without dice, for the side on roll and a cube of 1."""

    chances: Sequence[float]  # in the order of `CHANCES`
    no_double: float
    double_take: float = 0.0  # counts only where the side may double


def by_name(chances: Sequence[float]) -> dict[str, float]:
    return dict(zip(CHANCES, chances, strict=True))


def is_cubeless(position: Position) -> bool:
    stakes = position.stakes
    return stakes is None or (stakes.cube_limit == 1 and not stakes.length)


@checked
class OutsideEngine(Engine[Position]):
    """Always searches to `ply`: it takes no budget."""

    ply: int = 0
    """As GNU Backgammon counts: 0 values the boards that the moves leave."""

    @property
    def game(self) -> Backgammon:
        return BACKGAMMON


class FixedPlyPlayer(Player[Position]):
    ply: int

    def compare(self, position: Position, move: str, budget: Budget, top: int = 1) -> Analysis:
        """By the opponent's value of what `move` leaves, which spares a search of every move.

        Not at ply 0, where Sage's values of moves leave out the opponent's double.
        """
        after = BACKGAMMON.play(position, move)
        if not (self.ply and position.dice) or after.is_over:
            return self.analyze(position, budget, 0)
        analysis, move = (
            self.analyze(position, budget, top),
            BACKGAMMON.standard_text(position, move),
        )
        if move in (choice.move for choice in analysis.choices):
            return analysis
        choices = [*analysis.choices, self._valued_by_reply(move, after)]
        return replace(analysis, choices=sorted(choices, key=lambda one: -(one.value or 0)))

    def _valued_by_reply(self, move: str, after: Position) -> Choice:
        reply = self.analyze(after, Budget()).details
        chances = opposite_chances([reply["chances"][name] for name in CHANCES])
        return Choice(move, -reply["value"], chances=by_name(chances))


class OutsidePlayer(FixedPlyPlayer):
    """Builds our answers from two kinds of question to the program."""

    @abstractmethod
    def ranked_moves(self, position: Position, top: int | None) -> list[Choice]:
        """The best `top` moves, or all for 0; for None, the best by the shortest way.

        The position has at least one checker that can move.
        """

    @abstractmethod
    def before_roll(self, position: Position) -> BeforeRoll:
        """For a position with no dice and no pending double."""

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        if position.dice is None:
            return self._cube_analysis(position, top)
        if BACKGAMMON.moves(position) == [PASS]:
            choices = [self._valued_by_reply(PASS, BACKGAMMON.play(position, PASS))]
        else:
            choices = self.ranked_moves(position, top)[: top or None]
        return analysis_of(choices, 0, self.ply)

    def analyze_many(self, positions: Sequence[Position], budget: Budget) -> list[Analysis]:
        """For play: a forced move is not searched."""
        answers = []
        for position in positions:
            if position.dice is None:
                answers.append(self._cube_analysis(position, 1))
            elif len(moves := BACKGAMMON.moves(position)) == 1:
                answers.append(Analysis([Choice(moves[0])], depth=self.ply))
            else:
                answers.append(Analysis(self.ranked_moves(position, None)[:1], depth=self.ply))
        return answers

    def _cube_analysis(self, position: Position, top: int) -> Analysis:
        undoubled = replace(position, doubled=False)
        chances, no_double, double_take = self.before_roll(undoubled)
        if position.stakes is None:
            details = {"value": no_double, "chances": by_name(chances)}
            return Analysis([], depth=self.ply, details=details)
        cube = CubeEquities(no_double, double_take) if undoubled.may_double else None
        equities = {ROLL: no_double}
        if cube and position.doubled:
            chances = opposite_chances(chances)
            equities = {TAKE: -cube.double_take, DROP: -cube.double_pass}
        elif cube:
            equities[DOUBLE] = cube.double
        ranked = sorted(equities.items(), key=lambda choice: -choice[1])[: top or None]
        choices = [Choice(*choice, chances=by_name(chances)) for choice in ranked]
        return analysis_of(choices, 0, self.ply, cube)


def opposite_chances(chances: Sequence[float]) -> list[float]:
    win, win_gammon, win_backgammon, lose_gammon, lose_backgammon = chances
    return [1 - win, lose_gammon, lose_backgammon, win_gammon, win_backgammon]
