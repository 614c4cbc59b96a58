import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet, AzulRandom
from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.gnubg import Gnubg
from plyground.engines.conformance import check_engine, check_game
from plyground.engines.games import game_named


@pytest.mark.parametrize("name", ["azul", "backgammon"])
def test_games(name):
    assert game_named(name).name == name
    check_game(game_named(name))


@pytest.mark.parametrize("engine", [AzulClassic, AzulNet, AzulRandom, BgNet, Gnubg])
def test_engines(engine):
    check_engine(engine())


def test_a_game_that_changes_its_argument_is_caught():
    class Careless(Azul):
        def play(self, position, move):
            position[:] = super().play(position, move)
            return position.copy()

        def __reduce__(self):
            return Azul, ()

    with pytest.raises(AssertionError):
        check_game(Careless())
