import functools
import itertools
from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.backgammon.cube.match_equity import MAX_AWAY, match_equity
from plyground.engines.backgammon.cube.payoffs import Scoring, winning_chance, worth_of_equity
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.backgammon.game import BACKGAMMON, Position, Stakes
from plyground.engines.backgammon.rules.board import ROLL_CHANCES, ROLLS, START, make_board
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.search.bearoff import home_boards
from plyground.engines.backgammon.search.cubeful import CubeEquities, write_cubeful
from plyground.engines.backgammon.search.exact_bearoffs import (
    AGAINST,
    CENTRED,
    CUBELESS,
    is_exact,
    solve,
    table_rows,
)
from plyground.engines.backgammon.search.values import CUBEFUL_WIDTH
from plyground.engines.interface import Budget
from plyground.errors import UserError

MONEY = Stakes()
STAKES = [
    MONEY,
    Stakes(cube=2, owner=0),
    Stakes(cube=2, owner=1),
    Stakes(cube_limit=2),
    Stakes(length=7, score=(5, 3)),
    Stakes(length=7, score=(2, 4), cube=2, owner=0),
    Stakes(length=5, score=(4, 2), crawford=True),
    Stakes(length=5, score=(1, 4)),
]


@pytest.fixture(scope="module")
def player():
    return BgNet(backend="cpu", ply=2).start()


def ask(player, board, stakes, **fields):
    return player.analyze(Position(board.tobytes(), stakes=stakes, **fields), Budget(), top=0)


def formula(chances, stakes):
    """The equities that the search gives a leaf with these six chances."""
    value, scoring = np.zeros((1, CUBEFUL_WIDTH), np.float32), Scoring.of([stakes], [0])
    value[0, 1:7] = chances
    write_cubeful(START[None].copy(), scoring.table, scoring.rows, value)
    return CubeEquities.of(value[0])


@functools.cache
def results_by_roll(checkers):
    board = Position(checkers).board
    return [legal_results(board, roll).boards for roll in ROLLS]


def final_worth(position):
    stakes, points = position.stakes, position.points()
    if not stakes.length:
        return points
    after = stakes.after_game(position.winner(), abs(points))
    return winning_chance(after, position.seat) if after else float(points > 0)


@functools.cache
def exact_roll(position):
    """By brute force over both sides' moves and cube: the worth of rolling, for the roller."""
    total = 1 if position.stakes.length else 0
    return ROLL_CHANCES @ [
        max(total - exact(position.after(result)) for result in results)
        for results in results_by_roll(position.checkers)
    ]


@functools.cache
def exact(position):
    if position.is_over:
        return final_worth(position)
    return max(exact_roll(position), exact_double(position) if position.may_double else -np.inf)


def exact_double(position):
    doubled = position.after_cube_move("double")
    taken, dropped = doubled.after_cube_move("take"), doubled.after_cube_move("drop")
    return min(exact_roll(taken), final_worth(dropped))


def search_errors(player, mine, his, stakes):
    """How far each choice before the roll is from its exact value, in normalised equity."""
    position = Position(make_board(mine, his).tobytes(), stakes=stakes)
    unit = worth_of_equity(1, stakes, 0) - worth_of_equity(0, stakes, 0)
    solve = {"roll": exact_roll, "double": exact_double}
    return [
        abs(worth_of_equity(choice.value, stakes, 0) - solve[choice.move](position)) / unit
        for choice in player.analyze(position, Budget(), top=0).choices
    ]


@pytest.mark.parametrize("stakes", STAKES)
def test_a_bear_off_that_ends_within_the_search_is_exact(player, stakes):
    sides = [{6: 1}, {5: 1, 2: 1}, {3: 1, 2: 1}]
    for mine, his in itertools.product(sides, [{1: 2}, {6: 1}, {4: 1}]):
        assert max(search_errors(player, mine, his, stakes)) < 2e-3


@pytest.mark.parametrize("stakes", [MONEY, STAKES[2], STAKES[4]])
def test_longer_bear_offs_are_near_their_exact_values(player, stakes):
    sides = [{1: 5}, {5: 1, 4: 1}, {2: 3}]
    errors = [max(search_errors(player, *pair, stakes)) for pair in itertools.product(sides, sides)]
    assert np.mean(errors) < 0.01 and max(errors) < 0.04


