"""The games of `backgammon/training_games.py`, played on the device. It describes their rows.

Shapes: N rows, G boards in a group, T turns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ...interface import Columns
from ...selfplay import lambda_returns
from ..search.expectimax import Filter
from ..search.values import NODES, VALUE_WIDTH
from ..training_games import MAX_TURNS, SPARE_MOVES, training_dice
from .boards import fetch_boards, needs_no_net, starting_boards
from .ranking import opposite, starts_of
from .runtime import arange, fetch, indices_of, send
from .search import DeviceSearch


class Rows(NamedTuple):
    """The rows of some games, game after game."""

    games: torch.Tensor  # int64 [N]
    boards: torch.Tensor  # [N, G]
    targets: torch.Tensor  # float32 [N, G, 7]

    def fetch(self, game_count: int) -> list[Columns]:
        """Each game's rows, on the host."""
        ends = fetch(starts_of(self.games, game_count))[1:-1]
        boards = np.split(fetch_boards(self.boards), ends)
        targets = np.split(fetch(self.targets), ends)
        return [{"boards": b, "targets": t} for b, t in zip(boards, targets, strict=True)]


def td_rows(seeds: Sequence[int], search: DeviceSearch, decay: float) -> Rows:
    """Each game's boards in groups of one, with their λ-returns."""
    dice = send(training_dice([np.random.default_rng(seed) for seed in seeds]))
    playing, boards = arange(len(seeds)), starting_boards(len(seeds))
    lengths = torch.zeros_like(playing)
    boards_by_turn, values_by_turn = [], []  # the values are for the side that began
    for turn in range(MAX_TURNS):
        moves = search.moves(boards[playing], dice[playing, turn])
        values = moves.values.new_zeros(len(seeds), VALUE_WIDTH)
        values[playing] = opposite(moves.values) if turn % 2 else moves.values
        boards_by_turn.append(boards.clone())
        values_by_turn.append(values)
        boards[playing] = moves.boards
        lengths.index_fill_(0, playing, turn + 1)
        playing = playing[indices_of(~needs_no_net(moves.boards))]
        if not len(playing):
            break

    turns = arange(len(values_by_turn))
    decays = decay * (turns[:, None, None] + 1 < lengths[:, None])  # [T, games, 1]
    targets = torch.stack(lambda_returns(values_by_turn, decays, end=0)[:-1])
    targets[1::2] = opposite(targets[1::2])
    # The opening roll cannot be a double, so the first board's return is not its value.
    game, turn_of_row = ((turns > 0) & (turns < lengths[:, None])).nonzero().T.contiguous()
    rows = torch.stack(boards_by_turn)[turn_of_row, game], targets[turn_of_row, game, :NODES]
    return Rows(game, *(column[:, None] for column in rows))


def backup_rows(
    seeds: Sequence[int], search: DeviceSearch, ply: int, siblings: int, explore: float
) -> Rows:
    """Each game's groups of sibling moves, labelled by the search to `ply`."""
    games, groups, is_forced = _sibling_turns(seeds, search, siblings, explore)
    chosen, forced = indices_of(~is_forced), indices_of(is_forced)
    gathered_games, members = _groups_of_forced(games[forced], len(seeds), siblings)
    games, order = torch.cat([games[chosen], gathered_games]).sort(stable=True)
    groups = torch.cat([groups[chosen], groups[forced, 0][members]])[order]
    values = search.values(groups.flatten(0, 1), ply)
    return Rows(games, groups, values[:, :NODES].reshape(len(groups), siblings, NODES))


def _sibling_turns(
    seeds: Sequence[int], search: DeviceSearch, siblings: int, explore: float
) -> tuple[torch.Tensor, ...]:
    """For each turn, game after game: its game, its group, and whether it had only one move."""
    rngs = [np.random.default_rng(seed) for seed in seeds]
    dice = send(training_dice(rngs))
    fractions = send(np.array([rng.random((3, MAX_TURNS)) for rng in rngs]))
    playing, boards = arange(len(seeds)), starting_boards(len(seeds))
    wanted, turns = Filter(always=siblings - 1 + SPARE_MOVES), []
    for turn in range(MAX_TURNS):
        moves = search.moves(boards, dice[playing, turn], within=wanted)
        starts = starts_of(moves.jobs, len(playing))
        counts = starts.diff()
        spare, follow, wander = fractions[playing, :, turn].T
        ranks = arange(siblings) % counts[:, None]
        ranks[:, -1] += (spare**2 * (counts - siblings + 1).clamp(min=0)).long()
        groups = moves.boards[starts[:-1, None] + ranks]
        played = torch.where(wander < explore, (follow * siblings).long(), 0)
        boards = groups[arange(len(playing)), played]
        going = indices_of(~needs_no_net(boards))
        playing, boards = playing[going], boards[going]
        turns.append((playing, groups[going], counts[going] == 1))
        if not len(playing):
            break
    games, groups, is_forced = map(torch.cat, zip(*turns, strict=True))
    order = games.argsort(stable=True)
    return games[order], groups[order], is_forced[order]


def _groups_of_forced(
    games: torch.Tensor, game_count: int, size: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Gather each game's forced moves into groups, and fill its last group from its first moves.

    From the moves' sorted `games`: the game of each group, and its members' indices [N, size].
    """
    starts = starts_of(games, game_count)
    leaders = indices_of((arange(len(games)) - starts[games]) % size == 0)
    first, count = starts[games[leaders], None], starts.diff()[games[leaders], None]
    return games[leaders], first + (leaders[:, None] - first + arange(size)) % count
