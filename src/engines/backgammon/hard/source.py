"""`data=backgammon_hard`: a network teaches itself where it is weakest.

A board's *surprise* is its searched value less its static one. The surprises of a game's later
boards add up to what a rollout would correct, with the luck of the dice left out. So a label that
includes them sees the end of a long plan, such as rolling a prime home, with little noise.

`training_games` describes the rows. Shapes: T turns of a game, G boards in a group.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from ....settings import checked, loaded
from ...inference.network import Network
from ...interface import Columns
from ...selfplay import ReplaySource, Share, record_games
from ..engine import BgNet
from ..features import BOARDS
from ..rules.board import BAR, SHAPE, START, finished
from ..search.expectimax import MAX_PLY, Search
from ..search.values import CHANCES, EQUITY, NODES, opposite
from ..sources import best_results
from ..training_games import SiblingGames
from .starts import hard_start

_FIRST_TURNS, _SECOND_TURNS = 120, 16
_RACES_KEPT = 0.3
"""Races are easy, so most first games are cut where one begins."""


@checked
class HardPositions(ReplaySource):
    """Each seed gives a game from the opening or from a generated position, and then a short one
    from the board of that game with the greatest surprise."""

    tabular = False
    rows_a_game = 65
    features = BOARDS
    batch_size = 125

    net: Path | Network | None = None
    picker: Path | Network | None = None
    """Shortlists the moves of the labelling search, which makes that several times as fast."""
    opening_net: Path | Network | None = None
    """Takes the place of `net` in the games from the opening, so that one network can learn the
    hard positions from `net` and keep what this one knows of the ordinary ones."""
    generated: Share = 0.55
    """Of the first games, those that begin from a generated position."""
    ply: Annotated[int, Field(ge=0, le=MAX_PLY)] = 1
    """Of the labels. At 0 they are static values, for another network to learn, and no board
    surprises, so there is no second game."""
    td_lambda: Share = 0.8
    """What each turn keeps of the surprises after it."""
    siblings: Annotated[int, Field(ge=2, le=100)] = 2
    explore: Share = 0.1

    @loaded
    def engine(self) -> BgNet:
        # A short list misses more for the side with more choice, and a label adds up the misses.
        return BgNet(
            net=self.net, picker=self.picker, picker_keep=8, picker_margin=0.12, backend="cpu"
        )

    @loaded
    def opening_engine(self) -> BgNet:
        return replace(self.engine, net=self.opening_net or self.net)

    @property
    def network(self) -> Network:
        return self.engine.network

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        search = self.engine.start().search
        opening_search = self.opening_engine.start().search if self.opening_net else search
        return partial(self._rows, search, opening_search)

    def _rows(self, search: Search, opening_search: Search, seeds: Sequence[int]) -> list[Columns]:
        rngs = [np.random.default_rng(seed) for seed in seeds]
        generated = [rng for rng in rngs if rng.random() < self.generated]
        others = [rng for rng in rngs if rng not in generated]
        games = self._games(search, [hard_start(rng) for rng in generated], generated)
        games += self._games(opening_search, [START] * len(others), others)
        by_rng = dict(zip([*generated, *others], games, strict=True))
        return [{name: by_rng[rng][name] for name in ("boards", "targets")} for rng in rngs]

    def _games(
        self, search: Search, starts: list[np.ndarray], rngs: list[np.random.Generator]
    ) -> list[Columns]:
        games = self._play(search, starts, rngs, _FIRST_TURNS)
        firsts = [
            self._label(search, game if rng.random() < _RACES_KEPT else _until_race(game))
            for game, rng in zip(games, rngs, strict=True)
        ]
        if not self.ply:
            return firsts
        starts = [_most_surprising(*pair) for pair in zip(firsts, starts, strict=True)]
        games = self._play(search, starts, rngs, _SECOND_TURNS)
        seconds = [self._label(search, game) for game in games]
        return [
            {name: np.concatenate([first[name], second[name]]) for name in first}
            for first, second in zip(firsts, seconds, strict=True)
        ]

    def _play(
        self, search: Search, starts: list[np.ndarray], rngs: list[np.random.Generator], turns: int
    ) -> list[Columns]:
        def begin(seeds: Sequence[int]) -> SiblingGames:
            games = SiblingGames(partial(best_results, search), self.siblings, seeds)
            games.begin_at(np.array(starts), turns)
            return games

        seeds = [int(rng.integers(2**63)) for rng in rngs]
        return record_games(begin, seeds, random_moves=self.explore)

    def _label(self, search: Search, game: Columns) -> Columns:
        boards = game["boards"]
        static, searched = (
            search.values(boards.reshape(-1, *SHAPE), ply).reshape(*boards.shape[:2], NODES + 1)
            for ply in (0, self.ply)
        )
        surprises, later = searched - static, np.zeros(NODES + 1, np.float32)
        for turn in reversed(range(len(boards))):
            later = self.td_lambda * opposite(later)
            searched[turn] += later  # the same for all siblings, so their differences stay exact
            later = later + surprises[turn, game["played"][turn]]
        chances = searched[..., CHANCES].clip(0)
        searched[..., CHANCES] = chances / chances.sum(axis=-1, keepdims=True)
        is_going = ~finished(boards).any(axis=1)
        return {
            "boards": boards[is_going],
            "targets": searched[is_going, :, :NODES],
            "surprises": surprises[is_going, :, EQUITY],
        }


def _until_race(game: Columns) -> Columns:
    """The turns up to the first that leads to a race, with that one."""
    played = game["boards"][np.arange(len(game["played"])), game["played"]]
    rearmost = ((played > 0) * np.arange(SHAPE[1])).max(axis=2)
    in_contact = (rearmost.sum(axis=1) > BAR).sum()
    return {name: column[: in_contact + 1] for name, column in game.items()}


def _most_surprising(game: Columns, otherwise: np.ndarray) -> np.ndarray:
    if not len(game["boards"]):
        return otherwise
    return game["boards"].reshape(-1, *SHAPE)[np.abs(game["surprises"]).argmax()]
