"""Cubeless games between two engines, played on the device. Shapes: N games."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch

from ..formats.notation import write_move
from ..rules.board import points_won
from ..rules.dice import throw
from ..search.values import EQUITY, NODES
from .boards import fetch_boards, finished, starting_boards
from .engine import DeviceEngine
from .ranking import Moves
from .rolls import mean_over_rolls, of_rolled, send_dice
from .runtime import arange, fetch, indices_of, send, wait
from .search import DeviceSearch


@dataclass
class PlayedGame:
    """`points` and `luck` are the first contestant's. The counts have an entry for each."""

    points: int = 0  # 0 if the game was cut off
    luck: float = 0.0
    moves: list[str] = field(default_factory=list)
    move_counts: list[int] = field(default_factory=lambda: [0, 0])
    nodes: list[int] = field(default_factory=lambda: [0, 0])
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])


class _Batch(NamedTuple):
    """One contestant's moves in one turn of some games."""

    contestant: int
    games: torch.Tensor
    before: torch.Tensor
    moves: Moves
    seconds: float


def play_pairs(
    contestants: Sequence[DeviceEngine],
    seeds: Sequence[int],
    max_moves: int,
    judge: DeviceSearch,
) -> list[PlayedGame]:
    """Two games on each seed's dice, with the first contestant in seat 0 and then in seat 1."""
    boards, games = starting_boards(2 * len(seeds)), arange(2 * len(seeds))
    opening_seats = np.argmax([throw(seed, 0, opening=True) for seed in seeds], axis=1)
    opener = send(opening_seats)[games // 2] ^ (games % 2)
    luck, batches = torch.zeros_like(games, dtype=torch.float64), []
    for turn in range(max_moves):
        going = ~finished(boards)
        if not going.any():
            break
        dice = send_dice([throw(seed, turn, opening=not turn) for seed in seeds])[games // 2]
        for number, engine in enumerate(contestants):
            own = indices_of(going & (opener ^ (turn % 2) == number))
            began, before = time.perf_counter(), boards[own]
            moves = engine.search.best_moves(before, dice[own], engine.ply, engine.root)
            boards[own] = moves.boards
            wait()  # for the clock
            batches.append(_Batch(number, own, before, moves, time.perf_counter() - began))
            by_roll = judge.roll_values(before)
            # Either seat may win the opening roll, so there the mean of all outcomes is zero.
            expected = mean_over_rolls(by_roll) if turn else 0
            gain = (of_rolled(by_roll, dice[own]) - expected)[:, EQUITY]
            luck[own] += -gain if number else gain
    played = [PlayedGame(luck=total) for total in fetch(luck).tolist()]
    for batch in batches:
        _write_down(batch, played)
    return played


def _write_down(batch: _Batch, played: list[PlayedGame]) -> None:
    moves, who = batch.moves.fetch(), batch.contestant
    listed = zip(fetch(batch.games), fetch_boards(batch.before), strict=True)
    for index, (number, board) in enumerate(listed):
        game = played[number]
        game.moves.append(write_move(board, moves.plays.item(index)))
        game.points = points_won(moves.boards[index]) * (1 if who else -1)
        game.move_counts[who] += 1
        game.nodes[who] += int(moves.values.item(index, NODES))
        game.seconds[who] += batch.seconds / len(moves.plays)
