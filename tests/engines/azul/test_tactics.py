"""What the search does beyond plain alpha-beta: it may guess more, and must never prove less."""

from dataclasses import replace

import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import OUTLOOK, RAW
from plyground.engines.azul.game import Azul
from plyground.engines.azul.rules.state import pile
from plyground.engines.azul.tactics import FULL_WIDTH, Tactics
from plyground.engines.interface import Budget
from plyground.errors import UserError

GAME = Azul()
NO_DEALS = Tactics(deals=0)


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


def greedy_round(state):
    """Seat 0's value after a round of one-ply moves, or None if one of them was a tie."""
    player = AzulClassic(depth=1).start()
    while moves := GAME.moves(state, merge_twins=True):
        ranked = [c for c in analysis(player, state, 10**8, 0).choices if c.move in moves]
        if len(ranked) > 1 and ranked[0][1::2] == ranked[1][1::2]:
            return None
        value = ranked[0].value * (1 - 2 * GAME.to_move(state))
        state = GAME.play(state, ranked[0].move)
    return value


def test_sampled_deals_move_close_values_towards_the_next_rounds(played):
    """With only red in the bag, every deal is the same and a playout can be repeated."""
    plain, sampling = players(FULL_WIDTH, replace(FULL_WIDTH, deals=2000))
    compared = 0
    for state in late(played, 12)[::2]:
        state = state.copy()
        state["bag"] = pile([0, 0, 20, 0, 0])
        before = analysis(plain, state, 10**8, 0).choices
        after = {c.move: c for c in analysis(sampling, state, 10**8, 0).choices}
        ends = []
        for choice in (c for c in before if after[c.move].value != c.value):
            end = state
            for move in after[choice.move].line:
                end = GAME.play(end, move)
            playout = greedy_round(GAME.chance(end, 0, 0))
            ends.append((choice.value, after[choice.move].value, playout))
        if len(ends) > 1 and None not in (*ends[0], *ends[1]):
            was, now, gap = (a - b for a, b in zip(*ends[:2], strict=True))
            surprise = gap * (1 - 2 * GAME.to_move(state)) - was
            assert now - was == pytest.approx(surprise, rel=0.06, abs=0.03)
            compared += 1
    assert compared >= 10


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
