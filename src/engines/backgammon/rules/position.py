"""A backgammon position: the board, the dice, and the stakes if it has a cube."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....errors import UserError
from .board import CHECKERS, OFF, SHAPE, Dice, points_won, turned
from .stakes import Stakes
from .vectors import LANES

ROLL, DOUBLE, TAKE, DROP = "roll", "double", "take", "drop"
BEAVER, RACCOON = REDOUBLES = "beaver", "raccoon"
CUBE_MOVES = (ROLL, DOUBLE, TAKE, DROP, *REDOUBLES)
NEEDS_DICE = 'the position needs dice, like "4HPwATDgc/ABMA 31"'


@dataclass(frozen=True)
class Position:
    """A valid board, whose side on roll sits in `seat`. A doubler stays on roll."""

    checkers: bytes
    dice: Dice | None = None  # the higher die first
    seat: int = 0
    opening: bool = False  # the next roll is the first, which picks the starter
    stakes: Stakes | None = None  # None for cubeless money
    doubled: bool = False  # a double waits for its answer; `stakes` has the cube before it
    redoubles: int = 0  # on top of that double: 1 after a beaver, 2 after a raccoon
    dropped: bool = False  # the opponent has dropped a double
    rolling: bool = False  # the side on roll has chosen not to double
    # With stakes, these two and a seed give the next dice.
    game: int = field(default=0, compare=False)  # the finished games of the match
    rolls: int = field(default=0, compare=False)  # the rolls so far in this game

    @property
    def board(self) -> np.ndarray:
        return np.ndarray(SHAPE, np.uint8, bytearray(self.checkers))

    @property
    def is_over(self) -> bool:
        """Whether the game has ended. A match may go on."""
        return self.dropped or CHECKERS in (self.checkers[OFF], self.checkers[LANES + OFF])

    @property
    def decider(self) -> int:
        """The seat that acts next."""
        return 1 - self.seat if self.doubled and self.redoubles != 1 else self.seat

    @property
    def offered_cube(self) -> int:
        """The cube's value once a waiting double is taken."""
        return (self.stakes.cube if self.stakes else 1) << 1 + self.redoubles

    @property
    def answers(self) -> list[str]:
        """The legal answers to a waiting double."""
        stakes = self.stakes
        may_redouble = stakes and stakes.beavers and self.offered_cube < stakes.cube_limit
        return [TAKE, DROP, *(REDOUBLES[self.redoubles :][:1] if may_redouble else ())]

    @property
    def may_double(self) -> bool:
        """Whether the side on roll now chooses between `roll` and `double`."""
        if self.stakes is None or self.dice or self.opening or self.doubled or self.rolling:
            return False
        return not self.is_over and self.stakes.may_double(self.seat)

    def points(self) -> int:
        """What the side on roll has won, cube included; 0 while the game goes on."""
        points = 1 if self.dropped else points_won(self.board)
        if self.stakes is None:
            return points
        return self.stakes.cube * (points if self.stakes.gammons_count else int(np.sign(points)))

    def winner(self) -> int:
        """The seat that won a finished game."""
        return self.seat if self.points() > 0 else 1 - self.seat

    def roll(self) -> Dice:
        """The dice to play; `UserError` if there is no checker move to make."""
        if self.is_over:
            raise UserError("the game is over")
        if self.doubled:
            raise UserError("a double waits for its answer: take or drop")
        if self.dice is None:
            raise UserError(NEEDS_DICE)
        return self.dice

    def with_dice(self, first: int, second: int) -> "Position":
        """The position after a roll."""
        dice = max(first, second), min(first, second)
        return replace(self, dice=dice, opening=False, rolling=False, rolls=self.rolls + 1)

    def with_seats_swapped(self) -> "Position":
        """The same position with each player in the other's seat."""
        stakes = self.stakes
        if stakes:
            owner = None if stakes.owner is None else 1 - stakes.owner
            stakes = replace(stakes, owner=owner, score=(stakes.score[1], stakes.score[0]))
        return replace(self, seat=1 - self.seat, stakes=stakes)

    def after(self, result: np.ndarray) -> "Position":
        """The position that a move leaves, from its result with the opponent on roll."""
        seat = 1 - self.seat
        return Position(
            result.tobytes(), seat=seat, stakes=self.stakes, game=self.game, rolls=self.rolls
        )

    def after_cube_move(self, move: str) -> "Position":
        """The position after one of `CUBE_MOVES`; `UserError` with the reason if it is illegal."""
        if reason := self._why_illegal(move):
            raise UserError(f"{move} is not a legal move: {reason}")
        if move == ROLL:
            return replace(self, rolling=True)
        if move == DOUBLE:
            return replace(self, doubled=True)
        if move in REDOUBLES:
            return replace(self, redoubles=self.redoubles + 1)
        assert self.stakes is not None
        answered, taker = self.undoubled(), 1 - self.seat
        if move == TAKE:
            return replace(answered, stakes=self.stakes.after_take(taker, self.redoubles))
        if self.redoubles:  # a redouble takes the offer before it
            answered = replace(answered, stakes=self.stakes.after_take(taker, self.redoubles - 1))
        if self.decider == self.seat:  # after a drop, the side on roll is the winner
            answered = answered.after(turned(self.board))
        return replace(answered, dropped=True)

    def undoubled(self) -> "Position":
        """The position before a waiting double."""
        return replace(self, doubled=False, redoubles=0)

    def _why_illegal(self, move: str) -> str | None:
        if self.is_over:
            return "the game is over"
        if move in (TAKE, DROP, *REDOUBLES):
            if not self.doubled:
                return "nobody has doubled"
            return None if move in self.answers else f"the answers are {', '.join(self.answers)}"
        if self.doubled:
            return "a double waits for its answer"
        if self.dice:
            return "the dice have been rolled"
        if move == ROLL:
            return None
        if self.stakes is None:
            return "the position has no cube"
        if self.opening or self.rolling:
            return "the roll is due"
        return self.stakes.why_no_double(self.seat)


def stacked(positions: Sequence[Position]) -> tuple[np.ndarray, np.ndarray]:
    """The boards [N, 2, 32] and dice [N, 2] of positions that have a checker move."""
    checkers, dice = bytearray(), bytearray()
    for position in positions:
        checkers += position.checkers
        dice.extend(position.roll())
    size = len(positions)
    return np.ndarray((size, *SHAPE), np.uint8, checkers), np.ndarray((size, 2), np.uint8, dice)
