import gzip
import json

import numpy as np
import pytest

from plyground.engines.backgammon.formats.ids import board_from_id, gnubg_id, position_id
from plyground.engines.backgammon.formats.xgid import xgid
from plyground.engines.backgammon.game import BACKGAMMON, Stakes
from plyground.engines.backgammon.rules.board import START, make_board
from plyground.errors import UserError

START_LETTERS = "-b----E-C---eE---c-e----B-"


def test_the_start_has_its_well_known_id():
    assert position_id(START) == "4HPwATDgc/ABMA"


def test_ids_round_trip_with_checkers_on_both_bars(boards):
    assert boards[:, :, 25].all(axis=1).any()
    assert all(np.array_equal(board_from_id(position_id(board)), board) for board in boards)


def test_ids_are_gnubgs(boards):
    library = pytest.importorskip("gnubg_nn")
    for board in boards[::5]:
        assert library.board_from_position_id(position_id(board)) == board[::-1, 1:26].tolist()


@pytest.mark.parametrize("text", ["4HPwATDgc/ABMA 31", " 4HPwATDgc/ABMA\t1-3\r\n"])
def test_a_bare_id_is_cubeless(text):
    position = BACKGAMMON.parse(text)
    assert position.stakes is None and BACKGAMMON.dump(position) == "4HPwATDgc/ABMA 31"


@pytest.mark.parametrize(
    "text",
    [
        "4HPwATDgc/ABMA:cAkFAAAAAAAA",
        "4HPwATDgc/ABMA cAkFAAAAAAAA",
        "4HPwATDgc/ABMA:cAkAAAAAAAAA 12",
        "GNUBGID 4HPwATDgc/ABMA:cAkFAAAAAAAA",
        " GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n      Match ID   : cAkFAAAAAAAA",
        f"XGID={START_LETTERS}:0:0:1:21:0:0:1:0:10",
        f"{START_LETTERS}:0:0:1:12:0:0:1:0",
        "Position-ID: 4HPwATDgc/ABMA    Match-ID: cAkFAAAAAAAA",
        f"XGID={START_LETTERS}:0:0:1:21:0:0:1:0:10\n\nX:Ann   O:Bob\n" + " | X   O |\n" * 99,
    ],
)
def test_spellings_of_one_position(text):
    assert BACKGAMMON.dump(BACKGAMMON.parse(text)) == "4HPwATDgc/ABMA:cAkFAAAAAAAA"


@pytest.mark.parametrize(
    ("fields", "cube", "limit", "warning"),
    [
        ("0:0:1:00:0:2:0:7:0", 1, 1024, "taken as no limit"),
        ("0:0:1:00:0:0:1:0:0", 1, 1024, "taken as no limit"),
        ("0:0:1:00:0:0:0:0:0", 1, 1, "without the cube; for play with"),
        ("2:1:1:00:1:1:0:5", 4, 1024, "for a 4-cube; if a 2-cube is meant, write 1"),
        ("1:0:1:00:1:1:0:5", 1, 1024, "taken as a 1-cube"),
        ("16:1:1:00:0:0:0:0", 16, 1024, "taken as a 16-cube"),
    ],
)
def test_an_ambiguous_xgid_says_how_it_was_taken(fields, cube, limit, warning):
    text = f"XGID={START_LETTERS}:{fields}"
    stakes, (said,) = BACKGAMMON.parse(text).stakes, BACKGAMMON.warnings(text)
    assert (stakes.cube, stakes.cube_limit) == (cube, limit) and warning in said


def test_a_match_without_the_cube_keeps_its_text():
    text = f"XGID={START_LETTERS}:0:0:1:00:0:2:0:7:0 no cube"
    position = BACKGAMMON.parse(text)
    assert position.stakes.cube_limit == 1 and BACKGAMMON.dump(position) == text
    assert not BACKGAMMON.warnings(text)


def test_an_xgid_keeps_its_cube_and_score():
    text = f"XGID={START_LETTERS}:1:-1:1:43:6:5:0:7:8"
    position = BACKGAMMON.parse(text)
    assert (position.seat, position.dice) == (1, (4, 3))
    assert position.stakes == Stakes(cube=2, owner=0, length=7, score=(5, 6), cube_limit=256)
    assert xgid(position) == BACKGAMMON.dump(position) == text


def test_real_match_ids_round_trip_through_xgids(reference_data):
    with gzip.open(reference_data / "backgammon/match_decisions.jsonl.gz") as lines:
        for text in (json.loads(line)["id"] for line in lines):
            position = BACKGAMMON.parse(text)
            assert BACKGAMMON.parse(xgid(position)) == position
            assert BACKGAMMON.parse(gnubg_id(position)) == position


def test_an_xgid_is_seen_from_the_side_on_turn():
    bottom, top = {25: 1, 6: 3, 1: 2}, {25: 2, 2: 1, 13: 4}
    for turn, board in ((1, make_board(bottom, top)), (-1, make_board(top, bottom))):
        parsed = BACKGAMMON.parse(f"XGID=bB----C-----d----------a-A:0:0:{turn}:00:0:0:0:0:10")
        assert np.array_equal(parsed.board, board) and parsed.dice is None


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
        (f"XGID={START_LETTERS}:0:0:1", "dice is missing"),
        (f"XGID={START_LETTERS}-:0:0:1:00", "board must be 26"),
        (f"XGID={START_LETTERS}:x:0:1:00", "cube field"),
        (f"XGID={START_LETTERS}:0:2:1:00", "cube owner field"),
        (f"XGID={START_LETTERS}:0:1:1:00", "no cube owner"),
        (f"XGID={START_LETTERS}:1:0:1:00:0:0:0:7:10", "needs a cube owner"),
        (f"XGID={START_LETTERS}:0:0:0:00", "turn"),
        (f"XGID={START_LETTERS}:0:0:1:B", "beaver is not a legal move"),
        (f"XGID={START_LETTERS}:1:-1:1:D", "opponent owns the cube"),
        (f"XGID={START_LETTERS}:0:0:1:00:7:0:0:7:10", "score"),
        (f"XGID={START_LETTERS}:0:0:1:00:5:0:1:7:10", "Crawford flag"),
        (f"XGID={START_LETTERS}:1:1:1:00:6:0:1:7:10", "cube is 2.*Crawford"),
        (f"XGID={START_LETTERS}:4:1:1:00:0:0:0:0:3", "cube limit"),
        (f"XGID={START_LETTERS}:0:0:1:00:0:0:0:65:10", "match length"),
        ("4HPwATDgc/ABMA:cAkFAAAAAAA", "Match ID is 12"),
        ("4HPwATDgc/ABMA:YAkFAAAAAAAA", "cube owner"),
        ("4HPwATDgc/ABMA:cIkHAAAAAAAA", "two dice"),
        ("4HPwATDgc/ABMA:cAkFAAAAAAAA 65", "dice 65"),
        ({"board": 1}, "is text"),
        (f"XGID={START_LETTERS}:0:0:1:00 X:A O:B " * 2, "fields"),
    ],
)
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(UserError, match=reason):
        BACKGAMMON.parse(text)
