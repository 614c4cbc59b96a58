import itertools
from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import RAW, SCORED, encode
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.engines.conformance import check_engine
from plyground.engines.interface import Budget
from plyground.errors import UserError

GAME = Azul()


@pytest.fixture(scope="module")
def network(random_network):
    return random_network(SCORED, (32, 16), scale=10)


@pytest.fixture(scope="module")
def positions():
    """Every position of two whole games."""
    rng, found = np.random.default_rng(0), []
    for seed in range(2):
        position = GAME.initial()
        while not GAME.outcome(position):
            found.append(GAME.chance(position, seed, 0))
            moves = GAME.moves(found[-1])
            placing = [move for move in moves if "floor" not in move] or moves
            position = GAME.play(found[-1], rng.choice(placing))
    return found


def player(network, **settings):
    return AzulNet(net=network, backend="cpu", **{"batch": 16} | settings).start()


def minimax(network, position, move, depth):
    """The move's value for its mover, from the rules and the float64 network alone."""
    after, seat = GAME.play(position, move), GAME.to_move(position)
    if outcome := GAME.outcome(after):
        return outcome.points * (1 - 2 * seat)
    if depth > 1 and (replies := GAME.moves(after)):
        return -max(minimax(network, after, reply, depth - 1) for reply in replies)
    value = network.reference(encode(after, SCORED))[0, 0]
    return value if GAME.to_move(after) == seat else -value


@pytest.mark.parametrize("depth", [1, 2, 3, 5])
def test_every_move_has_its_minimax_value(network, positions, depth):
    searcher, proven = player(network, depth=depth), 0
    for position in (p for p in positions if len(GAME.moves(p)) <= 9):
        choices = searcher.analyze(position, Budget(), top=0).choices
        wanted = {move: minimax(network, position, move, depth) for move in GAME.moves(position)}
        assert {c.move: c.value for c in choices} == pytest.approx(wanted, abs=0.05)
        proven += choices[0].proven is not None
    assert proven


@pytest.mark.parametrize(("features", "depth"), [(SCORED, 2), (SCORED, 3), (RAW, 3), (SCORED, 4)])
def test_it_agrees_with_the_single_position_search(random_network, positions, features, depth):
    network = random_network(features, (32, 16), scale=10)
    single = player(network, depth=depth, batch=1)
    positions = [p for p in positions if depth < 4 or len(GAME.moves(p)) <= 30]
    found = player(network, depth=depth).analyze_many(positions, Budget())
    for position, analysis in zip(positions, found, strict=True):
        single.new_game(0)
        wanted, best = single.analyze(position, Budget()).choices[0], analysis.choices[0]
        if len(GAME.moves(position)) > 1 and position["round"] < 5:  # the margin alone counts here
            assert best.value == pytest.approx(wanted.value, abs=0.011)


def test_the_best_few_are_the_head_of_the_whole_list(network, positions):
    searcher = player(network, depth=2)
    for position in positions[::5]:
        few, every = (searcher.analyze(position, Budget(), top).choices for top in (3, 0))
        assert sorted(c.move for c in every) == sorted(GAME.moves(position))
        assert [c.value for c in few] == [c.value for c in every[:3]]


def test_the_line_leads_to_the_value(network, positions):
    found = player(network).analyze_many(positions, Budget())
    for position, analysis in zip(positions, found, strict=True):
        *before, last = analysis.choices[0].line
        for move in before:
            position = GAME.play(position, move)
        value = minimax(network, position, last, 1) * (-1) ** len(before)
        assert analysis.choices[0].value == pytest.approx(value, abs=0.05)
    assert found[0].depth == 3


def test_a_result_does_not_depend_on_the_rest_of_the_batch(network, positions):
    budget = Budget(nodes=3000)
    together = player(network, batch=64).analyze_many(positions, budget)
    assert player(network, batch=3).analyze_many(positions[::-1], budget)[::-1] == together
    assert max(analysis.nodes for analysis in together) < 3000 + 256


def test_the_first_ply_ends_however_small_the_budget(network, positions):
    for budget in (Budget(nodes=1), Budget(time_ms=0.001)):
        analysis = player(network).analyze(positions[0], budget, top=0)
        assert (analysis.depth, len(analysis.choices)) == (1, len(GAME.moves(positions[0])))


def test_a_batch_pools_its_time(network, positions):
    searcher = AzulNet(net=network, backend="cpu", batch=16).new_player(table_mb=4)
    ticks = itertools.count()
    searcher.seconds = lambda: next(ticks) / 1000
    searcher.analyze_many([positions[0]] * 8, Budget(time_ms=5))
    assert 30 <= next(ticks) <= 42


def test_gendata_gives_each_seed_the_same_rows_in_any_batch(network):
    engine = AzulNet(net=network, backend="cpu", batch=4, depth=3)
    source = AzulPositions(engine=engine, games=3, nodes=None)
    together = source.start()([5, 6, 7])[1]
    alone = replace(source, engine=replace(engine, batch=2)).start()([6])[0]
    assert len(alone["eval"]) > 30
    np.testing.assert_equal(together, alone)


def test_it_conforms(network):
    check_engine(AzulNet(net=network, backend="cpu", batch=4))


def test_the_back_end_picks_the_search(network):
    sizes = [AzulNet(net=network, backend=b).batch_size for b in ("auto", "cpu", "torch")]
    assert sizes == [1, 1, 256]
    with pytest.raises(UserError, match="backend=torch needs batch=2"):
        AzulNet(net=network, backend="torch", batch=1)
    with pytest.raises(UserError, match="table_mb does not apply"):
        AzulNet(net=network, batch=8, table_mb=16)
