"""What the search does beyond plain alpha-beta: it may guess more, and must never prove less."""

import functools
import json
from dataclasses import replace
from pathlib import Path

import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import OUTLOOK, RAW
from plyground.engines.azul.game import Azul
from plyground.engines.azul.rules.state import pile
from plyground.engines.azul.tactics import Tactics
from plyground.engines.interface import Budget
from plyground.errors import UserError

GAME = Azul()
NO_DEALS, FULL_WIDTH = Tactics(deals=0), Tactics.full_width()


def analysis(player, state, nodes, top=1):
    player.new_game(0)
    return player.analyze(state, Budget(nodes), top)


def players(*tactics):
    return [AzulClassic(search=each).start() for each in tactics]


def late(played, moves):
    return [state for state in played if 2 < len(GAME.moves(state)) <= moves]


def test_pruning_solves_a_round_to_the_same_values(played):
    exact, pruned = players(FULL_WIDTH, NO_DEALS)
    for state in late(played, 22):
        wanted, found = (analysis(p, state, 10**8, 3).choices for p in (exact, pruned))
        assert [choice.value for choice in found] == [choice.value for choice in wanted]


def test_what_a_short_search_proves_is_true(played):
    exact, pruned = players(FULL_WIDTH, Tactics())
    answers = [(state, analysis(pruned, state, 1500).choices[0]) for state in late(played, 30)]
    proofs = [(state, best) for state, best in answers if best.proven]
    assert len(proofs) > 20
    for state, best in proofs:
        truth = {c.move: c.proven for c in analysis(exact, state, 10**8, 0).choices}
        assert truth[best.move] == best.proven


@pytest.mark.parametrize("change", [{"reduction": 0.8}, {"futility": 0.7}])
def test_pruning_reaches_deeper(played, change):
    exact, pruned = players(FULL_WIDTH, replace(FULL_WIDTH, **change))
    early = [state for state in played if len(GAME.moves(state)) > 40][::5]
    shallow, deep = (sum(analysis(p, s, 20_000).depth for s in early) for p in (exact, pruned))
    assert deep > shallow + len(early) / 3


def test_an_unfinished_iteration_gives_a_value_of_the_next_depth(played):
    whole, partial = players(FULL_WIDTH, replace(FULL_WIDTH, unfinished=True))
    changed = 0
    for state in played[::6]:
        before, after = (analysis(player, state, 1000) for player in (whole, partial))
        if (best := after.choices[0]) != before.choices[0]:
            deeper = AzulClassic(depth=before.depth + 1).start()
            values = {c.move: c.value for c in analysis(deeper, state, 10**8, 0).choices}
            assert best.value == values[best.move]
            changed += best.move != before.choices[0].move
    assert changed >= 3


@functools.cache
def one_ply_player():
    return AzulClassic(depth=1, table_mb=1).start()


def greedy_round(state):
    """Seat 0's value after a round of one-ply moves, or None if one of them was a tie."""
    player = one_ply_player()
    while moves := GAME.moves(state, merge_twins=True):
        ranked = [c for c in analysis(player, state, 10**8, 0).choices if c.move in moves]
        if len(ranked) > 1 and ranked[0].value == ranked[1].value:
            return None
        value = ranked[0].value * (1 - 2 * GAME.to_move(state))
        state = GAME.play(state, ranked[0].move)
    return value


def test_sampled_deals_choose_the_close_move_with_the_best_next_round(played):
    """With only red in the bag, every deal is the same and a playout can be repeated."""
    (sampling,), compared, changed = players(replace(FULL_WIDTH, deals=400)), 0, 0
    for state in late(played, 12):
        state, sign = state.copy(), 1 - 2 * GAME.to_move(state)
        state["bag"] = pile([0, 0, 20, 0, 0])
        listed = analysis(sampling, state, 10**8, 0).choices
        close = [choice for choice in listed if choice.value > listed[0].value - 2]
        if not 1 < len(close) <= 4 or any(choice.proven for choice in listed):
            continue
        ends = [functools.reduce(GAME.play, choice.line, state) for choice in close]
        playouts = [greedy_round(GAME.chance(end, 0, 0)) for end in ends]
        if None not in playouts and not any(map(GAME.outcome, ends)):
            both = zip(close, playouts, strict=True)
            worth = {c.move: 100 * c.value + 400 * sign * playout for c, playout in both}
            chosen = analysis(sampling, state, 10**8).choices[0]
            assert worth[chosen.move] == pytest.approx(max(worth.values()))
            compared, changed = compared + 1, changed + (chosen.move != listed[0].move)
    assert compared >= 10 and changed >= 3


def test_each_listed_value_is_that_of_the_position_after_the_move():
    state = GAME.parse(json.loads((Path(__file__).parents[3] / "examples/azul.json").read_text()))
    state = GAME.play(GAME.play(state, "F3 red->3"), "C black->2")
    player = AzulNet().start()
    for top in (5, 0):
        for choice in analysis(player, state, 30_000, top).choices:
            after = analysis(player, GAME.play(state, choice.move), 30_000).choices[0]
            assert choice.value == -after.value


def test_sampled_deals_keep_the_budget_and_repeat_exactly(played):
    plain, sampling = players(NO_DEALS, Tactics())
    changed = 0
    for state in late(played, 15)[::4]:
        found = analysis(sampling, state, 30_000)
        assert found.nodes <= 30_020
        assert found == analysis(sampling, state, 30_000)
        changed += found.choices[0].move != analysis(plain, state, 30_000).choices[0].move
    assert changed >= 3


@pytest.mark.parametrize(("features", "hidden"), [(OUTLOOK, (64, 16)), (RAW, (50, 20, 7))])
def test_plain_inference_gives_the_same_search(played, random_network, features, hidden):
    engine = AzulNet(net=random_network(features, hidden, scale=10), backend="cpu")
    fast, slow = engine.start(), replace(engine, inference="plain").start()
    for state in played[::25]:
        assert analysis(slow, state, 12_000, 2) == analysis(fast, state, 12_000, 2)


@pytest.mark.parametrize(
    "settings",
    [
        {"depth": 3, "search": Tactics(futility=2)},
        {"batch": 8, "search": Tactics(futility=2)},
        {"batch": 8, "inference": "plain"},
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(settings):
    with pytest.raises(UserError, match="does not apply"):
        AzulNet(backend="cpu", **settings)
