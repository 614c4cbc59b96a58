"""A match as positions and legal moves, ready to be reviewed."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..game import BACKGAMMON
from ..rules.position import ROLL, Position


class Turn(NamedTuple):
    """One decision. A player who rolled instead of doubling has a `Turn` for each of the two."""

    position: Position
    move: str | None  # None if the dice are known but no legal move is
    row: int  # from 1, as a `.mat` file numbers them


@dataclass
class PlayedGame:
    number: int
    turns: list[Turn]
    winner: int | None = None  # None for an unfinished game
    points: int = 0
    from_opening: bool = True  # its first roll picked the starter


@dataclass
class PlayedMatch:
    names: tuple[str, str]  # by seat
    games: list[PlayedGame]
    length: int = 0  # 0 for money
    warnings: list[str] = field(default_factory=list)
    date: datetime.date | None = None


def next_row(row: int, seat: int) -> int:
    """The row of an action by `seat`, after one in `row`; 0 before the first."""
    return row + 1 if seat == 0 or row == 0 else row


def played_match(
    names: Sequence[str], games: Iterable[Sequence[tuple[Position, str]]]
) -> PlayedMatch:
    """A match from the names by seat, and each game's legal (position, move) pairs."""
    played = [_played_game(number, moves) for number, moves in enumerate(games, 1) if moves]
    stakes = played[0].turns[0].position.stakes if played else None
    return PlayedMatch((names[0], names[1]), played, stakes.length if stakes else 0)


def _played_game(number: int, moves: Sequence[tuple[Position, str]]) -> PlayedGame:
    game, row = PlayedGame(number, []), 0
    game.from_opening = moves[0][0].checkers == BACKGAMMON.initial().checkers
    for position, move in moves:
        game.turns.append(Turn(position, move, next_row(row, position.decider)))
        if move != ROLL:  # it shares its row with the move that follows
            row = game.turns[-1].row
    last = BACKGAMMON.play(*moves[-1])
    if last.is_over:
        game.winner, game.points = last.winner(), abs(last.points())
    return game
