"""Games played out side by side from given boards, with each roll's luck subtracted.

A roll's luck is the static value of its best play less the mean of that over all rolls. It is zero
on average for any network, so subtracting it takes away noise and adds no bias. A bear-off is
played out too, since the one-sided table's values are only estimates. Shapes: N games.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cube.payoffs import Scoring, worth_scale
from ..game import Position, Stakes
from ..rules.board import ROLL_CHANCES, ROLLS, finished
from ..rules.dice import throw
from ..search.cubeful import CubeEquities
from ..search.player import NetPlayer
from ..search.values import CHANCES, EQUITY, NODES, VALUE_WIDTH, opposite

MAX_TURNS = 1000
"""Where a game is cut off in any case. Only a network that has learnt nothing gets there."""
_ROLL_INDEX = {(high, low): index for index, (high, low) in enumerate(ROLLS.tolist())}
_ORDERED_ROLLS = np.repeat(np.arange(len(ROLLS)), np.rint(36 * ROLL_CHANCES).astype(int))


class GameDice(NamedTuple):
    """The dice of one game."""

    seed: int
    first_rolls: tuple[int, int]  # indices in `ROLLS`

    def roll(self, turn: int) -> int:
        if turn < len(self.first_rolls):
            return self.first_rolls[turn]
        dice = throw(self.seed, turn)
        return _ROLL_INDEX[max(dice), min(dice)]


def stratified_dice(seed: int, games: range) -> list[GameDice]:
    """Each 36 games have every first roll and every second roll, and 1,296 have every pair."""
    rng = np.random.default_rng(seed)
    first, second = (rng.permutation(_ORDERED_ROLLS).tolist() for _ in range(2))
    return [
        GameDice(seed << 32 | game, (first[game % 36], second[(game + game // 36) % 36]))
        for game in games
    ]


def play_out(
    player: NetPlayer,
    starts: Sequence[Position],
    dice: Sequence[GameDice],
    truncate: int | None = None,
) -> np.ndarray:
    """float64 [N, 8]: each game's result less its luck, for the side on roll at its start.

    A result is a value whose equity is a worth: points, or the chance of winning the match. A
    game that ends in a drop, or is cut off after `truncate` turns, has the network's chances there.
    `starts` share their seat on roll, and either all have stakes or none has.
    """
    if player.search.offload and starts[0].stakes is None:
        boards = np.array([start.board for start in starts])
        return player.search.offload.play_out(boards, dice, truncate or MAX_TURNS)
    games = _Games(player, starts)
    for turn in range(truncate or MAX_TURNS):
        games.finish(finished(games.boards), ply=0)
        games.offer_doubles([turn > 0 or starts[g].may_double for g in games.playing.tolist()])
        if not len(games.playing):
            return games.totals
        games.move(np.array([dice[game].roll(turn) for game in games.playing.tolist()]))
    games.finish(np.ones(len(games.playing), bool), games.ply)
    return games.totals


class _Games:
    """`boards` are those of the games still `playing`. All have the same seat on roll."""

    def __init__(self, player: NetPlayer, starts: Sequence[Position]) -> None:
        self.search, self.root, self.ply = player.search, player.root, player.ply or 0
        self.playing = np.arange(len(starts))
        self.boards = np.array([start.board for start in starts])
        self.stakes: list[Stakes | None] = [start.stakes for start in starts]
        self.seat = self.first_seat = starts[0].seat
        self.totals = np.zeros((len(starts), VALUE_WIDTH))

    def finish(self, which: np.ndarray, ply: int) -> None:
        """End some of the games at their value."""
        if which.any():
            scoring = self._scoring(self.playing[which])
            self._end(which, self.search.values(self.boards[which], ply, scoring))

    def offer_doubles(self, allowed: list[bool]) -> None:
        stakes = [self.stakes[game] for game in self.playing]
        has_cube = [one is not None and one.may_double(self.seat) for one in stakes]
        deciding = np.flatnonzero(np.logical_and(allowed, has_cube))
        if not len(deciding):
            return
        scoring = self._scoring(self.playing[deciding])
        values = self.search.values_without_double(self.boards[deciding], self.ply, scoring)
        dropped = np.zeros(len(self.playing), bool)
        for index, value in zip(deciding, values, strict=True):
            decision, before = CubeEquities.of(value), stakes[index]
            if before and decision.doubles and decision.takes:
                self.stakes[self.playing[index]] = before.after_take(1 - self.seat)
            elif decision.doubles:
                dropped[index], value[EQUITY] = True, decision.double_pass
        self._end(dropped, values[dropped[deciding]])

    def move(self, rolls: np.ndarray) -> None:
        """Play each game's roll, an index in `ROLLS`, and book its luck."""
        scoring, each = self._scoring(self.playing), np.arange(len(rolls))
        best = self.search.roll_moves(self.boards, 0, scoring)
        by_roll = best.values.reshape(len(rolls), len(ROLLS), -1).astype(np.float64)
        bad_luck = (by_roll * ROLL_CHANCES[:, None]).sum(axis=1) - by_roll[each, rolls]
        bad_luck[:, NODES] = by_roll[:, :, NODES].sum(axis=1)
        if self.ply:
            moves = self.search.moves(
                self.boards, ROLLS[rolls], self.ply, self.root, skip_forced=True, scoring=scoring
            )
            played = moves.take(moves.starts())
            bad_luck[:, NODES] += played.values[:, NODES]
        else:
            played = best.take(each * len(ROLLS) + rolls)
        self._book(self.playing, bad_luck, is_final=False)
        self.boards, self.seat = played.boards, 1 - self.seat

    def _end(self, which: np.ndarray, values: np.ndarray) -> None:
        if which.any():
            self._book(self.playing[which], values, is_final=True)
            self.playing, self.boards = self.playing[~which], self.boards[~which]

    def _book(self, games: np.ndarray, values: np.ndarray, is_final: bool) -> None:
        """Add the values of the side on roll, or differences between such values."""
        if self.seat != self.first_seat:
            values = opposite(values)
        middle, unit = np.array([worth_scale(self.stakes[g], self.first_seat) for g in games]).T
        self.totals[games, EQUITY] += unit * values[:, EQUITY] + (middle if is_final else 0)
        self.totals[games, CHANCES] += values[:, CHANCES]
        self.totals[games, NODES] += values[:, NODES]

    def _scoring(self, games: np.ndarray) -> Scoring | None:
        if self.stakes[0] is None:
            return None
        return Scoring.of([self.stakes[game] for game in games], [self.seat] * len(games))
