"""The value search against brute force over OpenSpiel's own states."""

import functools
import operator
import random
from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.conformance import check_engine
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.search.tree import TreeGame, TreeNet
from plyground.errors import UserError

BOXES = "dots_and_boxes(utility_margin=true)"  # a box earns another move, and margins count
BY_MOVE = operator.attrgetter("move")
EVERYTHING = Budget(nodes=10**6)


@pytest.fixture(scope="module")
def engine(random_network):
    @functools.cache
    def make(name, **settings):
        game = OpenSpielGame(name)
        return TreeNet(plays=game, net=random_network(game.features, (32, 16)), **settings)

    return make


def expectiminimax(state):
    """For seat 0."""
    if state.is_terminal():
        return state.returns()[0]
    if state.is_chance_node():
        return sum(p * expectiminimax(state.child(a)) for a, p in state.chance_outcomes())
    values = [expectiminimax(state.child(action)) for action in state.legal_actions()]
    return min(values) if state.current_player() else max(values)


def after_random_moves(game, moves, seed):
    rng, state = random.Random(seed), game.chance(game.initial(), seed, 0)
    for turn in range(1, moves + 1):
        following = game.chance(game.play(state, rng.choice(game.moves(state))), seed, turn)
        state = state if game.outcome(following) else following
    return state


@pytest.mark.parametrize(
    ("name", "moves"),
    [("tic_tac_toe", 3), (BOXES, 6), ("pig(winscore=5,horizon=6,diceoutcomes=3)", 1)],
)
def test_a_whole_search_finds_the_games_value_whatever_the_network_says(engine, name, moves):
    game, player = engine(name).game, engine(name).start()
    for seed in range(12):
        state = after_random_moves(game, moves, seed)
        if len(game.moves(state)) == 1:
            continue
        best, sign = player.analyze(state, EVERYTHING).choices[0], 1 - 2 * state.current_player()
        assert best.value == pytest.approx(sign * expectiminimax(state))
        assert best.value == pytest.approx(sign * expectiminimax(game.play(state, best.move)))


def test_a_player_who_moves_twice_keeps_the_sign_of_the_value(engine):
    game = engine(BOXES).game
    state = game.parse({"history": [0, 1, 4, 5, 6, 8, 9, 11]})  # the rim
    state = game.play(state, "2")  # offers all four boxes
    best = engine(BOXES).start().analyze(state, EVERYTHING).choices[0]
    assert (best.value, best.proven, len(best.line)) == (4, "win", 3)


def test_an_exact_average_over_dice_is_not_called_a_proven_win(engine):
    pig = engine("pig(winscore=5,horizon=6,diceoutcomes=3)")
    best = pig.start().analyze(pig.game.initial(), EVERYTHING).choices[0]
    assert 0 < best.value < 1 and best.proven is None


def test_an_unsearched_move_has_the_networks_value_for_the_mover(engine):
    net = engine("connect_four")
    state = net.game.parse({"history": [3]})
    wanted = -net.network.reference(net.game.successors(state).features)[:, 0].clip(-1, 1)
    choices = sorted(net.start().analyze(state, Budget(nodes=1), top=0).choices, key=BY_MOVE)
    assert [choice.value for choice in choices] == pytest.approx(wanted, abs=0.01)


def test_each_listed_move_is_searched_even_beside_a_move_that_wins_at_once(engine):
    net = engine("tic_tac_toe")
    state = net.game.parse({"history": [0, 3, 1, 4]})
    wanted = {str(move): expectiminimax(state.child(move)) for move in state.legal_actions()}
    choices = net.start().analyze(state, Budget(), top=0).choices
    assert {choice.move: choice.value for choice in choices} == wanted
    assert [choice.value for choice in choices] == [1, 0, -1, -1, -1]


def test_a_move_that_the_budget_leaves_unsearched_is_listed_without_a_value(engine):
    net = engine("connect_four")
    for nodes, all_have_values in ((20, False), (500, True)):
        found = net.start().analyze(net.game.initial(), Budget(nodes), top=0)
        assert [c.value is not None for c in found.choices] == [
            len(c.line) > 1 for c in found.choices
        ]
        assert all(c.value is not None for c in found.choices) == all_have_values
        assert nodes <= found.nodes < nodes + 7


