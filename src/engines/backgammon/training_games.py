"""Many games played side by side, and the training rows that come from them.

A row is a group of boards before the roll: `boards`, uint8 [N, G, 2, 32], and `targets`, float32
[N, G, 7], each one's equity and six chances for the side on roll. Shapes: N rows, G boards in a
group, M moves, T turns.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from ..interface import Columns
from .rules.board import HOME, ROLLS, SHAPE, START, finished
from .search.expectimax import Search
from .search.values import NODES, VALUE_WIDTH, opposite

MAX_TURNS = 400
"""Only a net that has learnt nothing yet plays this long."""
SPARE_MOVES = 12
"""A group's last move is drawn from this many after the others."""
Ranker: TypeAlias = Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]]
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


def sibling_groups(
    seeds: Sequence[int], rank: Ranker, siblings: int, explore: float
) -> list[np.ndarray]:
    """For each game, uint8 [N, `siblings`, 2, 32]: a group of results for each turn with a choice.

    A group is the best moves and one drawn from those behind them; a turn with fewer repeats them.
    Forced moves are gathered into groups of their own. With chance `explore` the game follows any
    move of the group, and otherwise the best.
    """
    generators = [np.random.default_rng(seed) for seed in seeds]
    dice = _dice(generators)
    draws = np.array([rng.random((MAX_TURNS, 3)) for rng in generators])
    games, boards = np.arange(len(seeds)), np.repeat(START[None], len(seeds), axis=0)
    turns = []
    for turn in range(MAX_TURNS):
        jobs, results = rank(boards, dice[games, turn], siblings - 1 + SPARE_MOVES)
        counts = np.bincount(jobs)
        spare, wander, follow = draws[games, turn].T
        ranks = np.arange(siblings) % counts[:, None]
        # Squared, since the nearer moves are the likelier mistakes.
        ranks[:, -1] += (spare**2 * np.maximum(counts - siblings + 1, 0)).astype(int)
        groups = results[(np.cumsum(counts) - counts)[:, None] + ranks]
        played = np.where(wander < explore, (follow * siblings).astype(int), 0)
        boards = groups[np.arange(len(games)), played]
        going = ~_needs_no_net(boards)
        turns.append((games[going], groups[going], counts[going] == 1))
        games, boards = games[going], boards[going]
        if not len(games):
            break
    owners, groups, forced = map(np.concatenate, zip(*turns, strict=True))
    return [_packed(groups[owners == game], forced[owners == game]) for game in range(len(seeds))]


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
    dice = _dice([np.random.default_rng(seed) for seed in seeds])
    games, boards = np.arange(len(seeds)), np.repeat(START[None], len(seeds), axis=0)
    turns: list[tuple[np.ndarray, ...]] = []
    while len(games) and len(turns) < MAX_TURNS:
        moves = search.moves(boards, dice[games, len(turns)])
        going = ~_needs_no_net(moves.boards)
        turns.append((games, boards, moves.values, going & (len(turns) + 1 < MAX_TURNS)))
        games, boards = games[going], moves.boards[going]

    returns = np.zeros((len(seeds), VALUE_WIDTH), np.float32)
    for playing, _, values, going in reversed(turns):
        values[going] += decay * (opposite(returns[playing[going]]) - values[going])
        returns[playing] = values
    owners, boards, targets, _ = map(np.concatenate, zip(*turns, strict=True))
    order = np.argsort(owners, kind="stable")
    # The opening roll cannot be a double, so the first board's return is not its value.
    by_game = [rows[1:] for rows in np.split(order, np.cumsum(np.bincount(owners))[:-1])]
    return [{"boards": boards[i, None], "targets": targets[i, None, :NODES]} for i in by_game]
