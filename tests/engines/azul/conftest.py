import random

import pytest

from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.interface import Budget


@pytest.fixture(scope="session")
def played():
    """The positions of some games in which most moves are sensible, each with a move to make."""
    game, player, positions = Azul(), AzulClassic().start(), []
    for seed in range(12):
        rng, position = random.Random(seed), game.initial()
        while not game.outcome(position):
            position = game.chance(position, seed, 0)
            positions.append(position)
            best = player.analyze(position, Budget(nodes=300)).choices[0].move
            wild = rng.random() < seed / 20
            position = game.play(position, rng.choice(game.moves(position)) if wild else best)
    return positions
