"""Real searches through each back end."""

from dataclasses import replace

import numpy as np
import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import SCORED
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.backgammon.search.expectimax import Search
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.interface import Budget
from plyground.runs.run import Run


def random_play(game, moves):
    rng, position = np.random.default_rng(3), game.initial()
    for turn in range(moves):
        position = game.chance(position, 3, turn)
        yield position
        position = game.play(position, rng.choice(game.moves(position)))


def assert_same_moves(engine, backend, positions, near_tie):
    found = replace(engine, backend=backend).start().analyze_many(positions, Budget())
    cpu, clear = engine.start(), 0
    for position, analysis in zip(positions, found, strict=True):
        listed, best = cpu.analyze(position, Budget(), top=0).choices, analysis.choices[0]
        assert best.value == pytest.approx(listed[0].value, abs=near_tie)
        rivals = [choice.move for choice in listed if choice.value >= listed[0].value - near_tie]
        assert best.move in rivals
        clear += len(rivals) == 1
    assert clear > len(positions) / 2


@pytest.mark.parametrize("backend", ["torch", "triton"])
def test_azul_three_plies_deep(random_network, backend):
    pytest.importorskip(backend)
    network = random_network(SCORED, (32, 16), scale=10)
    engine = AzulNet(net=network, backend="cpu", depth=3, batch=16)
    positions = list(random_play(engine.game, 45))
    if backend == "triton":  # the interpreter is slow
        positions = [p for p in positions if 4 < len(engine.game.moves(p)) <= 12][:4]
    assert_same_moves(engine, backend, positions, near_tie=0.04)


@pytest.mark.parametrize(("backend", "ply"), [("torch", 0), ("torch", 1), ("triton", 1)])
def test_backgammon(random_network, backend, ply):
    pytest.importorskip(backend)
    network = random_network(HANDMADE, (48, 16), "outcomes")
    engine = BgNet(net=network, backend="cpu", ply=ply, keep=None, margin=None)
    assert_same_moves(engine, backend, list(random_play(engine.game, 5)), near_tie=0.003)


class Deferred(CpuEvaluator):
    """Reads its rows only when waited for, as late as a GPU may."""

    in_flight = most_in_flight = most_rows = 0

    def submit(self, rows):
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        self.most_rows = max(self.most_rows, len(rows))

        def wait():
            self.in_flight -= 1
            return CpuEvaluator.submit(self, rows)()

        return wait


def test_backgammon_makes_one_batch_while_the_last_is_evaluated(random_network):
    network = random_network(HANDMADE, (48, 16), "outcomes")
    late, jobs = Deferred(network), stacked(list(random_play(BACKGAMMON, 30)))
    found, wanted = (Search(one).moves(*jobs, ply=1) for one in (late, CpuEvaluator(network)))
    np.testing.assert_equal(found, wanted)
    assert (late.most_in_flight, late.in_flight) == (2, 0)
    assert late.most_rows > late.batch_rows / 2


def test_a_timed_match_on_a_gpu_says_that_it_used_wall_time(random_network, monkeypatch):
    monkeypatch.setattr(CpuEvaluator, "clock", "wall")
    candidate = AzulNet(net=random_network(SCORED, (32, 16)), backend="cpu", batch=2, depth=1)
    arena = EloArena(candidate=candidate, baseline=AzulClassic(depth=1), pairs=1, time_ms=5)
    result = arena.run(Run(0))
    assert [result.engines[role]["clock"] for role in ("candidate", "baseline")] == ["wall", "cpu"]
    assert any("candidate was timed by wall time" in warning for warning in result.warnings)
