"""The policy search against brute force over OpenSpiel's own states, and its self-play."""

import functools
import itertools
import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.connect_four.game import ConnectFour
from plyground.engines.inference.features import FeatureSet
from plyground.engines.interface import Budget, ranked
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.search.compiled import CompiledNet
from plyground.engines.search.tree import TreeGame, TreeNet, TreeSelfPlay
from plyground.errors import UserError

from .test_search import after_random_moves

BOXES = "dots_and_boxes(utility_margin=true)"  # a box earns another move, and margins count
EVERYTHING = Budget(nodes=10**6)


@pytest.fixture(scope="module")
def engine(random_network):
    @functools.cache
    def make(game, **settings):
        game = OpenSpielGame(game) if isinstance(game, str) else game
        value, policy = game.policy_heads
        network = random_network(game.policy_game.features, (32, 16), value, extra_heads=(policy,))
        return TreeNet(plays=game, net=network, **settings)

    return make


def best_play(state):
    """Each seat's points less their mean, if each makes the most of its own."""
    if state.is_terminal():
        return np.array(state.returns()) - np.mean(state.returns())
    if state.is_chance_node():
        return sum(p * best_play(state.child(a)) for a, p in state.chance_outcomes())
    values = [best_play(state.child(action)) for action in state.legal_actions()]
    return max(values, key=lambda value: value[state.current_player()])


@pytest.mark.parametrize("rule", ["gumbel", "puct"])
@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("tic_tac_toe", 3),
        (BOXES, 6),
        ("pig(winscore=5,horizon=6,diceoutcomes=3)", 1),
        ("pig(players=3,winscore=4,horizon=7,diceoutcomes=3)", 2),
    ],
)
def test_a_whole_search_solves_the_game_whatever_the_network_says(engine, name, moves, rule):
    game, player = engine(name).game, engine(name, rule=rule).start()
    for state in (after_random_moves(game, moves, seed) for seed in range(8)):
        if len(game.moves(state)) > 1:
            best, seat = player.analyze(state, EVERYTHING).choices[0], state.current_player()
            assert best.value == pytest.approx(best_play(state)[seat], abs=1e-5)
            assert best.value == pytest.approx(
                best_play(game.play(state, best.move))[seat], abs=1e-5
            )


def test_each_listed_move_is_searched_even_beside_a_move_that_wins_at_once(engine):
    net = engine("tic_tac_toe")
    choices = net.start().analyze(net.game.parse({"history": [0, 3, 1, 4]}), Budget(), 0).choices
    assert [(c.move, c.value, c.proven) for c in choices[:2]] == [("2", 1, "win"), ("5", 0, "draw")]
    assert [choice.proven for choice in choices[2:]] == ["loss"] * 3


def test_a_node_is_one_evaluation_of_the_move_that_the_policy_favours(engine):
    net = engine("connect_four")
    game, state = net.game.policy_game, net.game.parse({"history": [3, 3, 2]})
    favourite = net.network.reference(game.features_at(state)[None])[0, 1:].argmax()
    value = -net.network.reference(game.features_at(state.child(favourite))[None])[0, 0].clip(-1, 1)
    analysis = net.start().analyze(state, Budget(nodes=2), top=0)
    assert (analysis.nodes, analysis.choices[0].move) == (2, str(favourite))
    assert [c.value for c in analysis.choices] == [pytest.approx(value, abs=0.01), *[None] * 6]


def test_a_policy_network_over_seat_0s_features_still_plays(random_network):
    game = OpenSpielGame("connect_four")
    network = random_network(game.features, (32,), extra_heads=game.policy_heads[1:])
    before, state = game.parse({"history": [3, 3]}), game.parse({"history": [3, 3, 2]})
    favourite = network.reference(game.successors(before).features)[2, 1:].argmax()
    value = -network.reference(game.successors(state).features)[favourite, 0].clip(-1, 1)
    (best,) = TreeNet(plays=game, net=network).start().analyze(state, Budget(nodes=2)).choices
    assert (best.move, best.value) == (str(favourite), pytest.approx(value, abs=0.01))


@pytest.mark.parametrize("backend", ["torch", "triton"])
@pytest.mark.parametrize("game", ["othello", "pig(players=3)", ConnectFour()], ids=str)
def test_a_batch_on_any_back_end_gives_each_position_its_own_answer(engine, game, backend):
    pytest.importorskip(backend)
    alone, batched = engine(game, backend="cpu"), engine(game, backend=backend)
    states = [after_random_moves(alone.game, moves, moves) for moves in (4, 9, 14)]
    budget, player = Budget(nodes=20 if backend == "torch" else 3), alone.start()
    assert batched.batch_size == 256
    for state, found in zip(states, batched.start().analyze_many(states, budget), strict=True):
        wanted = player.analyze(state, budget)
        assert (found.nodes, found.choices[0].move) == (wanted.nodes, wanted.choices[0].move)
        assert found.choices[0].value == pytest.approx(wanted.choices[0].value, abs=0.02)


def test_compiled_rules_prove_what_openspiels_do(engine):
    compiled, spiel = (
        CompiledNet(plays=ConnectFour(), net=engine(ConnectFour()).net),
        engine("connect_four"),
    )
    check_engine(compiled, positions=3)
    players, verdicts = [compiled.start(), spiel.start()], set()
    for seed in range(12):
        state = spiel.game.initial()
        while len(state.history()) < 32:  # random moves that do not end the game
            rng = random.Random(f"{seed} {state.history()}")
            going = [c for c in map(state.child, state.legal_actions()) if not c.is_terminal()]
            state = rng.choice(going or [state.child(state.legal_actions()[0])])
        if len(state.legal_actions()) > 1:
            positions = compiled.game.parse({"history": state.history()}), state
            ours, theirs = (
                p.analyze(s, EVERYTHING).choices[0] for p, s in zip(players, positions, strict=True)
            )
            assert ours.proven == theirs.proven is not None
            verdicts.add(ours.proven)
    assert verdicts


