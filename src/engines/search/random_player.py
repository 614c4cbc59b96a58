"""A player for any game that moves at random."""

import random
from typing import Any

from ...settings import checked
from ..interface import Analysis, Budget, Choice, Engine, Game, P, Player


class RandomPlayer(Player[P]):
    """Puts the legal moves in a random order, and values each at 0."""

    def __init__(self, game: Game[P]) -> None:
        self._game, self._rng = game, random.Random(0)
        game.moves(game.chance(game.initial(), seed=0, turn=0))  # compiles

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def analyze(self, position: P, budget: Budget, top: int = 1) -> Analysis:
        moves = self._game.moves(position)
        self._rng.shuffle(moves)
        return Analysis([Choice(move, 0.0, (move,)) for move in moves[: top or None]])


@checked
class RandomEngine(Engine[Any]):
    """The weakest baseline."""

    name = "random"

    plays: Game[Any]

    @property
    def game(self) -> Game[Any]:
        return self.plays

    def start(self) -> Player[Any]:
        return RandomPlayer(self.plays)
