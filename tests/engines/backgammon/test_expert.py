import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.expert import BgExpert
from plyground.engines.backgammon.game import BACKGAMMON, Position, Stakes
from plyground.engines.backgammon.rules.board import START, make_board
from plyground.engines.interface import Budget

CLEAR, CLOSE = (BACKGAMMON.parse(f"4HPwATDgc/ABMA {dice}") for dice in (31, 21))


@pytest.fixture(scope="module")
def expert():
    return BgExpert(games=36, truncate=2).start()


@pytest.fixture(scope="module")
def searcher():
    return BgNet(ply=2).start()


def test_a_clear_decision_is_only_searched(expert, searcher):
    assert expert.analyze(CLEAR, Budget()).choices == searcher.analyze(CLEAR, Budget()).choices
    opening = Position(START.tobytes(), stakes=Stakes())
    assert expert.analyze(opening, Budget()) == searcher.analyze(opening, Budget())


def test_close_moves_are_rolled_out_and_the_others_keep_their_distance(expert, searcher):
    answer, searched = (one.analyze(CLOSE, Budget(), top=0) for one in (expert, searcher))
    found, first, last = (
        {c.move: c for c in answer.choices},
        *searched.choices[:: len(searched.choices) - 1],
    )
    assert answer.details["games"] == 36 and found[first.move].ci95 and not found[last.move].ci95
    assert found[first.move].value - found[last.move].value == pytest.approx(
        first.value - last.value
    )
    assert [c.value for c in answer.choices] == sorted(
        (c.value for c in found.values()), reverse=True
    )


def test_a_move_to_compare_is_listed_however_it_is_written(expert):
    best, poor = expert.compare(CLOSE, "6/5 6/4", Budget()).choices
    assert poor.move == "6/5 6/4" and best.value - poor.value > 0.03


def test_a_close_cube_is_rolled_out(expert):
    five_rolls = Position(make_board({1: 10}, {1: 10}).tobytes(), stakes=Stakes(cube=2, owner=0))
    details = expert.analyze(five_rolls, Budget()).details
    low, high = details["cube_ci95"]["no_double"]
    assert details["cube"]["action"] == "no double" and low < 0.7534 < high
