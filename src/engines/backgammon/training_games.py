"""Many games played side by side, and the training rows that come from them.

A row is a group of boards before the roll: `boards`, uint8 [N, G, 2, 32], and `targets`, float32
[N, G, 7], each one's equity and six chances for the side on roll. Shapes: N rows, G boards in a
group, M moves, T turns.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..interface import Columns
from ..selfplay import GameBatch, lambda_returns, play_games
from .rules.board import HOME, ROLLS, SHAPE, START, finished
from .search.expectimax import Search
from .search.values import NODES, VALUE_WIDTH, opposite

MAX_TURNS = 400
"""Only a net that has learnt nothing yet plays this long."""
SPARE_MOVES = 12
"""A group's last move is drawn from this many after the others."""
BestResults: TypeAlias = Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]]
"""From boards, dice and a number: the jobs [M] and results [M, 2, 32] of that many best moves."""

_OPENINGS = ROLLS[ROLLS[:, 0] != ROLLS[:, 1]]


def _dice(generators: Sequence[np.random.Generator]) -> np.ndarray:
    """uint8 [games, T, 2]."""
    dice = np.array([rng.integers(1, 7, (MAX_TURNS, 2), np.uint8) for rng in generators])
    dice[:, 0] = [_OPENINGS[rng.integers(len(_OPENINGS))] for rng in generators]
    return dice


def _needs_no_net(boards: np.ndarray) -> np.ndarray:
    """Finished, or in the bear-off table."""
    return finished(boards) | ~boards[:, :, HOME + 1 :].any(axis=(1, 2))


class _Games(GameBatch):
    max_turns = MAX_TURNS

    def __init__(self, seeds: Sequence[int]) -> None:
        self.generators = [np.random.default_rng(seed) for seed in seeds]
        self.dice = _dice(self.generators)
        self.boards = np.repeat(START[None], len(seeds), axis=0)


def sibling_groups(
    seeds: Sequence[int], rank: BestResults, siblings: int, explore: float
) -> list[np.ndarray]:
    """For each game, uint8 [N, `siblings`, 2, 32]: a group of results for each turn with a choice.

    A group is the best moves and one drawn from those behind them; a turn with fewer repeats them.
    Forced moves are gathered into groups of their own. With chance `explore` the game follows any
    move of the group, and otherwise the best.
    """
    games = play_games(partial(_SiblingGames, rank, siblings, explore), seeds)
    return [rows["boards"] for rows in games]


class _SiblingGames(_Games):
    def __init__(
        self, rank: BestResults, siblings: int, explore: float, seeds: Sequence[int]
    ) -> None:
        super().__init__(seeds)
        self._rank, self._siblings, self._explore = rank, siblings, explore
        self._draws = np.array([rng.random((MAX_TURNS, 3)) for rng in self.generators])
        self._turns: list[tuple[np.ndarray, ...]] = []

    def move(self, games: list[int], turn: int) -> list[bool]:
        playing, siblings = np.array(games), self._siblings
        wanted = siblings - 1 + SPARE_MOVES
        jobs, results = self._rank(self.boards[playing], self.dice[playing, turn], wanted)
        counts = np.bincount(jobs)
        spare, wander, follow = self._draws[playing, turn].T
        ranks = np.arange(siblings) % counts[:, None]
        # Squared, since the nearer moves are the likelier mistakes.
        ranks[:, -1] += (spare**2 * np.maximum(counts - siblings + 1, 0)).astype(int)
        groups = results[(np.cumsum(counts) - counts)[:, None] + ranks]
        played = np.where(wander < self._explore, (follow * siblings).astype(int), 0)
        self.boards[playing] = after = groups[np.arange(len(playing)), played]
        going = ~_needs_no_net(after)
        self._turns.append((playing[going], groups[going], counts[going] == 1))
        return going.tolist()

    def rows(self) -> list[Columns]:
        owners, groups, forced = map(np.concatenate, zip(*self._turns, strict=True))
        masks = (owners == game for game in range(len(self.boards)))
        return [{"boards": _packed(groups[own], forced[own])} for own in masks]


def _packed(groups: np.ndarray, forced: np.ndarray) -> np.ndarray:
    lone, size = groups[forced, 0], groups.shape[1]
    return np.concatenate([groups[~forced], np.resize(lone, (-(-len(lone) // size), size, *SHAPE))])


def labelled(groups: list[np.ndarray], values: Callable[[np.ndarray], np.ndarray]) -> list[Columns]:
    """Each game's rows, with `values` asked once for all their boards."""
    boards = np.concatenate(groups)
    targets = values(boards.reshape(-1, *SHAPE))[:, :NODES].reshape(*boards.shape[:2], NODES)
    by_game = np.split(targets, np.cumsum([len(game) for game in groups])[:-1])
    return [{"boards": b, "targets": t} for b, t in zip(groups, by_game, strict=True)]


def td_rows(seeds: Sequence[int], search: Search, decay: float) -> list[Columns]:
    """For each game of self-play, its boards in groups of one, with their λ-returns.

    With `decay` (λ) 0 a target is the value of the move that was played next; with 1, the game's
    end, or the bear-off table's value once the game reaches that.
    """
    return play_games(partial(_TdGames, search, decay), seeds)


class _TdGames(_Games):
    def __init__(self, search: Search, decay: float, seeds: Sequence[int]) -> None:
        super().__init__(seeds)
        self._search, self._decay = search, decay
        self._lengths = np.zeros(len(seeds), int)
        self._boards: list[np.ndarray] = []  # a turn each: [games, 2, 32], before the roll
        self._values: list[np.ndarray] = []  # a turn each: [games, 8], for the side that began

    def move(self, games: list[int], turn: int) -> list[bool]:
        playing = np.array(games)
        moves = self._search.moves(self.boards[playing], self.dice[playing, turn])
        values = np.zeros((len(self.boards), VALUE_WIDTH), np.float32)
        values[playing] = opposite(moves.values) if turn % 2 else moves.values
        self._boards.append(self.boards.copy())
        self._values.append(values)
        self.boards[playing], self._lengths[playing] = moves.boards, turn + 1
        return (~_needs_no_net(moves.boards)).tolist()

    def rows(self) -> list[Columns]:
        has_next = np.arange(len(self._values))[:, None] + 1 < self._lengths  # [T, games]
        decays = np.where(has_next, np.float32(self._decay), np.float32(0))[..., None]
        targets = np.array(lambda_returns(self._values, decays, end=0)[:-1])
        targets[1::2] = opposite(targets[1::2])
        boards = np.array(self._boards)
        # The opening roll cannot be a double, so the first board's return is not its value.
        return [
            {"boards": boards[1:end, game, None], "targets": targets[1:end, game, None, :NODES]}
            for game, end in enumerate(self._lengths)
        ]
