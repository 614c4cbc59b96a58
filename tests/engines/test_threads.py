"""Several threads on one position, in Azul's search and the compiled games'."""

import random
from dataclasses import replace

import joblib
import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.tactics import Tactics
from plyground.engines.connect_four.engine import ConnectFourNet
from plyground.engines.interface import Budget
from plyground.errors import UserError

ENGINES = [AzulClassic(search=Tactics(deals=0), table_mb=1), ConnectFourNet(table_mb=1)]
each_engine = pytest.mark.parametrize("engine", ENGINES, ids=lambda engine: engine.name)


def solvable(game, seed):
    """A few moves before the end of Azul's first round, or a board of Connect Four half full."""
    rng, position = random.Random(seed), game.chance(game.initial(), seed, 0)
    for _ in range(7 if game.name == "azul" else 24):
        following = [game.play(position, move) for move in game.moves(position)]
        position = rng.choice([each for each in following if game.moves(each)] or [position])
    return position


@each_engine
def test_threads_solve_a_position_to_the_same_values(engine):
    one, three = engine.start(), replace(engine, threads=3).start()
    for seed in range(8):
        position = solvable(engine.game, seed)
        wanted, found = (
            {c.move: (c.value, c.proven) for c in p.analyze(position, Budget(2_000_000), 0).choices}
            for p in (one, three)
        )
        assert found == wanted
    three.close()


@each_engine
def test_analysis_uses_every_core_unless_its_budget_is_in_nodes(engine, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    position = engine.game.chance(engine.game.initial(), 0, 0)

    def nodes(player, budget):
        found = player.analyze(position, budget)
        player.close()
        return found.nodes

    shallow, counted = type(engine)(depth=1, table_mb=1), Budget(nodes=3000)
    alone = nodes(shallow.start(), Budget())
    assert nodes(shallow.start_for_analysis(), Budget()) == 2 * alone
    assert nodes(replace(shallow, threads=1).start_for_analysis(), Budget()) == alone
    assert nodes(replace(shallow, threads=3).start(), counted) == 3 * alone
    repeated = engine.start_for_analysis().analyze(position, counted)
    assert repeated == engine.start().analyze(position, counted)


def test_the_batched_search_refuses_threads():
    with pytest.raises(UserError, match="threads does not apply"):
        AzulNet(batch=4, threads=2)