def test_a_proven_result_outranks_a_network_that_overshoots(random_network):
    game = OpenSpielGame("connect_four")
    for seed in range(4):
        wild = TreeNet(plays=game, net=random_network(game.features, (32,), scale=9.0, seed=seed))
        win = wild.start().analyze(game.parse({"history": [0, 1] * 3}), Budget(nodes=500))
        assert (win.choices[0].move, win.choices[0].value) == ("0", 1) and win.nodes == 7


@pytest.mark.parametrize("name", ["connect_four", "einstein_wurfelt_nicht"])
def test_a_batch_gives_each_position_its_own_answer_within_its_own_budget(engine, name):
    game, player, budget = engine(name).game, engine(name).start(), Budget(nodes=150)
    states = [after_random_moves(game, moves, moves) for moves in range(8)]
    alone = [player.analyze(state, budget) for state in states]
    assert player.analyze_many(states, budget) == alone
    assert 150 <= max(analysis.nodes for analysis in alone) < 160


@pytest.mark.parametrize("backend", ["torch", "triton"])
def test_every_back_end_gives_the_same_values(engine, backend):
    if backend == "triton":
        pytest.importorskip("triton")
    cpu, other = engine("mancala", backend="cpu"), engine("mancala", backend=backend)
    state, values = after_random_moves(cpu.game, 5, 0), []
    for each in (cpu, other):
        choices = each.start().analyze(state, Budget(nodes=1), top=0).choices
        values.append([choice.value for choice in sorted(choices, key=BY_MOVE)])
    assert np.allclose(*values, atol=0.02) and np.ptp(values[0]) > 0.05
    assert (cpu.batch_size, other.batch_size) == (1, 256)


@pytest.mark.parametrize("name", ["othello", "pig(winscore=20)", "backgammon", BOXES])
def test_the_engine_conforms(engine, name):
    check_engine(engine(name), positions=4)


def test_a_network_for_the_side_to_move_gives_the_mover_its_negated_value(engine):
    class ForMover(OpenSpielGame):
        for_mover = True

    net = replace(engine("connect_four"), plays=ForMover("connect_four"))
    for history in ([], [3]):
        state = net.game.parse({"history": history})
        wanted = -net.network.reference(net.game.successors(state).features)[:, 0].clip(-1, 1)
        choices = sorted(net.start().analyze(state, Budget(nodes=1), top=0).choices, key=BY_MOVE)
        assert [choice.value for choice in choices] == pytest.approx(wanted, abs=0.01)


def test_a_network_of_the_same_size_for_other_rules_is_refused(engine):
    with pytest.raises(UserError, match=r"connect_four cannot play connect_four\(x_in_row=3\)"):
        TreeNet(
            plays=OpenSpielGame("connect_four(x_in_row=3)"), net=engine("connect_four").net
        ).start()


@pytest.mark.parametrize("name", ["connect_four", "pig(winscore=8)", "einstein_wurfelt_nicht"])
def test_a_games_buffers_give_the_same_search_as_its_successors(engine, name):
    class Unbuffered(OpenSpielGame):
        expand, follow = TreeGame.expand, TreeGame.follow

        def successors(self, position):
            return OpenSpielGame(name).successors(position)

    buffered = engine(name, backend="cpu")
    players = buffered.start(), replace(buffered, plays=Unbuffered(name)).start()
    for moves in range(0, 30, 3):
        state = after_random_moves(buffered.game, moves, moves)
        fast, plain = (player.analyze(state, Budget(nodes=300), top=0) for player in players)
        assert fast == plain


@pytest.mark.parametrize("name", ["connect_four", "othello", "oware"])
def test_updating_from_the_move_before_gives_exactly_the_evaluators_values(engine, name):
    net = engine(name, backend="cpu")
    player, evaluate = net.start(), open_evaluator(net.network, "cpu")
    for moves in range(0, 24, 2):
        state = after_random_moves(net.game, moves, moves)
        found, sign = net.game.successors(state), 1 - 2 * state.current_player()
        wanted = dict(enumerate(evaluate(found.features)[:, 0].clip(-1, 1))) | found.finished
        values = {c.move: c.value for c in player.analyze(state, Budget(nodes=1), top=0).choices}
        assert [sign * values[move] for move in net.game.moves(state)] == [*wanted.values()]
