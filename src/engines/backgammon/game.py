"""Backgammon behind the `Game` interface."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import UserError
from ..inference.features import FeatureSet
from ..interface import Game, Outcome
from .features import GAME, HANDMADE
from .formats.ids import parse_position, position_id
from .formats.notation import read_move, write_move
from .formats.text_board import draw_board, side_by_side
from .rules.board import CHECKERS, OFF, SHAPE, START, Dice, points_won, turned
from .rules.moves import legal_results
from .rules.vectors import LANES


@dataclass(frozen=True)
class Position:
    """A valid board, whose side on roll sits in `seat`."""

    checkers: bytes
    dice: Dice | None = None
    seat: int = 0
    opening: bool = False  # the next roll is the first, which picks the starter

    @property
    def board(self) -> np.ndarray:
        return np.ndarray(SHAPE, np.uint8, bytearray(self.checkers))

    @property
    def is_over(self) -> bool:
        return CHECKERS in (self.checkers[OFF], self.checkers[LANES + OFF])

    def roll(self) -> Dice:
        """The dice to play; `UserError` if there is no move to make."""
        if self.is_over:
            raise UserError("the game is over")
        if self.dice is None:
            raise UserError(f'the position needs dice, like "{position_id(self.board)} 31"')
        return self.dice

    def after(self, result: np.ndarray) -> "Position":
        """The position that a move leaves, from its result with the opponent on roll."""
        return Position(result.tobytes(), seat=1 - self.seat)


def stacked(positions: Sequence[Position]) -> tuple[np.ndarray, np.ndarray]:
    """The boards [N, 2, 32] and dice [N, 2] of positions that have a move."""
    checkers, dice = bytearray(), bytearray()
    for position in positions:
        checkers += position.checkers
        dice.extend(position.roll())
    size = len(positions)
    return np.ndarray((size, *SHAPE), np.uint8, checkers), np.ndarray((size, 2), np.uint8, dice)


class Backgammon(Game[Position]):
    """Money play without the cube: a game is worth 1, 2 or 3 points."""

    chance_due = 'the position needs dice, like "4HPwATDgc/ABMA 31"'

    @property
    def name(self) -> str:
        return GAME

    def initial(self) -> Position:
        return Position(START.tobytes(), opening=True)

    def chance(self, position: Position, seed: int, turn: int) -> Position:
        """At the opening each seat throws one die, and the higher plays both."""
        if position.dice or position.is_over:
            return position
        draw = int.from_bytes(hashlib.blake2b(f"{seed} {turn}".encode(), digest_size=8).digest())
        first, second = divmod(draw % 36, 6)
        if position.opening:
            first, second = divmod(draw % 30, 5)
            second += second >= first
            position = replace(position, seat=int(second > first))
        dice = max(first, second) + 1, min(first, second) + 1
        return Position(position.checkers, dice, position.seat)

    def to_move(self, position: Position) -> int:
        return position.seat

    def moves(self, position: Position) -> list[str]:
        if position.dice is None or position.is_over:
            return []
        board = position.board
        return [write_move(board, play) for play in legal_results(board, position.dice).plays]

    def play(self, position: Position, move: str) -> Position:
        board = position.board
        results = legal_results(board, position.roll())
        return position.after(results.boards[read_move(board, results, move)])

    def outcome(self, position: Position) -> Outcome | None:
        if not position.is_over:
            return None
        points = points_won(position.board) * (-1 if position.seat else 1)
        return Outcome(float(points > 0), float(points))

    def parse(self, data: Any) -> Position:
        board, dice = parse_position(data)
        return Position(board.tobytes(), dice and (max(dice), min(dice)))

    def dump(self, position: Position) -> str:
        dice = " {}{}".format(*position.dice) if position.dice else ""
        return position_id(position.board) + dice

    def draw(self, position: Position) -> str:
        dice = "\nX to play {}-{}".format(*position.dice) if position.dice else ""
        return draw_board(position.board) + dice

    def feature_sets(self) -> Sequence[FeatureSet]:
        return (HANDMADE,)


BACKGAMMON = Backgammon()


def draw_moves(position: Position, moves: Mapping[str, str]) -> str:
    """A position, and under it side by side the board after each captioned move."""
    after = [
        f"{caption}: {move}\n{draw_board(turned(BACKGAMMON.play(position, move).board))}"
        for caption, move in moves.items()
    ]
    return f"{BACKGAMMON.draw(position)}\n\n{side_by_side(after)}"
