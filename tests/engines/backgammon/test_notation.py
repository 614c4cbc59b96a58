import pytest

from plyground.engines.backgammon.game import BACKGAMMON, Position
from plyground.engines.backgammon.rules.board import make_board
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.errors import UserError


def position(mover, other, dice):
    return Position(make_board(mover, other).tobytes(), dice)


def test_every_move_reads_back_as_its_own_result(positions):
    for one in positions[::6]:
        results = [board.tobytes() for board in legal_results(one.board, one.dice).boards]
        assert [BACKGAMMON.play(one, move).checkers for move in BACKGAMMON.moves(one)] == results


@pytest.mark.parametrize(
    ("mover", "other", "dice", "moves"),
    [
        ({24: 1}, {7: 1, 2: 2}, (6, 5), {"24/18*/13", "24/13"}),
        ({25: 1}, {3: 1, 6: 2, 9: 2}, (6, 3), {"bar/22*"}),
        ({25: 1}, {3: 2, 6: 2}, (6, 3), {"pass"}),
        ({13: 2}, {18: 1, 21: 2}, (3, 3), {"13/7*(2)"}),
        ({6: 1, 5: 1}, {2: 2}, (6, 5), {"6/off 5/off", "6/1 5/off"}),
    ],
)
def test_moves_are_written_as_players_write_them(mover, other, dice, moves):
    assert set(BACKGAMMON.moves(position(mover, other, dice))) == moves


@pytest.mark.parametrize("text", ["13/7*(2)", "13/10(2) 10/7(2)", "13/10/7, 13/7", " 13/7*  13/7 "])
def test_spellings_of_one_move(text):
    start = position({13: 2, 24: 1}, {18: 1}, (3, 3))
    assert BACKGAMMON.play(start, text).checkers == make_board({25: 1}, {7: 2, 24: 1}).tobytes()


@pytest.mark.parametrize(
    ("start", "move", "spellings"),
    [
        ("sAH/BwDg/wMAYA 61", "bar/24", ["Bar/24 Pass", "b/24", "25-24"]),
        ("4HPwATDgc/ABMA 31", "8/5 6/5", ["8-5 6-5", "8/5,6/5", "3-1: 6/5; 8/5", "8 / 5 6 - 5"]),
        ("4HPwATDgc/ABMA 66", "24/18(2) 13/7(2)", ["24/18 (2) 13/7x2", "24-18(2)* 13/7 x2"]),
        ("4P8PAAAHAAAAAA 11", "1/off(3)", ["1/Off(3)", "1/o 1-0 1-off"]),
    ],
)
def test_other_programs_spellings_are_read(start, move, spellings):
    start = BACKGAMMON.parse(start)
    assert {BACKGAMMON.play(start, text) for text in spellings} == {BACKGAMMON.play(start, move)}


def test_the_bar_and_off_may_be_numbers_or_capitals():
    start = position({25: 1}, {9: 2}, (2, 1))
    assert BACKGAMMON.play(start, "25/22") == BACKGAMMON.play(start, "Bar/22")


def test_a_hit_on_the_way_may_be_left_out_only_if_it_is_forced():
    forced = position({24: 1}, {7: 1, 6: 2}, (6, 5))
    assert BACKGAMMON.play(forced, "24/13") == BACKGAMMON.play(forced, "24/18*/13")
    with pytest.raises(UserError, match="must say where it hits"):
        BACKGAMMON.play(position({24: 1}, {7: 1, 6: 1}, (6, 5)), "24/13")


@pytest.mark.parametrize(
    "text", ["8/5", "pass", "8/4 6/5", "5/8 6/5", "26/22", "", "42: 8/5 6/5", None]
)
def test_other_moves_are_refused(text):
    with pytest.raises(UserError, match="not a"):
        BACKGAMMON.play(BACKGAMMON.parse("4HPwATDgc/ABMA 31"), text)
