import numpy as np
import pytest

from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.openspiel_check import OpenSpielCheck
from plyground.engines.backgammon.rules.board import START, make_board
from plyground.engines.backgammon.rules.moves import MAX_RESULTS, count_orders, legal_results
from plyground.errors import RunError, UserError


def moves(text):
    return BACKGAMMON.moves(BACKGAMMON.parse(text))


def test_both_dice_must_be_played_if_they_can():
    assert moves("8N4ZAAbg/xMAIA 62") == ["24/22 8/2"]


def test_a_lone_die_must_be_the_higher():
    assert moves("8P8BAwD/PwAAIA 65") == ["24/18"]


def test_a_double_can_bear_off_three_checkers():
    assert "1/off(3)" in moves("4P8PAAAHAAAAAA 11")


def test_the_order_of_the_dice_decides_where_the_last_checker_stays():
    position = BACKGAMMON.parse("4AMAgAgAAAAAAA 42")
    left = [BACKGAMMON.play(position, move).board[1, 1:3] for move in BACKGAMMON.moves(position)]
    assert sorted(side.tolist() for side in left) == [[0, 1], [1, 0]]


@pytest.mark.parametrize(("board", "points"), [("4P8PAAABAAAAAA", 2), ("4P8HABABAAAAAA", 3)])
@pytest.mark.parametrize("dice", ["21", "11", "65"])
def test_gammons_and_backgammons_count(board, points, dice):
    position = BACKGAMMON.parse(f"{board} {dice}")
    (move,) = BACKGAMMON.moves(position)
    assert BACKGAMMON.outcome(BACKGAMMON.play(position, move)) == (1, points)


def test_the_opening_roll_has_30_outcomes_and_no_double():
    openings = [BACKGAMMON.chance(BACKGAMMON.initial(), seed, 0) for seed in range(3000)]
    _, counts = np.unique([(*p.dice, p.seat) for p in openings], axis=0, return_counts=True)
    assert all(p.dice[0] != p.dice[1] for p in openings)
    assert len(counts) == 30 and counts.min() > 65


def test_later_rolls_are_fair():
    position = BACKGAMMON.parse("4HPwATDgc/ABMA")
    rolls = [BACKGAMMON.chance(position, 5, turn).dice for turn in range(18_000)]
    seen, counts = np.unique(rolls, axis=0, return_counts=True)
    expected = np.where(seen[:, 0] == seen[:, 1], 500, 1000)
    assert len(seen) == 21 and ((counts - expected) ** 2 / expected).sum() < 45  # p = 0.001


def test_the_widest_turn_fits():
    board = make_board(dict.fromkeys(range(10, 25), 1), {1: 0, 24: 2})
    assert 1500 < len(legal_results(board, (1, 1)).boards) <= MAX_RESULTS


def test_impossible_dice_are_refused():
    with pytest.raises(UserError, match="two dice from 1 to 6"):
        legal_results(START, (7, 1))


def test_results_are_exactly_openspiels_over_20000_turns():
    rng, turns, seed = np.random.default_rng(0), 0, 0
    while turns < 20_000:
        position, referee, seed = BACKGAMMON.initial(), OpenSpielCheck(), seed + 1
        while not position.is_over:
            position, turns = BACKGAMMON.chance(position, seed, turns), turns + 1
            referee.roll(position.dice, position.seat)
            boards, plays = legal_results(position.board, position.dice)
            assert sorted(board[::-1, 1:26].tobytes() for board in boards) == sorted(
                whole_turns(referee.state, position)
            ), BACKGAMMON.dump(position)
            chosen = rng.integers(len(plays))
            referee.play(plays[chosen], boards[chosen])
            position = position.after(boards[chosen])
        assert referee.points(0) == BACKGAMMON.outcome(position).points


def whole_turns(state, position):
    """The boards that OpenSpiel's actions lead to. Copying its states is slow, so that is done
    only in the middle of a double, and otherwise its checker moves are made here."""
    seat, finals, halves = position.seat, set(), {}
    start = position.board[:, 1:26].tobytes()
    for action in state.legal_actions():
        halves.setdefault(applied(state, seat, action, start), action)
    if position.dice[0] != position.dice[1]:
        return set(halves)
    for half, action in halves.items():
        child = state.child(action)
        if child.current_player() == seat:
            finals.update(applied(child, seat, second, half) for second in child.legal_actions())
        else:
            finals.add(half)
    return finals


def applied(state, seat, action, before):
    board = bytearray(before)
    for move in state.spiel_move_to_checker_moves(seat, action):
        if (place := move.pos) >= 0:
            source = 24 if place == 100 else place if seat else 23 - place
            board[source] -= 1
            if (target := source - move.num) >= 0:
                board[target] += 1
                board[49] += board[48 - target]
                board[48 - target] = 0
    return bytes(board)


@pytest.mark.parametrize("die", range(1, 7))
def test_orders_of_a_double_are_openspiels_action_sequences(die):
    referee, (boards, plays) = OpenSpielCheck(), legal_results(START, (6, 1))
    referee.roll((6, 1), 0)
    referee.play(plays[0], boards[0])
    referee.roll((die, die), 1)
    state = referee.state
    sequences = sum(len(state.child(action).legal_actions()) for action in state.legal_actions())
    assert count_orders(boards[0], die, 4) == sequences


def test_the_referee_refuses_a_wrong_play_and_a_wrong_board():
    boards, plays = legal_results(START, (3, 1))
    for play, message in ((plays[0] >> 8, "refuses"), (plays[1], "does not reach")):
        referee = OpenSpielCheck()
        referee.roll((3, 1), 0)
        with pytest.raises(RunError, match=message):
            referee.play(play, boards[0])
