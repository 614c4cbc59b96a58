"""Each kernel against the host's code."""

import numpy as np
import pytest

from plyground.engines.backgammon import features
from plyground.engines.backgammon.device import tuning
from plyground.engines.backgammon.device.boards import fetch_boards, send_boards
from plyground.engines.backgammon.device.moves import generate
from plyground.engines.backgammon.device.network import OneKernel, TwoKernels, encode
from plyground.engines.backgammon.device.runtime import fetch, send
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.backgammon.rules.board import ROLLS, make_board, turned
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.errors import RunError

RULE_CASES = {
    "8N4ZAAbg/xMAIA 62": 1,  # both dice must be played
    "8P8BAwD/PwAAIA 65": 1,  # only one die plays, so the higher
    "4P8PAAAHAAAAAA 11": 1,  # one turn bears off all three checkers
    "4AMAgAgAAAAAAA 42": 2,  # the last checker stays on the 1 or on the 2
    "4P8PAAABAAAAAA 21": 1,  # wins a gammon
    "4P8HABABAAAAAA 65": 1,  # wins a backgammon
}


def scattered_boards(count):
    """Checkers thrown on a few places each: crowded bars, blocks, and bear-offs under contact."""
    rng, boards = np.random.default_rng(0), []
    while len(boards) < count:
        mine = rng.choice(np.arange(1, rng.choice([7, 10, 26])), rng.integers(1, 7), replace=False)
        free = [place for place in range(1, 26) if 25 - place not in mine]
        his = rng.choice(free[: rng.choice([4, 25, 25])], 8)
        sides = (rng.choice(places, rng.integers(1, 16)) for places in (mine, his))
        boards.append(
            make_board(*(dict(zip(*np.unique(s, return_counts=True), strict=True)) for s in sides))
        )
    return np.array(boards)


def assert_same_results(boards, dice):
    found = generate(send_boards(boards), send(dice), 2**24)
    wanted = [legal_results(board, tuple(roll)) for board, roll in zip(boards, dice, strict=True)]
    counts = np.bincount(fetch(found.jobs))
    np.testing.assert_array_equal(counts, [len(one.plays) for one in wanted])
    results, plays = (np.concatenate(column) for column in zip(*wanted, strict=True))
    np.testing.assert_array_equal(fetch_boards(found.boards), results)
    np.testing.assert_array_equal(fetch(found.plays).view(np.uint32), plays)
    return counts


def test_the_rule_cases():
    counts = assert_same_results(*stacked([BACKGAMMON.parse(case) for case in RULE_CASES]))
    assert counts.tolist() == list(RULE_CASES.values())


def test_thousands_of_turns_have_the_hosts_results_and_plays(positions):
    played, dice = stacked(positions)
    widest = make_board(dict.fromkeys(range(10, 25), 1), {24: 2})
    scattered = np.concatenate([scattered_boards(400), widest[None]])
    boards = np.concatenate([played, np.repeat(scattered, len(ROLLS), axis=0)])
    dice = np.concatenate([dice[:, ::-1], np.tile(ROLLS, (len(scattered), 1))])
    assert len(boards) > 9000
    assert_same_results(boards, dice)


@pytest.mark.parametrize("feature_set", features.FEATURE_SETS, ids=lambda one: one.name)
def test_inputs_equal_the_hosts(boards, feature_set):
    both = np.concatenate([boards, scattered_boards(500), turned(scattered_boards(500))])
    found = fetch(encode(send_boards(both), feature_set))
    np.testing.assert_array_equal(found, features.encode(both, feature_set))


@pytest.mark.parametrize("way", [OneKernel, TwoKernels])
def test_the_shipped_networks_match_float64(boards, way):
    engine, boards = BgNet(backend="cpu"), np.tile(boards, (4, 1, 1))  # more than one program takes
    for network in filter(None, (engine.network, engine.picker_network)):
        rows = features.encode(boards, BACKGAMMON.feature_set(network.features))
        found = fetch(way(network).outputs(send_boards(boards)))
        np.testing.assert_allclose(found, network.reference(rows), atol=0.01)


@pytest.mark.parametrize("head", ["outcomes", "scalar"])
def test_static_values_follow_the_rules_and_the_bearoff_table(random_network, boards, head):
    network = random_network(features.BOARD_ONLY, (200, 24), head, scale=1.5)
    won = [legal_results(BACKGAMMON.parse(case).board, (6, 6)).boards[0] for case in RULE_CASES]
    no_gammon = BACKGAMMON.parse("mxmAQ4PbAQAAAA").board
    some = np.concatenate([boards[::3], scattered_boards(300), won, [no_gammon]])
    some = np.concatenate([some, turned(some)])
    found = fetch(OneKernel(network).values(send_boards(some))[0])
    wanted = BgNet(net=network, backend="torch").start().search.values(some)
    np.testing.assert_allclose(found, wanted, atol=0.01)
    is_known = (some[:, :, 0] == 15).any(axis=1) | ~some[:, :, 7:].any(axis=(1, 2))
    assert is_known.sum() > 50 and {-3, -2, -1, 1, 2, 3} <= set(found[is_known, 0])
    np.testing.assert_allclose(found[is_known], wanted[is_known], atol=1e-6)
    np.testing.assert_array_equal(found[~is_known] == 0, wanted[~is_known] == 0)


def test_the_tuner_takes_the_faster_way_of_those_that_are_right(exact_net, monkeypatch):
    def chosen(*wrong_ways):
        monkeypatch.setattr(tuning, "_chosen", {})
        for way in wrong_ways:
            monkeypatch.setattr(way, "write_outputs", lambda self, boards, out: out.zero_())
        return type(tuning.tuned(exact_net))

    times, results = iter([2.0, 1.0, 2.0]), tuning._checked_results()[::9]
    monkeypatch.setattr(tuning, "_checked_results", lambda: results)
    monkeypatch.setattr("triton.testing.do_bench", lambda *_, **__: next(times))
    assert (chosen(), chosen(TwoKernels)) == (TwoKernels, OneKernel)
    with pytest.raises(RunError, match="wrong values"):
        chosen(OneKernel)
