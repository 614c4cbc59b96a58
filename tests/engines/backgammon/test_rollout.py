from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON, Position, Stakes
from plyground.engines.backgammon.rollout import BgRollout
from plyground.engines.backgammon.rollout.decision import cut_off_error
from plyground.engines.backgammon.rollout.games import play_out, stratified_dice
from plyground.engines.backgammon.rules.board import ROLL_CHANCES, ROLLS, START, make_board
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.interface import Budget
from plyground.errors import UserError
from plyground.runs.executor import Executor, Pool
from plyground.runs.run import Run
from plyground.workflows.analyze import Analyze

RACE = Position(make_board({11: 1, 8: 1}, {10: 1, 9: 1}).tobytes())


def roll_out(position, top=0, budget=None, **settings):
    player = BgRollout(backend="cpu", **settings).start()
    return player.analyze(position, budget or Budget(), top)


def test_the_first_two_rolls_are_stratified():
    rolls = [dice.first_rolls for dice in stratified_dice(7, range(1296))]
    for turn in range(2):
        counts = np.bincount([pair[turn] for pair in rolls[36:72]])
        assert np.allclose(counts / 36, ROLL_CHANCES)
    for (first, second), count in Counter(rolls).items():
        assert count == round(1296 * ROLL_CHANCES[first] * ROLL_CHANCES[second])


def test_luck_adds_no_bias_and_the_intervals_cover(small_net):
    """A random network's luck is pure noise. The truth is its own play, summed over all dice."""
    engine = BgRollout(net=small_net, backend="cpu", games=36)
    position = Position(make_board({12: 1, 9: 1}, {12: 1, 11: 1}).tobytes())
    search = engine.bg_net.start().search
    boards, weights, truth, sign = position.board[None], np.ones(1), 0.0, 1
    while len(boards):
        results = search.roll_moves(boards).boards
        boards, twins = np.unique(results, axis=0, return_inverse=True)
        weights, sign = np.bincount(twins.ravel(), np.outer(weights, ROLL_CHANCES).ravel()), -sign
        over = (boards[:, :, 0] == 15).any(axis=1)
        truth += sign * weights[over] @ search.values(boards[over])[:, 0]
        boards, weights = boards[~over], weights[~over]
    player, intervals = engine.start(), []
    for seed in range(60):
        player.new_game(seed)
        intervals.append(player.analyze(position, Budget()).details["ci95"])
    low, high = np.transpose(intervals)
    assert ((low <= truth) & (truth <= high)).mean() >= 0.9
    assert np.mean(intervals) == pytest.approx(truth, abs=(high - low).mean() / 8)


def exact_equity(board):
    """Of a bear-off with no gammon in it, for the side on roll, by trying every move."""

    @cache
    def results(side):
        alone = make_board(dict(enumerate(side, 1)), {6: 1})
        lists = (legal_results(alone, tuple(roll)).boards[:, 1, 1:7].tolist() for roll in ROLLS)
        return [list(map(tuple, sides)) for sides in lists]

    @cache
    def equity(mine, his):
        if not any(his):
            return -1
        best = [-min(equity(his, after) for after in sides) for sides in results(mine)]
        return ROLL_CHANCES @ best

    return equity(*map(tuple, board[:, 1:7].tolist()))


@pytest.mark.parametrize(
    "letters", ["-AA-AAB------------ab-a-a-", "-DCA----------------a--bd-"], ids=["six", "eight"]
)
@pytest.mark.parametrize("truncate", [None, 7])
def test_a_bear_offs_interval_covers_the_truth(letters, truncate):
    position = BACKGAMMON.parse(f"XGID={letters}:0:0:1:21:0:0:0:0:0")
    for choice in roll_out(position, top=2, games=144, cubeful=False, truncate=truncate).choices:
        low, high = choice.ci95
        assert low < -exact_equity(BACKGAMMON.play(position, choice.move).board) < high < low + 0.02


def test_a_value_that_is_cut_off_is_not_called_exact():
    best, second = roll_out(Position(START.tobytes(), (3, 1)), 2, games=36, truncate=1).choices
    low, high = second.details["loss_ci95"]
    assert best.standard_error >= 0.03 and low + 0.06 < best.value - second.value < high - 0.06


def test_a_cut_off_counts_for_more_at_a_doubled_cube_and_does_not_cancel_against_a_drop():
    games, drop = np.random.default_rng(0).normal(0, 0.1, 400), np.ones(400)
    alone = cut_off_error(7, games)
    assert cut_off_error(7, 2 * games) == pytest.approx(2 * alone, rel=0.01)
    assert cut_off_error(7, games, games[::-1]) < alone == cut_off_error(7, games, drop)
    assert cut_off_error(None, games) < cut_off_error(7, drop) < cut_off_error(3, drop)


def test_a_double_that_is_passed_has_an_exact_value_and_the_take_an_interval():
    position = Position(make_board({6: 2}, {6: 4}).tobytes(), stakes=Stakes())
    answer = roll_out(position, games=36)
    low, high = answer.details["cube_ci95"]["double_take"]
    (double,) = (choice for choice in answer.choices if choice.move == "double")
    assert (double.value, double.ci95) == (1, None) and 1 < low < high


