import functools

import numpy as np
import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import Position, Stakes
from plyground.engines.backgammon.rules.board import (
    ROLL_CHANCES,
    ROLLS,
    SHAPE,
    make_board,
    points_won,
)
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.search.exact_bearoffs import is_exact
from plyground.engines.backgammon.search.values import bearoff_table
from plyground.engines.interface import Budget


@pytest.fixture(scope="module")
def value(small_net):
    search = BgNet(net=small_net, backend="cpu").start().search
    return lambda mover, other: search.values(make_board(mover, other)[None])[0]


@functools.cache
def solved(checkers):
    board = np.ndarray(SHAPE, np.uint8, bytearray(checkers))
    return points_won(board) or ROLL_CHANCES @ [
        max(-solved(result.tobytes()) for result in legal_results(board, roll).boards)
        for roll in ROLLS
    ]


def test_every_row_is_a_distribution():
    for chances in bearoff_table()[:2]:
        assert np.allclose(chances.sum(axis=1), 1, atol=1e-5)


def test_one_checker_on_the_six_point_comes_off_with_27_rolls(value):
    assert value({6: 1}, {1: 1})[:7] == pytest.approx([0.5, 0.75, 0, 0, 0.25, 0, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("mover", "other"),
    [
        ({6: 1, 4: 1}, {5: 1, 2: 1}),
        ({1: 6}, {1: 5}),
        ({5: 1, 3: 1, 1: 1}, {2: 2, 3: 1}),
        ({6: 1, 5: 1, 2: 1, 1: 1}, {6: 1, 3: 1, 2: 1}),
    ],
)
def test_small_bearoffs_agree_with_both_sides_solved(value, mover, other):
    assert value(mover, other)[0] == pytest.approx(
        solved(make_board(mover, other).tobytes()), abs=1e-6
    )


@pytest.mark.parametrize(
    ("rolls", "no_redouble", "taken"),
    [(4, 0.7930, 0.9168), (5, 0.7534, 0.7269), (6, 0.6519, 0.5887)],
)
def test_n_roll_positions_have_their_published_equities(small_net, rolls, no_redouble, taken):
    board = make_board({1: 2 * rolls}, {1: 2 * rolls})
    position = Position(board.tobytes(), stakes=Stakes(cube=2, owner=0))
    cube = BgNet(net=small_net).start().analyze(position, Budget()).details["cube"]
    assert (cube["no_double"], cube["double_take"]) == pytest.approx((no_redouble, taken), abs=6e-5)
    assert cube["action"] == ("double, take" if rolls == 4 else "no double")


def test_the_exact_table_leaves_out_gammons_and_large_boards():
    pairs = {
        True: [({6: 6}, {6: 6}), ({1: 15}, {1: 15}), ({2: 14}, {5: 1}), ({1: 5}, {1: 15})],
        False: [({6: 7}, {1: 1}), ({7: 1}, {1: 1}), ({1: 4}, {1: 15}), ({1: 1}, {})],
    }
    for expected, sides in pairs.items():
        assert (is_exact(np.array([make_board(*pair) for pair in sides])) == expected).all()


def test_a_gammon_is_saved_by_the_rolls_that_bear_one_off(value):
    assert value({6: 15}, {1: 1})[:7] == pytest.approx(
        [-55 / 36, 0, 0, 0, 17 / 36, 19 / 36, 0], abs=1e-5
    )
    assert value({1: 3}, {1: 15})[:7] == pytest.approx([7 / 6, 5 / 6, 1 / 6, 0, 0, 0, 0], abs=1e-5)


def test_large_bearoffs_agree_with_gnubgs_database(value):
    library, rng = pytest.importorskip("gnubg_nn"), np.random.default_rng(0)
    for _ in range(200):
        sides = [
            dict(enumerate(rng.multinomial(rng.integers(9, 16), [1 / 6] * 6), 1)) for _ in "ab"
        ]
        theirs = library.probabilities(make_board(*sides)[::-1, 1:26].tolist(), 0)
        assert value(*sides)[1:4].sum() == pytest.approx(theirs[0], abs=1e-3)
