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
from ..selfplay import Labeller, lambda_returns, record_games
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


def training_dice(generators: Sequence[np.random.Generator]) -> np.ndarray:
    """uint8 [games, T, 2]."""
    dice = np.array([rng.integers(1, 7, (MAX_TURNS, 2), np.uint8) for rng in generators])
    dice[:, 0] = [_OPENINGS[rng.integers(len(_OPENINGS))] for rng in generators]
    return dice


def _needs_no_net(boards: np.ndarray) -> np.ndarray:
    """Finished, or in the bear-off table."""
    return finished(boards) | ~boards[:, :, HOME + 1 :].any(axis=(1, 2))


class _Games(Labeller):
    max_turns = MAX_TURNS

    def __init__(self, seeds: Sequence[int]) -> None:
        self.rngs = [np.random.default_rng(seed) for seed in seeds]
        self.dice = training_dice(self.rngs)
        self.boards = np.repeat(START[None], len(seeds), axis=0)


def sibling_groups(
    seeds: Sequence[int], rank: BestResults, siblings: int, explore: float
) -> list[np.ndarray]:
    """For each game, uint8 [N, `siblings`, 2, 32]: a group of results for each turn with a choice.

    Forced moves are gathered into groups of their own. With chance `explore` the game follows any
    move of the group, and otherwise the best.
    """
    games = record_games(partial(SiblingGames, rank, siblings), seeds, random_moves=explore)
    return [_packed(turns["boards"], turns["is_forced"]) for turns in games]


class SiblingGames(_Games):
    """Gives each turn's group of results as `boards`, which was `played`, and if it `is_forced`.

    A group is the best moves and one drawn from those behind them; a turn with fewer repeats them.
    """

    def __init__(self, rank: BestResults, siblings: int, seeds: Sequence[int]) -> None:
        super().__init__(seeds)
        self._rank, self._siblings = rank, siblings
        draws = np.array([rng.random((2, MAX_TURNS)) for rng in self.rngs])
        self._spare, self._follow = draws.swapaxes(0, 1)
        self._turns: list[tuple[np.ndarray, ...]] = []

    def begin_at(self, boards: np.ndarray, turns: int) -> None:
        """Play up to so many turns from these boards, whose first roll may be a double."""
        self.boards, self.max_turns = boards, turns
        self.dice[:, 0] = self.dice[:, -1]

    def search(self, games: list[int], turn: int) -> None:
        siblings, wanted = self._siblings, self._siblings - 1 + SPARE_MOVES
        jobs, results = self._rank(self.boards[games], self.dice[games, turn], wanted)
        counts = np.bincount(jobs)
        ranks = np.arange(siblings) % counts[:, None]
        behind = np.maximum(counts - siblings + 1, 0)
        # Squared, since the nearer moves are the likelier mistakes.
        ranks[:, -1] += (self._spare[games, turn] ** 2 * behind).astype(int)
        self._groups = results[(np.cumsum(counts) - counts)[:, None] + ranks]
        self._is_forced = counts == 1

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        played = np.where(at_random, (self._follow[games, turn] * self._siblings).astype(int), 0)
        self.boards[games] = after = self._groups[np.arange(len(games)), played]
        going = ~_needs_no_net(after)
        columns = np.array(games), self._groups, played, self._is_forced
        self._turns.append(tuple(column[going] for column in columns))
        return going.tolist()

    def rows(self) -> list[Columns]:
        owners, groups, played, is_forced = map(np.concatenate, zip(*self._turns, strict=True))
        return [
            {"boards": groups[own], "played": played[own], "is_forced": is_forced[own]}
            for own in (owners == game for game in range(len(self.boards)))
        ]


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
    return record_games(partial(_TdGames, search, decay), seeds)


class _TdGames(_Games):
    def __init__(self, search: Search, decay: float, seeds: Sequence[int]) -> None:
        super().__init__(seeds)
        self._search, self._decay = search, decay
        self._lengths = np.zeros(len(seeds), int)
        self._boards: list[np.ndarray] = []  # a turn each: [games, 2, 32], before the roll
        self._values: list[np.ndarray] = []  # a turn each: [games, 8], for the side that began

    def search(self, games: list[int], turn: int) -> None:
        moves = self._search.moves(self.boards[games], self.dice[games, turn])
        values = np.zeros((len(self.boards), VALUE_WIDTH), np.float32)
        values[games] = opposite(moves.values) if turn % 2 else moves.values
        self._boards.append(self.boards.copy())
        self._values.append(values)
        self._results = moves.boards

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        self.boards[games], self._lengths[games] = self._results, turn + 1
        return (~_needs_no_net(self._results)).tolist()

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
