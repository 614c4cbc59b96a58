"""Real searches through each back end."""

from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import SCORED
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.interface import Budget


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
        positions = [p for p in positions if 4 < len(engine.game.moves(p)) <= 14][:6]
    assert_same_moves(engine, backend, positions, near_tie=0.04)


@pytest.mark.parametrize(("backend", "ply"), [("torch", 0), ("torch", 1), ("triton", 1)])
def test_backgammon(random_network, backend, ply):
    pytest.importorskip(backend)
    network = random_network(HANDMADE, (48, 16), "outcomes")
    engine = BgNet(net=network, backend="cpu", ply=ply, keep=None, margin=None)
    assert_same_moves(engine, backend, list(random_play(engine.game, 8)), near_tie=0.003)
