import random

import pytest

from plyground.engines.backgammon.game import (
    BACKGAMMON,
    Backgammon,
    BackgammonMatch,
    Position,
    Stakes,
)
from plyground.engines.backgammon.rules.board import make_board
from plyground.engines.conformance import check_game
from plyground.errors import UserError

START = "XGID=-b----E-C---eE---c-e----B-"


@pytest.mark.parametrize(
    "game", [Backgammon(Stakes(jacoby=True, cube_limit=4)), BackgammonMatch(Stakes(length=3))]
)
def test_cube_games_conform(game):
    check_game(game, games=3)


def test_a_take_turns_the_cube_and_a_drop_ends_the_game():
    doubled = BACKGAMMON.play(BACKGAMMON.parse(f"{START}:1:1:1:00"), "double")
    assert (BACKGAMMON.to_move(doubled), BACKGAMMON.moves(doubled)) == (0, ["take", "drop"])
    assert BACKGAMMON.play(doubled, "take") == BACKGAMMON.parse(f"{START}:2:-1:1:00")
    assert BACKGAMMON.outcome(BACKGAMMON.play(doubled, "Pass")) == (0, -2)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ("0:0:1:00:2:6:1:7:10", "Crawford"),
        ("1:-1:1:00", "opponent owns"),
        ("1:1:1:00:0:0:0:0:1", "limit"),
        ("1:1:1:00:5:0:0:7:10", "dead"),
    ],
)
def test_who_may_not_double_just_rolls(fields, reason):
    position = BACKGAMMON.parse(f"{START}:{fields}")
    assert BACKGAMMON.chance(position, 1, 1).dice
    with pytest.raises(UserError, match=reason):
        BACKGAMMON.play(position, "double")


@pytest.mark.parametrize(
    ("stakes", "points"),
    [(Stakes(), 2), (Stakes(jacoby=True), 1), (Stakes(jacoby=True, cube=2, owner=1), 4)],
)
def test_under_jacoby_a_gammon_needs_a_turned_cube(stakes, points):
    last = Position(make_board({1: 1}, {13: 15}).tobytes(), (2, 1), stakes=stakes)
    assert BACKGAMMON.outcome(BACKGAMMON.play(last, "1/off")) == (1, points)


def test_the_crawford_game_comes_once():
    crawford = Stakes(length=5, score=(2, 3), cube=2, owner=1).after_game(0, 2)
    assert crawford == Stakes(length=5, score=(4, 3), crawford=True)
    assert crawford.after_game(1, 1) == Stakes(length=5, score=(4, 4))
    assert crawford.after_game(1, 2) is None


def rolls_of(game, seed, cube_moves):
    rng, position, rolls = random.Random(0), game.initial(), []
    for turn in range(40):
        position = game.chance(position, seed, turn)
        moves = game.moves(position)
        if position.dice:
            rolls.append((position.seat, position.dice))
        else:
            moves = [move for move in moves if move in cube_moves]
        position = game.play(position, rng.choice(moves))
    return rolls[:10]


def test_cube_actions_do_not_change_the_dice():
    cubeless = rolls_of(BACKGAMMON, 7, ())
    assert rolls_of(Backgammon(Stakes()), 7, ("roll",)) == cubeless
    assert rolls_of(Backgammon(Stakes()), 7, ("double", "take")) == cubeless


def test_after_is_the_board_and_after_full_has_the_match_id():
    details = BACKGAMMON.move_details(BACKGAMMON.parse("4HPwATDgc/ABMA:cAkFAAAAAAAA"), "24/21")
    assert details == {"after": "4HPwASLgc/ABMA", "after_full": "4HPwASLgc/ABMA:MAEAAAAAAAAA"}


@pytest.mark.parametrize(
    ("fields", "move"),
    [
        ("0:0:1:31:0:0:0:0:0", "8/5 6/5"),
        ("0:0:1:D:0:0:0:0:1", "take"),
        ("0:0:1:00:2:0:0:9:2", "double"),
    ],
)
def test_after_full_keeps_a_cube_limit(fields, move):
    position = BACKGAMMON.parse(f"XGID=-b----E-C---eE---c-e----B-:{fields}")
    after = BACKGAMMON.parse(BACKGAMMON.move_details(position, move)["after_full"])
    played = BACKGAMMON.play(position, move)
    assert (after.checkers, after.stakes) == (played.checkers, played.stakes)
    assert after.stakes.cube_limit == position.stakes.cube_limit < 1024