@pytest.mark.parametrize("stakes", STAKES[:3])
def test_a_small_bear_off_for_money_is_exact_without_search(stakes):
    player, sides = BgNet(backend="cpu").start(), [{1: 5}, {5: 1, 4: 1}, {2: 3}]
    for pair in itertools.product(sides, sides):
        assert max(search_errors(player, *pair, stakes)) < 1e-5


def test_match_equities_past_the_table_continue_its_trend():
    for other_away in range(2, 25):
        steps = np.diff([match_equity(away, other_away) for away in range(22, 30)])
        assert np.abs(np.diff(steps, 2)).max() < 0.001  # GNU Backgammon's reaches 0.013


def test_money_cubes_beyond_the_exact_table_are_near_brute_force(player):
    rows = table_rows(7)
    sides, equities = home_boards()[np.argsort(rows)[(rows < 0).sum() :]], solve(rows)
    mine, his = np.random.default_rng(0).integers(1, len(sides), (2, 2000))
    boards, exact = np.zeros((len(mine), *START.shape), np.uint8), equities[mine, his]
    boards[:, 0, :7], boards[:, 1, :7] = sides[mine], sides[his]
    is_close_cube = ~is_exact(boards) & (np.abs(exact[:, CUBELESS] - 0.45) < 0.2)
    boards, exact = boards[is_close_cube][:40], exact[is_close_cube][:40]
    found = [
        CubeEquities(*list(ask(player, b, MONEY).details["cube"].values())[:3]) for b in boards
    ]
    errors = np.abs(np.array(found)[:, :2] - exact[:, [CENTRED, AGAINST]] * [1, 2])
    assert len(found) == 40 and errors.mean() < 0.006 and errors.max() < 0.03


def test_the_last_roll_is_doubled_with_more_than_half_the_rolls(player):
    answer = ask(player, make_board({5: 1, 2: 1}, {1: 1}), MONEY)  # 19 rolls of 36 win
    expected = {"no_double": 2 / 36, "double_take": 4 / 36, "double_pass": 1}
    assert answer.details["cube"] == pytest.approx(expected | {"action": "double, take"}, abs=1e-6)
    assert [choice.move for choice in answer.choices] == ["double", "roll"]
    assert answer.details["value"] == answer.choices[0].value
    assert answer.details["chances"]["win"] == pytest.approx(19 / 36)


def test_the_taker_sees_the_same_decision_from_the_other_side(player):
    board = make_board({5: 1, 2: 1}, {1: 1})
    doubler, taker = ask(player, board, MONEY), ask(player, board, MONEY, doubled=True)
    assert taker.details["cube"] == doubler.details["cube"]
    assert [(choice.move, choice.value) for choice in taker.choices] == [
        ("take", pytest.approx(-4 / 36)),
        ("drop", -1),
    ]
    assert taker.details["chances"]["win"] == pytest.approx(17 / 36)


@pytest.mark.parametrize(
    "chances", [(0.4, 0.15, 0.01, 0.33, 0.1, 0.01), (0.45, 0.25, 0.02, 0.23, 0.05, 0)]
)
def test_money_leaves_follow_janowskis_closed_form(chances):
    p = sum(chances[:3])
    win, loss = np.dot(chances[:3], (1, 2, 3)) / p, np.dot(chances[3:], (1, 2, 3)) / (1 - p)
    take, cash = (loss - 0.5) / (win + loss + 0.5), (loss + 1) / (win + loss + 0.5)

    def mixed(*corners):
        points = [(0, -loss), *corners, (1, win)]
        live = np.interp(p, *zip(*points, strict=True))
        return 0.68 * live + 0.32 * (p * win - (1 - p) * loss)

    expected = (mixed((take, -1), (cash, 1)), 2 * mixed((take, -1)), 1)
    assert formula(chances, MONEY) == pytest.approx(expected, abs=1e-3)
    assert formula(chances, STAKES[1]).no_double == pytest.approx(mixed((cash, 1)), abs=1e-3)