def test_subtracting_luck_leaves_a_fraction_of_the_noise():
    values = play_out(BgNet(backend="cpu").start(), [RACE] * 36, stratified_dice(1, range(36)))
    assert values[:, 0].std() < 0.25  # the bare results deviate by nearly 1


@pytest.mark.parametrize("stakes", [Stakes(), Stakes(length=7, score=(3, 4), cube=2, owner=0)])
def test_a_cube_rollout_agrees_with_a_search_that_sees_the_end(stakes):
    position = Position(make_board({6: 1, 3: 1}, {5: 1, 2: 1}).tobytes(), stakes=stakes)
    exact = BgNet(backend="cpu", ply=3).start().analyze(position, Budget()).details["cube"]
    answer = roll_out(position, games=144, ply=1)
    assert answer.details["cube"] == pytest.approx(exact, abs=0.01)
    assert set(answer.details["cube_ci95"]) == {"no_double", "double_take"}
    assert all(choice.ci95 or choice.value == 1 for choice in answer.choices)


def test_one_turn_of_truncation_is_the_next_ply():
    position = BACKGAMMON.parse("4HPwATDgc/ABMA 31")
    search = BgNet(backend="cpu", ply=1).start().analyze(position, Budget(), top=2).choices
    rollout = roll_out(position, top=2, games=36, truncate=1).choices
    assert rollout[0].move == search[0].move == "8/5 6/5"
    assert rollout[0].value == pytest.approx(search[0].value, abs=1e-5)
    assert rollout[0].chances == pytest.approx(search[0].chances, abs=1e-5)


def test_it_stops_once_the_best_is_clear_or_the_budget_is_spent():
    hit = Position(make_board({8: 1, 3: 1}, {20: 1, 1: 1}).tobytes(), (2, 1))
    settings = {"top": 1, "games": 288, "truncate": 2, "candidates": 2}
    assert roll_out(hit, **settings).details["games"] == 144
    assert roll_out(hit, stop_z=None, **settings).details["games"] == 288
    assert roll_out(hit, budget=Budget(nodes=1), **settings).details["games"] == 36


def test_candidates_limits_the_moves_whatever_top_asks_for():
    opening = Position(START.tobytes(), (4, 3))
    counts = [
        len(roll_out(opening, top=5, games=36, truncate=1, candidates=candidates).choices)
        for candidates in (2, None)
    ]
    assert counts == [2, 5]


def test_an_included_move_is_rolled_out_and_listed_however_bad():
    opening, settings = Position(START.tobytes(), (3, 1)), {"games": 36, "truncate": 1}
    best, included = roll_out(opening, top=1, include=["6-5 6-3"], **settings).choices
    assert (best.move, included.move) == ("8/5 6/5", "6/5 6/3") and included.ci95
    with pytest.raises(UserError, match="6/1 is not a legal move"):
        roll_out(opening, include=["6/1"], **settings)


def test_deepening_ends_in_the_same_answer():
    player = BgRollout(backend="cpu", games=72).start()
    position = replace(RACE, dice=(2, 1))
    answers = list(player.deepen(position, 2))
    assert [answer.details["games"] for answer in answers] == [36, 72]
    assert answers[-1] == player.analyze(position, Budget(), 2)


@pytest.mark.parametrize("settings", [{"games": 35}, {"games": 10**9}, {"truncate": 0}, {"ply": 5}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        BgRollout(**settings)


def test_a_cubeless_rollout_ignores_the_score():
    settings = {"games": 36, "truncate": 1}
    scored = Position(START.tobytes(), stakes=Stakes(length=1))
    bare = roll_out(Position(START.tobytes()), **settings).details
    assert roll_out(scored, cubeful=False, **settings).details["value"] == bare["value"]


def test_a_rollout_is_extended_in_its_folder_to_the_result_of_one_run(cli):
    words = ["engine=bg_rollout", f'position="{BACKGAMMON.dump(RACE)} 21"', "seed=3", "top=2"]
    cli("analyze", *words, "engine.games=50", "out=kept")
    resumed = cli("analyze", *words, "engine.games=80", "out=kept")
    assert "Resuming after 50 games" in resumed.err
    whole = cli("analyze", *words, "engine.games=80")
    assert resumed.report["details"] == whole.report["details"]
    assert len(whole.report["details"]["moves"][0]["ci95"]) == 2


def test_even_the_first_games_are_shared_among_a_hundred_workers():
    chunks = []

    class Counting(ThreadPoolExecutor):
        def submit(self, function, order, setup, games):
            chunks.append(games)
            return super().submit(function, order, setup, games)

    class HundredWorkers(Pool):
        def open(self, workers):
            return Counting(1), 100

        def close(self, executor):
            executor.shutdown()

    engine = BgRollout(backend="cpu", games=144, truncate=2)
    job = Analyze(engine=engine, position=BACKGAMMON.dump(RACE))
    with Executor(pool=HundredWorkers()) as executor:
        shared = job.run(Run(3, executor=executor))
    assert len(chunks) >= 100 and shared.details == job.run(Run(3)).details
