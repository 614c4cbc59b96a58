import pytest

from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.backgammon.rules.moves import legal_results


@pytest.fixture(scope="session")
def positions():
    """The positions, with dice, of twelve games of arbitrary moves."""
    found = []
    for seed in range(12):
        position, turn = BACKGAMMON.initial(), 0
        while not position.is_over:
            position = BACKGAMMON.chance(position, seed, turn)
            found.append(position)
            results = legal_results(position.board, position.dice).boards
            position, turn = position.after(results[(turn * 7919 + seed) % len(results)]), turn + 1
    return found


@pytest.fixture(scope="session")
def boards(positions):
    return stacked(positions)[0]


@pytest.fixture(scope="session")
def small_net(random_network):
    return random_network(HANDMADE, (32, 16), head="outcomes")