def test_a_cube_that_cannot_be_turned_leaves_the_plain_payoffs():
    chances = (0.4, 0.2, 0, 0.3, 0.1, 0)
    assert formula(chances, Stakes(cube_limit=1)).no_double == pytest.approx(0.3)
    assert formula(chances, Stakes(cube_limit=2)).double_take == pytest.approx(0.6)
    assert formula(chances, Stakes(length=1)).no_double == pytest.approx(0.2)
    gammon_go = Stakes(length=3, score=(1, 2), crawford=True)
    equity = formula(chances, gammon_go).no_double
    assert worth_of_equity(equity, gammon_go, 0) == pytest.approx(0.4 * 0.5 + 0.2)


def test_jacoby_cashes_what_is_otherwise_too_good(player):
    board = make_board({1: 2, 2: 2}, {12: 15})
    assert ask(player, board, MONEY).details["cube"]["action"] == "too good"
    assert ask(player, board, Stakes(jacoby=True)).details["cube"]["action"] == "double, pass"


def test_crawford_and_the_games_after_it(player):
    crawford = ask(player, START, Stakes(length=7, score=(3, 6), crawford=True))
    assert [choice.move for choice in crawford.choices] == ["roll"]
    assert "cube" not in crawford.details
    actions = [
        ask(player, START, Stakes(length=7, score=(score, 6))).details["cube"]["action"]
        for score in (4, 5)
    ]
    assert actions == ["double, take", "double, pass"]  # the free drop is at an even score


def test_checker_play_follows_the_score(player, positions):
    def moves(stakes):
        some = [replace(one, stakes=stakes, seat=0) for one in positions[:200:5]]
        return [answer.choices[0] for answer in quick.analyze_many(some, Budget())]

    quick = BgNet(backend="cpu").start()
    go = moves(Stakes(length=3, score=(1, 2), crawford=True))
    wins_only = moves(Stakes(length=1))
    differing = [
        (a.chances, b.chances) for a, b in zip(go, wins_only, strict=True) if a.move != b.move
    ]
    assert differing
    assert all(a["win"] <= b["win"] and a["win_gammon"] >= b["win_gammon"] for a, b in differing)


def test_without_the_cube_the_answer_is_the_bare_ids(player):
    cubeless = BgNet(backend="cpu", ply=2, cubeful=False).start()
    stakes = Stakes(length=7, score=(6, 6))
    for dice in (None, (4, 3)):
        bare = ask(player, START, None, dice=dice)
        assert ask(cubeless, START, stakes, dice=dice).details == bare.details
        assert set(bare.details) == {"value", "chances"}


def test_a_batch_of_mixed_decisions_gets_the_answers_of_each_alone(positions):
    player = BgNet(backend="cpu", ply=1).start()
    mixed = [
        replace(one, stakes=stakes, dice=dice)
        for one, stakes in zip(positions[20::9], STAKES, strict=False)
        for dice in (None, one.dice)
    ]
    alone = [player.analyze_many([one], Budget())[0] for one in mixed]
    assert player.analyze_many(mixed, Budget()) == alone


def test_a_budget_sets_the_depth_of_a_cube_decision(player):
    position = Position(START.tobytes(), stakes=MONEY)
    answers = [player.analyze(position, Budget(nodes=n)) for n in (1, 2000, 10**6)]
    assert [answer.depth for answer in answers] == [0, 1, 2]
    assert answers[-1].details == player.analyze(position, Budget()).details


def test_a_scalar_network_refuses_the_cube(random_network):
    player = BgNet(net=random_network(HANDMADE, (32,)), backend="cpu").start()
    with pytest.raises(UserError, match="cubeful=false"):
        player.analyze(BACKGAMMON.parse("4HPwATDgc/ABMA:cAkFAAAAAAAA"), Budget())


def test_match_equities_are_the_published_ones_and_fall_with_each_point_needed():
    assert (match_equity(1, 2), match_equity(4, 2)) == (0.67736, 0.3313)
    assert match_equity(2, 1, post_crawford=True) == 0.48803
    aways = range(1, MAX_AWAY + 1)
    table = np.array([[match_equity(a, b) for b in aways] for a in aways])
    assert np.allclose(table + table.T, 1) and (np.diff(table, axis=0) < 0).all()


@pytest.mark.parametrize("score", [(0, 0), (0, 62), (62, 0), (63, 0), (0, 63)])
def test_the_longest_match_has_sound_equities(score):
    decision = formula((0.4, 0.15, 0.01, 0.33, 0.1, 0.01), Stakes(length=64, score=score))
    assert np.isfinite(decision).all() and abs(decision.no_double) < 3
