import dataclasses
import functools

import numpy as np
import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import BOARD_ONLY, HANDMADE, encode
from plyground.engines.backgammon.game import BACKGAMMON, Position, Stakes, stacked
from plyground.engines.backgammon.rules.board import (
    ROLL_CHANCES,
    ROLLS,
    SHAPE,
    START,
    make_board,
    points_won,
)
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.search.expectimax import UNFILTERED, Filter, Search
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.evaluator import Evaluator
from plyground.engines.interface import Budget
from plyground.errors import UserError

FEW_CHECKERS = make_board({20: 1, 9: 1}, {14: 1, 3: 1})


class Lazy(Evaluator):
    """Reads its rows only when the answer is wanted, as a GPU may, and counts them."""

    name, batch_rows, rows = "lazy", 50, 0

    def submit(self, rows):
        self.rows += len(rows)
        return lambda: open_evaluator_once(self.network)(rows)


@functools.cache
def open_evaluator_once(network):
    return open_evaluator(network, "cpu")


@pytest.fixture(scope="module")
def search(small_net):
    return Search(open_evaluator(small_net, "cpu"))


@pytest.fixture(scope="module")
def expectimax(search):
    """Plain recursion over every move, with no filter."""

    @functools.cache
    def value(checkers, ply):
        board = np.ndarray(SHAPE, np.uint8, bytearray(checkers))
        if points_won(board) or ply == 0:
            return points_won(board) or search.values(board[None])[0, 0]
        return ROLL_CHANCES @ [
            max(-value(result.tobytes(), ply - 1) for result in legal_results(board, roll).boards)
            for roll in ROLLS
        ]

    return lambda board, ply: value(board.tobytes(), ply)


def test_a_static_value_is_the_networks(search, small_net, boards):
    early = boards[~boards[:, :, 0].any(axis=1) & boards[:, :, 7:].any(axis=(1, 2))]
    assert np.allclose(search.values(early)[:, :7], small_net.reference(encode(early)), atol=5e-3)


def test_no_gammon_is_given_to_a_side_that_has_borne_off(search):
    board = BACKGAMMON.parse("mxmAQ4PbAQAAAA").board
    for ply in (0, 1):
        _, win, *gammons, lose, gammon, backgammon, _ = search.values(board[None], ply)[0]
        assert [*gammons, gammon, backgammon] == [0] * 4 and win + lose == pytest.approx(1)


def test_one_ply_is_plain_expectimax(search, expectimax, boards):
    some = boards[::90]
    assert np.allclose(search.values(some, 1)[:, 0], [expectimax(b, 1) for b in some], atol=1e-5)


@pytest.mark.parametrize("ply", [1, 2, 3])
def test_without_filters_every_ply_is_plain_expectimax(small_net, expectimax, ply):
    board = FEW_CHECKERS if ply < 3 else make_board({16: 1}, {13: 1})
    engine = BgNet(net=small_net, backend="cpu", ply=ply, keep=None, margin=None, reply_keep=None)
    position = Position(board.tobytes(), (4, 1))
    choices = engine.start().analyze(position, Budget(), top=0).choices
    expected = [-expectimax(BACKGAMMON.play(position, one.move).board, ply) for one in choices]
    assert [one.value for one in choices] == pytest.approx(expected, abs=1e-5)
    assert len(choices) == len(BACKGAMMON.moves(position))


def test_a_filter_searches_the_best_moves_within_its_margin(search, positions):
    boards, dice = stacked(positions[:60:4])
    static = search.moves(boards, dice, 0, Filter(always=3))
    best = static.values[static.starts(), 0][static.jobs]
    close = static.take(best - static.values[:, 0] <= 0.05)
    deeper = search.moves(boards, dice, 1, Filter(keep=3, margin=0.05))
    assert sorted(zip(*deeper[::2], strict=True)) == sorted(zip(*close[::2], strict=True))
    assert len(boards) < len(close.jobs) < len(static.jobs)


def test_the_margin_narrows_at_each_ply():
    engines = BgNet(), BgNet(narrowing=2), BgNet(narrowing=1)
    assert [engine.filter(8).window(1) for engine in engines] == [0.04, 0.08, 0.16]


