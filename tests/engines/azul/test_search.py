import numpy as np
import pytest

from plyground.engines.azul.classic import Weights
from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import BAG, OUTLOOK, RAW, SCORED, encode
from plyground.engines.azul.game import Azul
from plyground.engines.azul.tactics import Tactics
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.interface import Budget

from . import plain

GAME = Azul()
WIN = 10_000


def minimax(state, depth, evaluate):
    """Each move's value for the mover, with WIN added to a win's margin."""
    seat, values = GAME.to_move(state), {}
    for move in GAME.moves(state):
        child = GAME.play(state, move)
        if outcome := GAME.outcome(child):
            values[move] = (WIN * (2 * outcome.score - 1) + outcome.points) * (1 - 2 * seat)
            continue
        leaf = depth == 1 or not GAME.moves(child)
        value = evaluate(child) if leaf else max(minimax(child, depth - 1, evaluate).values())
        values[move] = value if GAME.to_move(child) == seat else -value
    return values


def searched(player, state, top=0):
    player.new_game(0)
    bonus = {"win": WIN, "loss": -WIN}
    choices = player.analyze(state, Budget(), top).choices
    return {choice.move: choice.value + bonus.get(choice.proven, 0) for choice in choices}


def fresh(network):
    evaluator, features = CpuEvaluator(network), GAME.feature_set(network.features)
    return lambda state: float(evaluator(encode(state, features))[0, 0])


def with_at_most(played, moves):
    return [state for state in played if len(GAME.moves(state)) <= moves]


@pytest.mark.parametrize("features", [RAW, SCORED], ids=["raw", "scored"])
def test_features_match_their_plain_definition(played, features):
    assert (len(RAW), len(SCORED)) == (118, 170)
    expected = [plain.features(GAME.dump(state), features is SCORED) for state in played]
    np.testing.assert_array_equal(encode(np.concatenate(played), features), expected)


@pytest.mark.parametrize(
    ("bag", "quarters"),
    [
        ({"blue": 16, "red": 16, "white": 8}, [32, 0, 32, 0, 16]),
        ({"blue": 7, "yellow": 13}, [28, 52, 0, 0, 0]),
        ({"black": 10}, [8, 8, 8, 48, 8]),  # the other ten come from the lid
    ],
)
def test_the_bag_features_are_the_next_deals_expected_tiles(bag, quarters):
    data = GAME.dump(GAME.initial())
    state = GAME.parse({key: data[key] for key in data.keys() - {"lid"}} | {"bag": bag})
    assert encode(state, BAG)[0].tolist() == [*encode(state, SCORED)[0], *quarters]


def test_the_outlook_features_match_their_plain_definition(played):
    states = np.concatenate(played)
    expected = np.hstack([encode(states, BAG), [plain.outlook(GAME.dump(s)) for s in played]])
    np.testing.assert_array_equal(encode(states, OUTLOOK), expected)


def test_the_classic_evaluation_is_the_fifteen_terms(played):
    player = AzulClassic(depth=1, weights=Weights(*plain.PUBLISHED)).start()
    for state in played[::9] + with_at_most(played, 6):
        expected = minimax(state, 1, lambda child: plain.classic(GAME.dump(child)) / 100)
        assert searched(player, state) == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize(
    ("features", "hidden"),
    [(SCORED, (64, 16)), (RAW, (32, 16)), (BAG, (100, 40, 7)), (OUTLOOK, (64, 16))],
)
@pytest.mark.parametrize(("depth", "moves", "every"), [(1, 150, 5), (2, 40, 25), (4, 11, 8)])
def test_incremental_search_equals_minimax_on_fresh_evaluations(
    played, random_network, features, hidden, depth, moves, every
):
    # At this scale the last bit of an activation is worth more than the search's hundredth.
    network = random_network(features, hidden, scale=200)
    engine = AzulNet(net=network, round_end_net=None, depth=depth, backend="cpu")
    player, evaluate = engine.start(), fresh(network)
    for state in with_at_most(played, moves)[::every]:
        expected = minimax(state, depth, evaluate)
        assert searched(player, state) == pytest.approx(expected, abs=0.0051)  # in hundredths
        best = sorted(expected.values(), reverse=True)[:3]
        assert list(searched(player, state, 3).values()) == pytest.approx(best, abs=0.0051)


def test_a_solved_round_equals_minimax_whatever_was_searched_before(played):
    player = AzulClassic(search=Tactics(deals=0), weights=Weights(*plain.PUBLISHED)).start()
    late = [s for s in with_at_most(played, 9) if not any(GAME.dump(s)["factories"])]
    assert len(late) > 50
    for state in late:
        expected = minimax(state, 20, lambda child: plain.classic(GAME.dump(child)) / 100)
        (best,) = player.analyze(state, Budget(nodes=10**7)).choices
        bonus = {"win": WIN, "loss": -WIN}.get(best.proven, 0)
        assert best.value + bonus == pytest.approx(max(expected.values()), abs=0.011)


def test_lines_are_legal_and_twins_get_their_own(played):
    player = AzulClassic().start()
    twins = [s for s in played if len(GAME.moves(s, merge_twins=True)) < len(GAME.moves(s))]
    assert twins
    for state in twins[::4]:
        choices = player.analyze(state, Budget(nodes=30_000), top=0).choices
        assert sorted(choice.move for choice in choices) == sorted(GAME.moves(state))
        for choice in choices:
            position = state
            for move in choice.line:
                position = GAME.play(position, move)


def test_the_search_never_sees_the_bag(played):
    player = AzulClassic(depth=4).start()
    for state in played[::60]:
        data = GAME.dump(state)
        swapped = GAME.parse(data | {"bag": data["lid"], "lid": data["bag"]})
        assert searched(player, state, 2) == searched(player, swapped, 2)


def test_the_node_budget_is_kept(played):
    player = AzulClassic().start()
    nodes = [player.analyze(state, Budget(nodes=1000)).nodes for state in played]
    assert 1000 <= max(nodes) <= 1002


def last_move(own, other):
    """White to line 1 ends the game, with 7 points less the token's 1."""
    blank = {"wall": ["....."] * 5, "lines": [{}] * 5, "floor": 0}
    players = [blank | {"score": own, "wall": ["BYRK.", *["....."] * 4]}, blank | other]
    turn = {"round": 5, "toMove": 0, "nextFirst": 0, "tokenInCenter": True}
    return GAME.parse(turn | {"factories": [[]] * 5, "center": ["white"], "players": players})


def test_a_certain_win_beats_a_greater_guess():
    weights = Weights(token=5000)
    choices = (
        AzulClassic(weights=weights).start().analyze(last_move(10, {"score": 15}), Budget(), 2)
    )
    best, second = choices.choices
    assert (best.move, best.value, best.proven) == ("C white->1", 1, "win")
    assert second.value > 1 and second.proven is None


def test_a_shared_win_is_a_proven_draw():
    other = {
        "score": 9,
        "wall": ["BYRK.", *["....."] * 4],
        "lines": [{"color": "white", "count": 1}, *[{}] * 4],
    }
    best = AzulClassic().start().analyze(last_move(10, other), Budget()).choices[0]
    assert (best.move, best.value, best.proven) == ("C white->1", 0, "draw")
