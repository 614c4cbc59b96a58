"""The cubeless games of `rollout/games.py`, played on the device. Shapes: N games."""

from collections.abc import Sequence

import numpy as np
import torch

from ..rules.board import ROLLS
from ..rules.dice import throw
from ..search.expectimax import Filter
from ..search.values import NODES, VALUE_WIDTH
from .boards import finished, send_boards
from .ranking import opposite
from .rolls import mean_over_rolls, of_rolled, roll_indices, send_dice
from .runtime import arange, fetch, indices_of, send
from .search import DeviceSearch


def play_out(
    search: DeviceSearch,
    ply: int,
    root: Filter,
    starts: np.ndarray,
    dice: Sequence[tuple[int, tuple[int, int]]],
    turns: int,
) -> np.ndarray:
    """float64 [N, 8]: each game's result less its luck, for the side on roll at its start."""
    seeds, firsts = zip(*dice, strict=True)
    first_rolls = send(ROLLS[np.array(firsts)])
    boards, playing = send_boards(starts), arange(len(starts))
    totals = boards.new_zeros((len(starts), VALUE_WIDTH), dtype=torch.float64)

    def book(games: torch.Tensor, values: torch.Tensor, turn: int) -> None:
        totals[games] += opposite(values) if turn % 2 else values

    for turn in range(turns):
        is_decided = finished(boards)
        decided, going = indices_of(is_decided), indices_of(~is_decided)
        book(playing[decided], search.values(boards[decided]), turn)
        playing, boards = playing[going], boards[going]
        if not len(playing):
            return fetch(totals)
        if turn < first_rolls.shape[1]:
            rolls = first_rolls[playing, turn]
        else:
            rolls = send_dice([throw(seeds[game], turn) for game in fetch(playing)])
        boards, bad_luck = _move(search, ply, root, boards, rolls)
        book(playing, bad_luck, turn)
    book(playing, search.values(boards, ply), turns)
    return fetch(totals)


def _move(
    search: DeviceSearch, ply: int, root: Filter, boards: torch.Tensor, dice: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The boards after each roll is played, and the opposite of its luck, with the nodes."""
    best = search.roll_moves(boards)
    by_roll = best.values.reshape(len(boards), len(ROLLS), VALUE_WIDTH)
    bad_luck = mean_over_rolls(by_roll) - of_rolled(by_roll, dice)
    bad_luck[:, NODES] = by_roll[:, :, NODES].sum(1)
    if not ply:
        return best.boards[arange(len(boards)) * len(ROLLS) + roll_indices(dice)], bad_luck
    played = search.best_moves(boards, dice, ply, root)
    bad_luck[:, NODES] += played.values[:, NODES]
    return played.boards, bad_luck