def test_a_batch_pools_its_time(engine):
    net, ticks = engine("othello"), itertools.count()
    player = net.start()
    player.seconds = lambda: next(ticks) / 1000
    player.analyze_many([net.game.initial()] * 4, Budget(time_ms=3))
    assert 9 <= next(ticks) <= 13


def test_rollouts_stand_in_for_a_network_that_training_found_worse(engine):
    net = engine("hex(board_size=3)")
    worse = replace(net, net=replace(net.network, training={"rollouts": 1.0}))
    blind, *rolling = (
        one.start().analyze(net.game.initial(), Budget(nodes=150)).choices[0]
        for one in (net, worse, replace(net, rollouts=1))
    )
    assert rolling[0] == rolling[1] != blind
    assert rolling[0].value > 0.3  # the first player wins


def test_training_finds_out_whether_the_network_is_worse_than_rollouts(engine):
    net = engine("tic_tac_toe")
    source = TreeSelfPlay(plays=net.game, games=1, net=net.network)
    games = source.start()(range(60))
    rows = {"lag": np.concatenate([game["lag"] for game in games])}
    assert source.findings([rows]) == {"rollouts": 0.5}
    assert source.findings([rows, rows, {"lag": -rows["lag"]}]) == {"rollouts": 0}


def self_play(game, **settings):
    plain = {"opening_moves": 0, "symmetries": False, "policy": True}
    return TreeSelfPlay(plays=game, games=1, **plain | settings).start()


@pytest.mark.parametrize("rule", ["gumbel", "puct"])
def test_rows_mark_illegal_moves_and_depend_on_the_seed_alone(rule):
    play = self_play(OpenSpielGame("tic_tac_toe"), rule=rule)
    games = play(range(10))
    np.testing.assert_equal(play([7])[0], games[7])
    for rows in games:
        assert np.array_equal(rows["policy"] >= 0, rows["features"][:, :9] == 1)
        assert np.allclose(rows["policy"].clip(min=0).sum(axis=1, dtype=float), 1, atol=0.01)
    assert len({rows["policy"][0].tobytes() for rows in games}) > 5


def test_a_move_under_the_playout_cap_gives_no_row():
    game = OpenSpielGame("hex(board_size=4)")
    full, capped = (
        sum(len(rows["eval"]) for rows in self_play(game, fast_share=share)(range(20)))
        for share in (0, 0.75)
    )
    assert 0.2 < capped / full < 0.45


def test_a_mirrored_row_has_the_mirrored_policy():
    game = OpenSpielGame("connect_four")
    plain, both = (self_play(game, symmetries=on)([0])[0] for on in (False, True))
    assert np.array_equal(both["policy"], np.vstack([plain["policy"], plain["policy"][:, ::-1]]))
    boards = both["features"][:, :126].reshape(2, -1, 18, 7)
    assert np.array_equal(boards[0], boards[1, ..., ::-1])


@dataclass(frozen=True)
class Count(TreeGame):
    """Three seats add 1 or 2 in turn. Who reaches 7 gets 3 points. A position is (sum, seat)."""

    name, seats, move_names, max_points = "count", 3, ("1", "2"), 3.0
    features = FeatureSet(name, "sum", ("sum",), (7,), (3.0,))
    dump, draw = staticmethod(list), staticmethod(str)

    def parse(self, data):
        if not (isinstance(data, list) and len(data) == 2):
            raise UserError("not a position")
        return tuple(data)

    def initial(self):
        return 0, 0

    def to_move(self, position):
        return position[1]

    def moves(self, position):
        return [] if position[0] >= 7 else ["1", "2"]

    def play(self, position, move):
        if move not in self.moves(position):
            raise UserError("not a move")
        return position[0] + int(move), (position[1] + 1) % 3

    def outcomes(self, position):
        points = [3.0 * ((seat + 1) % 3 == position[1]) for seat in range(3)]
        return ranked(points, self.sides) if position[0] >= 7 else None

    def features_at(self, position):
        return np.array(position[:1], np.uint8)


def test_three_seats_in_plain_python_get_a_value_each_beginning_with_the_movers(engine):
    check_game(Count())
    (best,) = engine(Count()).start().analyze((5, 1), Budget()).choices
    assert (best.move, best.value, best.proven) == ("2", 2, None)
    for rows in self_play(Count(), random_moves=0)(range(5)):
        assert rows["eval"][-2:].tolist() == [[-1, 2, -1], [2, -1, -1]]


def test_a_setting_or_a_network_that_does_not_fit_is_refused(engine, random_network):
    game = OpenSpielGame("tic_tac_toe")
    with pytest.raises(UserError, match="rule applies only to a network with a policy head"):
        TreeNet(plays=game, net=random_network(game.features, (16,)), rule="gumbel").start()
    with pytest.raises(UserError, match="fast_share applies only"):
        self_play(game, policy=False, fast_share=0.5)
    with pytest.raises(UserError, match=r"count needs \['seats \(3\)', 'policy \(2\)'\]"):
        TreeNet(plays=Count(), net=random_network(Count.features, (16,))).start()
    with pytest.raises(UserError, match=r"depth, search.* policy head"):
        CompiledNet(plays=ConnectFour(), net=engine(ConnectFour()).net, depth=2).start()
