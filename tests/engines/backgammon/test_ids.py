import numpy as np
import pytest

from plyground.engines.backgammon.formats.ids import board_from_id, parse_position, position_id
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.rules.board import START, make_board
from plyground.errors import UserError


def test_the_start_has_its_well_known_id():
    assert position_id(START) == "4HPwATDgc/ABMA"


def test_ids_round_trip_with_checkers_on_both_bars(boards):
    assert boards[:, :, 25].all(axis=1).any()
    assert all(np.array_equal(board_from_id(position_id(board)), board) for board in boards)


def test_ids_are_gnubgs(boards):
    library = pytest.importorskip("gnubg_nn")
    for board in boards[::5]:
        assert library.board_from_position_id(position_id(board)) == board[::-1, 1:26].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "4HPwATDgc/ABMA 31",
        " 4HPwATDgc/ABMA\t1-3\r\n",
        "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10",
        "-b----E-C---eE---c-e----B-:1:-1:-1:13:2:4:0:7:10",
    ],
)
def test_spellings_of_one_position(text):
    assert BACKGAMMON.dump(BACKGAMMON.parse(text)) == "4HPwATDgc/ABMA 31"


def test_an_xgid_is_seen_from_the_side_on_turn():
    bottom, top = {25: 1, 6: 3, 1: 2}, {25: 2, 2: 1, 13: 4}
    for turn, board in ((1, make_board(bottom, top)), (-1, make_board(top, bottom))):
        parsed, dice = parse_position(f"XGID=bB----C-----d----------a-A:0:0:{turn}:00:0:0:0:0:10")
        assert np.array_equal(parsed, board) and dice is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4HPwATDgc/ABMA 71", "two dice from 1 to 6"),
        ("4HPwATDgc/ABMA 30", "two dice from 1 to 6"),
        ("4HPwATDgc/ABM 31", "neither a position ID"),
        ("//8AAAAAAAAAAA 31", "16 checkers"),
        ("////////////// 31", "more checkers"),
        ("AAAAAAAAAAAAAA 31", "neither side"),
        ("4P8HACABAAAAAA 31", "both sides have checkers on the mover's 1"),
        ("XGID=aBBBBBB------------bbbbbbA:0:0:1:31:0:0:0:0:10", "closed board"),
        ("XGID=Ab----E-C---eE---c-e----A-:0:0:1:31:0:0:0:0:10", "opponent's bar"),
        ("XGID=-b----E-C---eE---c-e----B-:0:0:1:D:0:0:0:0:10", "not the XGID of a checker play"),
        ({"board": 1}, "is text"),
    ],
)
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(UserError, match=reason):
        BACKGAMMON.parse(text)
