"""A baseline, and the least that an engine of your own needs."""

from dataclasses import dataclass

from plyground.engines.interface import Analysis, Budget, Choice, Engine, Player
from plyground.engines.search.compiled import Position

from .game import Kalah
from .rules import PITS, SIDE


class GreedyPlayer(Player[Position]):
    """Puts the most seeds in its store, and counts another move as two."""

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        game, choices = Kalah(), []
        seat = game.to_move(position)
        for move in game.moves(position):
            after = game.play(position, move)
            seeds = game.state(after)["seeds"].tolist()
            lead = seeds[SIDE * seat + PITS] - seeds[SIDE * (1 - seat) + PITS]
            choices.append(Choice(move, lead + (2.0 if game.to_move(after) == seat else 0.0)))
        choices.sort(key=lambda choice: -choice.value)
        return Analysis(choices[: top or None], nodes=len(choices))


@dataclass(frozen=True)
class Greedy(Engine[Position]):
    name = "kalah_greedy"
    game = Kalah()

    def start(self) -> GreedyPlayer:
        player = GreedyPlayer()
        player.analyze(self.game.initial(), Budget())  # compiles the rules, off the clock
        return player