@pytest.mark.parametrize("stakes", [None, Stakes(length=7, score=(2, 4))])
def test_threads_change_no_answer(stakes):
    position = Position(START.tobytes(), stakes=stakes).with_dice(6, 2)
    alone, shared = (BgNet(ply=2, threads=threads).start() for threads in (1, 3))
    assert shared.analyze(position, Budget(), top=3) == alone.analyze(position, Budget(), top=3)
    assert all(helper.cache.issued > len(helper.cache.values) for helper in shared.search.helpers)
    assert (alone.clock, shared.clock) == ("cpu", "wall")


def test_time_stops_every_thread_and_nodes_give_one_answer():
    position = Position(START.tobytes()).with_dice(6, 2)
    alone, shared = (BgNet(threads=threads).start() for threads in (1, 2))
    assert shared.analyze(position, Budget(time_ms=30), top=0).depth < 4
    nodes = Budget(nodes=10**5)
    assert shared.analyze(position, nodes, 3) == alone.analyze(position, nodes, 3)


def test_batches_and_the_cache_change_no_answer(search, small_net, positions):
    boards, dice = stacked(positions[::100])
    lazy = Search(Lazy(small_net))
    together = lazy.moves(boards, dice, 2, Filter(keep=2))
    assert 2 * lazy.evaluator.rows > len(lazy.cache.values)  # the ring has gone round
    for job, best in enumerate(together.starts()):
        search.cache.clear()
        alone = search.moves(boards[job, None], dice[job, None], 2, Filter(keep=2))
        assert np.array_equal(alone.values[0], together.values[best])
        assert alone.plays[0] == together.plays[best]


def test_the_cache_spares_the_network(small_net, boards):
    search = Search(Lazy(small_net), UNFILTERED)
    before = search.evaluator.rows
    nodes = search.values(boards[:5], 1)[:, 7].sum()
    asked = search.evaluator.rows
    search.values(boards[:5], 1)
    assert asked - before < nodes and search.evaluator.rows - asked < nodes / 10


def test_a_scalar_head_plays_too(random_network, positions):
    player = BgNet(net=random_network(HANDMADE, (32,)), backend="cpu", ply=1).start()
    values = [one.value for one in player.analyze(positions[0], Budget(), top=0).choices]
    assert values == sorted(values, reverse=True) and np.isfinite(values).all()


@pytest.mark.parametrize("settings", [{"ply": 0}, {"ply": 1}, {"doubles": "greedy"}])
def test_many_positions_get_the_answers_of_each_alone(small_net, positions, settings):
    player, some = BgNet(net=small_net, backend="cpu", **settings).start(), positions[::25]
    answers = player.analyze_many(some, Budget())
    assert answers == [player.analyze_many([one], Budget())[0] for one in some]
    moves = [player.analyze(one, Budget()).choices[0].move for one in some]
    assert [answer.choices[0].move for answer in answers] == moves


@pytest.mark.parametrize("budget", [Budget(), Budget(nodes=10**6)])
def test_in_play_a_forced_move_is_not_searched(small_net, budget):
    player, forced = BgNet(net=small_net, backend="cpu", ply=2).start(), "8P8BAwD/PwAAIA 65"
    assert player.analyze_many([BACKGAMMON.parse(forced)], budget)[0].nodes == 1


def test_huge_counts_mean_every_move(small_net, positions):
    player = BgNet(net=small_net, backend="cpu", ply=1, keep=10**20, reply_keep=10**20).start()
    assert player.analyze(positions[0], Budget(), 10**20) == player.analyze(
        positions[0], Budget(), 0
    )


def test_a_double_played_in_halves_is_written_as_the_game_lists_it(small_net, positions):
    player = BgNet(net=small_net, backend="cpu", doubles="greedy").start()
    for one in (position for position in positions if position.dice[0] == position.dice[1]):
        assert player.analyze(one, Budget()).choices[0].move in BACKGAMMON.moves(one)


def test_a_budget_sets_the_depth_and_a_cut_search_harms_no_later_one(small_net):
    engine, position = BgNet(net=small_net, backend="cpu"), Position(FEW_CHECKERS.tobytes(), (4, 1))
    player = engine.start()
    answers = [player.analyze(position, Budget(nodes=n), top=0) for n in (1, 1000, 20_000, 10**8)]
    assert [answer.depth for answer in answers] == [0, 1, 2, 4]
    assert {len(answer.choices) for answer in answers} == {len(BACKGAMMON.moves(position))}
    fixed = dataclasses.replace(engine, ply=4).start().analyze(position, Budget(), top=0)
    assert answers[-1].choices == fixed.choices
    assert player.analyze(position, Budget(time_ms=0.001)).depth == 0
    assert (
        dataclasses.replace(engine, ply=1).start().analyze(position, Budget(time_ms=1e5)).depth == 1
    )


