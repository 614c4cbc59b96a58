"""examples/own_game, used as an outside package is: by `_target_` and `--config-dir`."""

import importlib
import random
from dataclasses import replace
from pathlib import Path

import pyspiel
import pytest

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.interface import Budget
from plyground.engines.search.compiled import CompiledNet
from plyground.engines.search.tree import TreeNet
from plyground.errors import UserError

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_game"
CONF = ("--config-dir", EXAMPLE / "conf")


@pytest.fixture
def kalah(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module("kalah.game").Kalah()


def test_the_game_and_its_engines_conform(kalah, random_network):
    check_game(kalah)
    check_engine(importlib.import_module("kalah.greedy").Greedy())
    for search in (CompiledNet, TreeNet):
        check_engine(search(plays=kalah, net=random_network(kalah.features, (16,))))


def test_endings_get_the_margins_of_brute_force(kalah, random_network):
    def solve(position):
        if outcome := kalah.outcome(position):
            return outcome.points
        values = [solve(kalah.play(position, move)) for move in kalah.moves(position)]
        return min(values) if kalah.to_move(position) else max(values)

    player = CompiledNet(plays=kalah, net=random_network(kalah.features, (16,), scale=9)).start()
    for seat, board in (
        (0, [0, 1, 0, 0, 2, 1, 20, 0, 0, 1, 0, 1, 1, 21]),
        (1, [1, 0, 0, 3, 0, 0, 22, 0, 2, 0, 0, 2, 1, 17]),
    ):
        position = kalah.parse({"board": board, "seat": seat})
        for choice in player.analyze(position, Budget(nodes=10**6), top=0).choices:
            margin = solve(kalah.play(position, choice.move))
            assert choice.proven and choice.value == pytest.approx(
                -margin if seat else margin, abs=1e-9
            )


@pytest.mark.parametrize(
    ("part", "spoil", "reason"),
    [
        ("positions", lambda boards: boards[::-1], "must agree with moves"),
        ("features", lambda rows: rows + 1, "exceeds its limit"),
        ("features", lambda rows: rows * 0, "must vary"),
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


@pytest.mark.parametrize(
    ("part", "value", "reason"),
    [("labels", "same", "all differ"), ("limits", 999, "0 to 255"), ("typical", 0, "above 0")],
)
def test_features_that_could_not_be_learnt_are_refused(kalah, part, value, reason):
    for size, wanted in ((len(kalah.features), reason), (1, "for each label")):
        with pytest.raises(UserError, match=wanted):
            replace(kalah.features, **{part: (value,) * size})


@pytest.mark.usefixtures("kalah")
@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("data.td_lamda=1", "did you mean data.td_lambda?"),
        (
            "model.game._target_=plyground.engines.search.tree.TreeGame",
            "abstract class TreeGame",
        ),
    ],
)
def test_mistakes_are_explained_with_the_users_own_config(cli, word, message):
    ran = cli("train", *CONF, "model=kalah_mlp", word)
    assert (ran.status, message in ran.err) == (2, True)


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
    quick = ("selfplay.generations=3", "data.games=100", "match=null", "trainer.threads=1")
    assert cli("train", *CONF, "model=kalah_mlp", *quick, "seed=1", "out=run").status == 0
    engines = ("engine@candidate=kalah_net", "engine@baseline=kalah_greedy")
    net = "candidate.net=run/net.safetensors"
    run = cli("arena", *CONF, *engines, net, "nodes=300", "pairs=30", "seed=1")
    assert run.report["verdict"] == "win"
