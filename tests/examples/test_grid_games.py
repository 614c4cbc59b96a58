"""The game that `plyground new` writes, and examples/othello."""

import importlib
import random
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyspiel
import pytest

from plyground.commands.new import new
from plyground.commands.new.game import MyGame
from plyground.engines.conformance import check_engine, check_game
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.interface import Budget
from plyground.engines.search.compiled import CompiledNet, Mcts
from plyground.engines.search.random_player import RandomEngine
from plyground.engines.search.tree import TreeNet
from plyground.errors import UserError

GAME = MyGame()


@pytest.fixture
def othello(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    return importlib.import_module("othello.game").Othello()


def random_positions(game, seed, moves):
    rng, positions = random.Random(seed), [game.initial()]
    while len(positions) <= moves:
        positions.append(game.play(positions[-1], rng.choice(game.moves(positions[-1]))))
    return positions


def test_the_games_and_the_baselines_conform(othello):
    for game in (GAME, othello):
        check_game(game, games=1)
        check_engine(Mcts(plays=game))
        check_engine(RandomEngine(plays=game))


def test_the_rules_are_openspiels(othello):
    rng = random.Random(0)
    for game, name in [(GAME, "breakthrough(rows=6,columns=6)"), (othello, "othello")] * 40:
        ours, theirs = game.initial(), pyspiel.load_game(name).new_initial_state()
        while not theirs.is_terminal():
            named = {theirs.action_to_string(a).rstrip("*"): a for a in theirs.legal_actions()}
            assert sorted(game.moves(ours)) == sorted(named)
            move = rng.choice(list(named))
            ours, theirs = game.play(ours, move), theirs.child(named[move])
        assert 2 * game.outcome(ours).score - 1 == theirs.returns()[0]


def test_a_board_is_drawn_and_its_moves_are_clicked(othello):
    position = othello.parse("d3")
    assert othello.draw(position).splitlines()[3:6] == [
        " 3 . . . b . . . .",
        " 4 . . . b b . . .",
        " 5 . . . b w . . .",
    ]
    assert othello.draw(position).endswith("White to move")
    assert othello.clicks(position) == {("c3",): "c3", ("e3",): "e3", ("c5",): "c5"}
    assert GAME.clicks(GAME.initial())["a5", "b4"] == "a5b4"
    spots = ElementTree.fromstring(othello.picture(position, ["c5"])).findall("*[@data-spot]")
    filled = {spot.get("data-spot") for spot in spots if spot.find(".//{*}circle") is not None}
    assert (len(spots), filled) == (64, {"d3", "d4", "e4", "d5", "e5", "c5"})


def test_moves_are_read_by_the_names_that_they_are_printed_with(othello):
    for data in ("d3 c5", {"history": ["D3", "c5"]}, {"history": [19, "34"]}):
        assert othello.parse(data).history == (19, 34)
    assert othello.text_to_copy(othello.parse("d3 c5")) == '{"history": ["d3", "c5"]}'
    with pytest.raises(UserError, match=r"history\[1\]: a1 is not a legal action"):
        othello.parse("d3 a1")


def test_the_symmetries_are_those_of_the_board(othello):
    row = othello.encode([othello.parse("d3 c5")])[0]
    images = {row[order].tobytes() for order in othello.symmetries}
    assert len(images - {row.tobytes()}) == 7
    for twin in ("c4 e3", "f5 d6", "e6 f4"):
        assert othello.encode([othello.parse(twin)])[0].tobytes() in images


@pytest.mark.parametrize("search", [partial(CompiledNet, depth=1), TreeNet])
def test_a_network_may_be_for_the_mover_and_have_buckets(othello, random_network, search):
    network = random_network(othello.features, (32, 16))
    evaluate, positions = open_evaluator(network, "cpu"), random_positions(othello, 1, 45)
    player = search(plays=othello, net=network).start()
    assert network.buckets == 6
    for position in positions[::5]:
        for choice in player.analyze(position, Budget(nodes=1), top=0).choices:
            reply = evaluate(othello.encode([othello.play(position, choice.move)]))[0, 0]
            assert choice.value == pytest.approx(-reply, abs=0.01)
    labels = {"eval": np.array([3.0, 3.0], np.float32)}
    rows = othello.training_rows(othello.states(positions[:2]), labels, othello.features)
    assert rows["eval"].tolist() == [3, -3]


@pytest.mark.parametrize(
    ("member", "value", "reason"),
    [
        ("features", replace(GAME.features, game="other"), "are for the game other"),
        ("layout", replace(GAME.layout, shape=(7, 7)), "for each of the 49 cells"),
        ("layout", replace(GAME.layout, field="board"), "needs a field board"),
    ],
)
def test_parts_that_do_not_fit_are_refused(member, value, reason):
    with pytest.raises(UserError, match=reason):
        type("Game", (MyGame,), {member: value})()


@pytest.mark.parametrize(
    ("shape", "label", "kind", "reason"),
    [
        ((6, 7), "own_a1", "square", "no symmetries of a square"),
        ((6, 6), "own a1", "mirror", "end in a cell"),
        ((6, 6), "own_a1", "mirror", "needs the feature own_f1"),
        ((6, 6), "own_a1", "squares", "must be"),
    ],
)
def test_symmetries_that_the_board_or_the_features_lack_are_refused(shape, label, kind, reason):
    features = replace(GAME.features, labels=(label,), limits=(1,), typical=(1.0,), board=None)
    with pytest.raises(UserError, match=reason):
        replace(GAME.layout, shape=shape).symmetries(features, kind)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("My-Game", "cannot name"), ("../up", "cannot name"), ("json", "another"), ("board", "class")],
)
def test_new_refuses_a_name_that_would_not_work(tmp_path, monkeypatch, name, reason):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=reason):
        new([name])
    assert not Path(name).exists()


def test_a_new_package_trains_and_plays_with_no_config(cli, monkeypatch):
    new(["pawn_race"])
    with pytest.raises(UserError, match="already exists"):
        new(["pawn_race"])
    monkeypatch.syspath_prepend(Path.cwd())
    game = "game=pawn_race.game.PawnRace"
    quick = ("selfplay.generations=2", "data.games=150", "data.nodes=100", "match=null")
    assert cli("train", "model=own_game", game, *quick, "seed=1", "out=run").status == 0
    engines = "engine@candidate=own_net", "candidate.net=run/net.safetensors"
    run = cli("arena", game, *engines, "engine@baseline=random", "nodes=1", "pairs=20", "seed=1")
    assert run.report["verdict"] == "win"