def test_a_winning_move_is_proven(small_net):
    position = BACKGAMMON.parse("4P8HABABAAAAAA 21")
    (choice,) = (
        BgNet(net=small_net, backend="cpu", ply=2).start().analyze(position, Budget()).choices
    )
    assert (choice.value, choice.proven) == (3, "win")


@pytest.mark.parametrize(
    "settings", [{"ply": 5}, {"keep": 0}, {"margin": -1}, {"doubles": "greed"}]
)
def test_wrong_settings_are_refused(small_net, settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        BgNet(net=small_net, **settings)


@pytest.mark.parametrize("is_shipped", [False, True])
def test_the_pickers_shortlist_is_its_networks_best(
    small_net, random_network, positions, is_shipped
):
    picker = random_network(BOARD_ONLY, (32, 16), head="outcomes", seed=1)
    picker = BgNet().picker_network if is_shipped else picker
    engine = BgNet(net=small_net, backend="cpu", picker=picker, picker_keep=1)
    early = [one for one in positions[::7] if one.board[:, 7:].sum(axis=1).min() > 4]
    gammon_race = make_board({1: 1, 2: 2, 4: 5, 6: 6, 13: 1}, {2: 2, 4: 2, 5: 1})
    early += [Position(gammon_race.tobytes(), tuple(roll)) for roll in ROLLS.tolist() if is_shipped]
    picks = engine.start().search.moves(*stacked(early), prune=True)
    for position, pick, nodes in zip(early, picks.boards, picks.values[:, 7], strict=True):
        results = legal_results(position.board, position.dice).boards
        equities = picker.reference(encode(np.vstack([[pick], results]), BOARD_ONLY))[:, 0]
        assert equities[0] == pytest.approx(equities.min(), abs=0.01) and nodes == len(results)


def test_a_shortlist_of_every_move_changes_nothing(search, small_net, random_network, boards):
    picker = random_network(BOARD_ONLY, (32, 16), head="outcomes", seed=1)
    wide = BgNet(net=small_net, backend="cpu", picker=picker, picker_keep=10**9, picker_margin=9)
    assert np.array_equal(
        wide.start().search.values(boards[::40], 1), search.values(boards[::40], 1)
    )


def test_a_network_on_the_pickers_features_plays_alone(random_network, boards):
    network = random_network(BOARD_ONLY, (32, 16), head="outcomes")
    values = BgNet(net=network, backend="cpu").start().search.values(boards[:9])
    assert np.allclose(values[:, :7], network.reference(encode(boards[:9], BOARD_ONLY)), atol=5e-3)


def test_a_poor_move_is_compared_at_the_ply_of_the_best(small_net):
    player, position = BgNet(net=small_net, backend="cpu", ply=1).start(), "4HPwATDgc/ABMA 31"
    every = player.analyze(BACKGAMMON.parse(position), Budget(), top=0).choices
    best, worst = player.compare(BACKGAMMON.parse(position), every[-1].move, Budget()).choices
    assert worst == every[-1] and best in every[:-1]


def test_the_shipped_picker_loses_little_and_spares_most_evaluations(positions):
    boards = stacked(positions[:100:4])[0]
    searches = [BgNet(backend="cpu", picker=picker).start().search for picker in ("auto", None)]
    before = [search.cache.issued[0] for search in searches]
    pruned, full = (search.values(boards, 1)[:, 0] for search in searches)
    asked = [search.cache.issued[0] - at for search, at in zip(searches, before, strict=True)]
    assert (full - pruned).mean() < 0.005 and asked[0] < asked[1] / 5


def test_only_the_shipped_network_gets_the_shipped_picker(small_net):
    assert BgNet().picker_network
    assert not (BgNet(net=small_net).picker_network or BgNet(reply_keep=None).picker_network)
    with pytest.raises(UserError, match="with the features 'points'"):
        BgNet(picker=small_net).start()
