import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg import Gnubg
from plyground.engines.conformance import check_engine, check_game
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.interface import Budget


def test_the_game_conforms():
    check_game(BACKGAMMON, games=2)


@pytest.mark.parametrize("settings", [{}, {"ply": 1}, {"doubles": "greedy"}])
def test_bg_net_conforms(settings):
    check_engine(BgNet(backend="cpu", **settings), budget=Budget(nodes=3000))


def test_gnubg_conforms():
    pytest.importorskip("gnubg_nn")
    check_engine(Gnubg())


@pytest.mark.parametrize(
    ("dice", "move"),
    [("31", "8/5 6/5"), ("42", "8/4 6/4"), ("61", "13/7 8/7"), ("65", "24/13"), ("53", "8/3 6/3")],
)
def test_the_shipped_net_knows_the_openings(dice, move):
    position = BACKGAMMON.parse(f"4HPwATDgc/ABMA {dice}")
    assert BgNet(backend="cpu").start().analyze(position, Budget()).choices[0].move == move


def test_the_shipped_net_is_under_2_mb():
    assert (SHIPPED / BgNet.shipped).stat().st_size < 2_000_000
