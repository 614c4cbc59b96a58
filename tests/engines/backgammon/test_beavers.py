from dataclasses import replace

import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON, Backgammon, Stakes
from plyground.engines.backgammon.gnubg_cli import GnubgCli, find_gnubg
from plyground.engines.backgammon.matches.files import read_match
from plyground.engines.backgammon.matches.mat_writer import mat_lines
from plyground.engines.backgammon.rollout import BgRollout
from plyground.engines.conformance import check_game
from plyground.engines.interface import Budget
from plyground.errors import UserError

LAST_ROLL = "XGID=-A----A-----------------a-:0:0:1:{}:0:0:2:0:10"
"""Checkers on the 6 and the ace come off with 15 rolls of 36, and otherwise lose."""
WORTH = 15 / 36 - 21 / 36


@pytest.mark.parametrize(
    ("moves", "winner", "points"),
    [("drop", 1, 1), ("beaver drop", 0, 2), ("beaver raccoon drop", 1, 4)],
)
def test_a_drop_loses_what_was_at_stake_before_the_offer(moves, winner, points):
    position = BACKGAMMON.parse(LAST_ROLL.format("D"))
    for move in moves.split():
        position = BACKGAMMON.play(BACKGAMMON.parse(BACKGAMMON.dump(position)), move)
    assert BACKGAMMON.outcomes(position)[winner] == (1, points)


@pytest.mark.parametrize(("dice", "seat", "cube"), [("D", 0, 2), ("B", 1, 4), ("R", 0, 8)])
def test_the_first_taker_keeps_the_cube(dice, seat, cube):
    position = BACKGAMMON.parse(text := LAST_ROLL.format(dice))
    taken = BACKGAMMON.play(position, "take")
    assert BACKGAMMON.dump(position) == text and BACKGAMMON.to_move(position) == seat
    assert (taken.stakes, taken.seat) == (Stakes(cube=cube, owner=0, beavers=True), 1)
    assert len(BACKGAMMON.moves(position)) == (2 if dice == "R" else 3)


def test_beavers_need_the_rule_and_room_on_the_cube():
    doubled = BACKGAMMON.parse(LAST_ROLL.format("D"))
    for stakes in (Stakes(), Stakes(beavers=True, cube_limit=2)):
        with pytest.raises(UserError, match=r"the answers are take, drop$"):
            BACKGAMMON.play(replace(doubled, stakes=stakes), "beaver")
    with pytest.raises(UserError, match="not for a match"):
        Stakes(length=5, beavers=True)


@pytest.mark.parametrize("kind", [BgNet, BgRollout, GnubgCli])
def test_engines_beaver_a_double_that_loses(kind):
    if kind is GnubgCli and not find_gnubg():
        pytest.skip("the gnubg program is not installed")
    player = (kind(games=36) if kind is BgRollout else kind(ply=1)).start()
    wanted = {
        "00": {"roll": WORTH, "double": 4 * WORTH},
        "D": {"beaver": -4 * WORTH, "take": -2 * WORTH, "drop": -1},
        "B": {"take": 4 * WORTH, "raccoon": 8 * WORTH, "drop": -2},
    }
    for dice, values in wanted.items():
        choices = player.analyze(BACKGAMMON.parse(LAST_ROLL.format(dice)), Budget(), 0).choices
        assert [choice.move for choice in choices] == list(values)
        assert [choice.value for choice in choices] == pytest.approx([*values.values()], abs=2e-3)
        assert all(bool(c.ci95) == (kind is BgRollout and c.move != "drop") for c in choices)


@pytest.mark.parametrize("answers", ["beaver take", "beaver drop", "beaver raccoon take"])
def test_a_mat_file_holds_beavers_and_nackgammon(answers):
    game = Backgammon(Stakes(beavers=True), "nackgammon")
    position, moves = game.chance(game.initial(), 1, 0), []
    for move in [game.moves(position)[0], "double", *answers.split()]:
        moves.append((position, move))
        position = game.play(position, move)
    match = read_match("\n".join(mat_lines("AB", [moves])).encode())
    assert [turn[:2] for turn in match.games[0].turns] == moves and not match.warnings


def test_nackgammon_with_beavers_is_a_game_like_the_others():
    game = Backgammon(Stakes(beavers=True), "nackgammon")
    assert game.board(game.initial())["pips"] == [194, 194]
    check_game(game, games=5)
