"""Backgammon behind the `Game` interface: single games, with or without the cube, and matches."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from ...errors import UserError
from ...settings import checked
from ..inference.features import FeatureSet
from ..interface import Game, Outcome
from .features import FEATURE_SETS, GAME
from .formats.ids import gnubg_id, position_id
from .formats.notation import read_cube_move, read_play, write_move
from .formats.positions import read_position, text_to_copy, write_position
from .formats.svg_board import board_svg
from .formats.text_board import draw_position
from .formats.xgid import xgid
from .rules.board import BAR, STARTS, Variation, pip_count, turned
from .rules.dice import throw
from .rules.moves import legal_results
from .rules.position import DOUBLE as DOUBLE
from .rules.position import DROP as DROP
from .rules.position import NEEDS_DICE
from .rules.position import ROLL as ROLL
from .rules.position import TAKE as TAKE
from .rules.position import Position as Position
from .rules.position import stacked as stacked
from .rules.stakes import Stakes as Stakes


@checked(kw_only=False)
class Backgammon(Game[Position]):
    """One game, which is worth 1, 2 or 3 points times the cube.

    It begins with `stakes`, or as cubeless money without them. A position carries its own stakes,
    so any `Backgammon` plays on from any position.
    """

    stakes: Stakes | None = None
    variation: Variation = "backgammon"
    """Nackgammon has four checkers back on each side."""

    name = GAME
    chance_due = NEEDS_DICE

    def initial(self) -> Position:
        return Position(STARTS[self.variation].tobytes(), opening=True, stakes=self.stakes)

    def chance(self, position: Position, seed: int, turn: int) -> Position:
        """At the opening each seat throws one die, and the higher plays both.

        With a cube the dice follow the count of rolls and not `turn`, so two games on one seed
        keep the same dice although only one of them has a double.
        """
        if position.dice or position.is_over or position.doubled or position.may_double:
            return position
        rolls = turn if position.stakes is None else position.rolls
        first, second = throw(seed, rolls, position.game, position.opening)
        if position.opening:
            position = replace(position, seat=int(second > first))
        return position.with_dice(first, second)

    def to_move(self, position: Position) -> int:
        return position.decider

    def moves(self, position: Position) -> list[str]:
        if position.doubled:
            return position.answers
        if position.may_double:
            return [ROLL, DOUBLE]
        if position.dice is None or position.is_over:
            return []
        board = position.board
        return [write_move(board, play) for play in legal_results(board, position.dice).plays]

    def play(self, position: Position, move: str) -> Position:
        """`roll` is also accepted where there is no double to decline."""
        if cube_move := read_cube_move(move, position.doubled):
            return position.after_cube_move(cube_move)
        return position.after(read_play(position.board, position.roll(), move)[0])

    def outcome(self, position: Position) -> Outcome | None:
        if not position.is_over:
            return None
        points = -position.points() if position.seat else position.points()
        return Outcome(float(points > 0), float(points))

    def parse(self, data: Any) -> Position:
        return read_position(data)[0]

    def warnings(self, data: Any) -> list[str]:
        return read_position(data)[1]

    def dump(self, position: Position) -> str:
        return write_position(position)

    def draw(self, position: Position) -> str:
        return draw_position(position)

    def move_details(self, position: Position, move: str) -> dict[str, Any]:
        """`after` is always the position ID alone. With a cube, `after_full` adds the Match ID, or
        is an XGID if there is a cube limit, which a Match ID cannot hold."""
        if position.stakes is None:
            return {}
        after = self.play(position, move)
        return {"after": position_id(after.board), "after_full": write_position(after)}

    def can_value(self, position: Position) -> bool:
        return not position.is_over

    def board(self, position: Position) -> dict[str, Any]:
        """`checkers` has each seat's counts from its own side: 0 is off, and 25 the bar."""
        sides = turned(position.board) if position.seat else position.board
        return {
            "checkers": sides[:, : BAR + 1].tolist(),
            "pips": [pip_count(side) for side in sides],
            "on_roll": position.seat,
            "dice": list(position.dice) if position.dice else None,
            "doubled": position.doubled,
            "redoubles": position.redoubles,
            "stakes": asdict(position.stakes) if position.stakes else None,
            "id": gnubg_id(position) if position.stakes else write_position(position),
            "xgid": xgid(position),
        }

    def picture(self, position: Position, moves: Sequence[str] = ()) -> str:
        return board_svg(position, moves)

    def text_to_copy(self, position: Position) -> str:
        return text_to_copy(position)

    def feature_sets(self) -> Sequence[FeatureSet]:
        return FEATURE_SETS

    def standard_text(self, position: Position, move: str) -> str:
        """A legal move in any spelling, as `moves` writes it."""
        if cube_move := read_cube_move(move, position.doubled):
            return cube_move
        return write_move(position.board, read_play(position.board, position.roll(), move)[1])

    def replay(self, seed: int, moves: Iterable[str]) -> list[Position]:
        """The position before each of `moves` on the dice of `seed`, and the one after the last."""
        positions = [self.chance(self.initial(), seed, 0)]
        for turn, move in enumerate(moves, 1):
            positions.append(self.chance(self.play(positions[-1], move), seed, turn))
        return positions


@checked(kw_only=False)
class BackgammonMatch(Backgammon):
    """A whole match as one `Game`. When a game ends, `chance` sets up the next one."""

    def __post_init__(self) -> None:
        if self.stakes is None or not self.stakes.length:
            raise UserError("a match needs stakes with a length of at least 1")

    def chance(self, position: Position, seed: int, turn: int) -> Position:
        if position.is_over and (stakes := _next_stakes(position)):
            position = replace(self.initial(), stakes=stakes, game=position.game + 1)
        return super().chance(position, seed, turn)

    def outcome(self, position: Position) -> Outcome | None:
        """The margin is 1, whatever the score."""
        if not position.is_over or _next_stakes(position):
            return None
        return Outcome(1.0, 1.0) if position.winner() == 0 else Outcome(0.0, -1.0)


def _next_stakes(finished: Position) -> Stakes | None:
    if finished.stakes is None:
        return None
    return finished.stakes.after_game(finished.winner(), abs(finished.points()))


BACKGAMMON = Backgammon()
