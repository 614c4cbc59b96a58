"""What the players of other people's programs share: their figures become our answers."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...settings import checked
from ..interface import Analysis, Budget, Choice, Engine, Player
from .formats.notation import PASS
from .game import BACKGAMMON, Position
from .search.answers import CHANCE_NAMES, analysis_of, cube_analysis, opposite_chances


class BeforeRoll(NamedTuple):
    """The value of a position without dice, for the side on roll and a cube of 1."""

    chances: Sequence[float]  # in the order of `CHANCE_NAMES`
    no_double: float
    double_take: float = 0.0  # counts only where the side may double


def by_name(chances: Sequence[float | str]) -> dict[str, float]:
    return dict(zip(CHANCE_NAMES, map(float, chances), strict=True))


def is_cubeless(position: Position) -> bool:
    stakes = position.stakes
    return stakes is None or (stakes.cube_limit == 1 and not stakes.length)


@checked
class OutsideEngine(Engine[Position]):
    """Always searches to `ply`: it takes no budget."""

    game = BACKGAMMON

    ply: int = 0
    """As GNU Backgammon counts: 0 values the boards that the moves leave."""


class OutsidePlayer(Player[Position]):
    """Builds our answers from two kinds of question to the program."""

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
        return Choice(move, -reply["value"], chances=opposite_chances(reply["chances"]))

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
        chances, no_double, take = self.before_roll(position.undoubled())
        analysis = cube_analysis(position, no_double, take, by_name(chances), 0, self.ply)
        return replace(analysis, choices=analysis.choices[: top or None])
