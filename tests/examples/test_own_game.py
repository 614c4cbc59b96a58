"""examples/own_game, used as an outside package is: by `_target_` and `--config-dir`."""

import importlib
import random
from pathlib import Path

import pyspiel
import pytest

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.tree import TreeNet

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_game"
CONF = ("--config-dir", EXAMPLE / "conf")


@pytest.fixture
def kalah(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module("kalah.game").Kalah()


def test_the_game_and_its_engines_conform(kalah, random_network):
    check_game(kalah)
    check_engine(importlib.import_module("kalah.greedy").Greedy())
    check_engine(TreeNet(plays=kalah, net=random_network(kalah.features, (16,))))


@pytest.mark.parametrize(
    ("part", "spoil", "reason"),
    [
        ("positions", lambda boards: boards[::-1], "must agree with moves"),
        ("features", lambda rows: rows + 1, "exceeds its limit"),
        ("finished", lambda ends: {}, "must hold the ends"),
    ],
)
def test_conformance_finds_a_fault_in_successors(kalah, monkeypatch, part, spoil, reason):
    sound = kalah.successors

    def spoilt(_, position):
        found = sound(position)
        return found._replace(**{part: spoil(getattr(found, part))})

    monkeypatch.setattr(type(kalah), "successors", spoilt)
    with pytest.raises(AssertionError, match=reason):
        check_game(kalah)


def test_the_rules_are_those_of_openspiels_mancala(kalah):
    rng = random.Random(0)
    for _ in range(30):
        ours, theirs = kalah.initial(), pyspiel.load_game("mancala").new_initial_state()
        while not theirs.is_terminal():
            seat = theirs.current_player()
            assert kalah.to_move(ours) == seat
            assert {int(move) + 7 * seat for move in kalah.moves(ours)} == {*theirs.legal_actions()}
            move = rng.choice(kalah.moves(ours))
            ours, theirs = kalah.play(ours, move), theirs.child(int(move) + 7 * seat)
        assert 2 * kalah.outcome(ours).score - 1 == theirs.returns()[0]


@pytest.mark.usefixtures("kalah")
def test_it_trains_and_plays(cli):
    quick = ("selfplay.generations=3", "data.games=60", "match=null", "trainer.threads=1")
    assert cli("train", *CONF, "model=kalah_mlp", *quick, "seed=1", "out=run").status == 0
    engines = ("engine@candidate=kalah_net", "engine@baseline=kalah_greedy")
    net = "candidate.net=run/net.safetensors"
    run = cli("arena", *CONF, *engines, net, "nodes=100", "pairs=30", "seed=1")
    assert run.report["verdict"] == "win"
