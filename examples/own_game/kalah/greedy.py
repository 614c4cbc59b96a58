"""A baseline, and the least that an engine of your own needs."""

from dataclasses import dataclass

import numpy as np

from plyground.engines.interface import Analysis, Budget, Choice, Engine, Player

from .game import Kalah
from .rules import PITS, SIDE, TURN


class GreedyPlayer(Player[np.ndarray]):
    """Puts the most seeds in its store, and counts another move as two."""

    def analyze(self, position: np.ndarray, budget: Budget, top: int = 1) -> Analysis:
        game, seat, choices = Kalah(), int(position[TURN]), []
        for move in reversed(game.moves(position)):
            after = game.play(position, move).tolist()
            lead = after[SIDE * seat + PITS] - after[SIDE * (1 - seat) + PITS]
            choices.append(Choice(move, lead + 2.0 * (after[TURN] == seat)))
        choices.sort(key=lambda choice: -choice.value)
        return Analysis(choices[: top or None], nodes=len(choices))


@dataclass(frozen=True)
class Greedy(Engine[np.ndarray]):
    name = "kalah_greedy"
    game = Kalah()

    def start(self) -> GreedyPlayer:
        player = GreedyPlayer()
        player.analyze(self.game.initial(), Budget())  # compiles the rules, off the clock
        return player
