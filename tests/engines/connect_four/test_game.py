"""Connect Four against OpenSpiel's rules, and its engine against brute force."""

import functools
import gzip
import json
import random
from pathlib import Path

import numpy as np
import pytest
import yaml

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.connect_four.engine import ConnectFourNet
from plyground.engines.connect_four.game import ConnectFour
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.errors import UserError

GAME, SPIEL = ConnectFour(), OpenSpielGame("connect_four")


@pytest.fixture(scope="module")
def player():
    return ConnectFourNet().start()


def careful_game(seed):
    """The positions of a random game that avoids plain blunders, and so lasts."""
    rng, positions = random.Random(seed), [GAME.initial()]
    while not GAME.outcome(positions[-1]):
        positions.append(GAME.after(positions[-1], rng.choice(GAME.candidates(positions[-1]))))
    return positions


def test_the_game_and_its_engine_conform():
    check_game(GAME)
    check_engine(ConnectFourNet())


def test_the_rules_and_the_json_are_openspiels():
    results = set()
    for seed in range(100):
        for position in careful_game(seed):
            theirs = SPIEL.parse(GAME.dump(position))
            assert SPIEL.dump(theirs) == GAME.dump(position)
            assert sorted(GAME.moves(position)) == SPIEL.moves(theirs)
            assert GAME.outcome(position) == SPIEL.outcome(theirs)
        assert GAME.draw(position) == SPIEL.draw(theirs)
        results.add(GAME.outcome(position).points)
    assert results == {-1, 0, 1}


def test_the_features_are_the_stones_and_the_empty_cells_of_unblocked_lines():
    lines = [
        [(column + i * across, row + i * up) for i in range(4)]
        for column in range(7)
        for row in range(6)
        for across, up in ((1, -1), (1, 0), (1, 1), (0, 1))
        if column + 3 * across < 7 and 0 <= row + 3 * up < 6
    ]
    positions = careful_game(3)[:-1]
    for position, features in zip(positions, GAME.encode(positions), strict=True):
        marks = {
            (c, 5 - r): m
            for r, row in enumerate(GAME.draw(position).split()[:6])
            for c, m in enumerate(row)
        }
        wanted = {"seat_1_to_move"} if len(position.history) % 2 else set()
        for seat, own in enumerate("xo"):
            wanted |= {f"seat_{seat}_stone_{c}_{r}" for (c, r), m in marks.items() if m == own}
            for line in lines:
                empty = [cell for cell in line if marks[cell] == "."]
                stones = sum(marks[cell] == own for cell in line)
                planes = {"three": stones == 3}
                if line[0][0] != line[1][0]:  # a column counts only as a three
                    planes |= {"two": stones >= 2, "open": True}
                if stones + len(empty) == 4:
                    wanted |= {
                        f"seat_{seat}_{p}_{c}_{r}" for c, r in empty for p in planes if planes[p]
                    }
        assert {GAME.features.labels[i] for i in np.flatnonzero(features)} == wanted


def test_the_symmetry_is_the_mirror_image():
    position = careful_game(1)[15]
    mirrored = GAME.parse({"history": [6 - column for column in position.history]})
    rows = GAME.encode([position, mirrored])
    assert rows[0][list(GAME.symmetries[0])].tolist() == rows[1].tolist() != rows[0].tolist()


def test_endings_get_the_values_of_brute_force(player):
    solved = {}

    def solve(state):
        if state.is_terminal():
            return state.returns()[0]
        if str(state) not in solved:
            values = [solve(state.child(action)) for action in state.legal_actions()]
            solved[str(state)] = min(values) if state.current_player() else max(values)
        return solved[str(state)]

    endings = [game[31] for game in map(careful_game, range(80)) if len(game) > 33]
    verdicts = set()
    for position in endings:
        state = SPIEL.parse(GAME.dump(position))
        for top in (1, 0):
            for choice in player.analyze(position, Budget(nodes=10**6), top).choices:
                value = -solve(state.child(int(choice.move)))  # seat 1 is to move
                assert (choice.value, choice.proven) == (value, ("draw", "win", "loss")[int(value)])
                assert top == 0 or value == -solve(state)
                verdicts.add(choice.proven)
    assert verdicts == {"win", "draw", "loss"}


def test_a_fixed_depth_is_minimax_over_fresh_evaluations():
    engine = ConnectFourNet(depth=3)
    evaluate, player = open_evaluator(engine.network, "cpu"), engine.start()

    @functools.cache
    def minimax(history, depth):
        position = GAME.parse({"history": list(history)})
        if position.points is not None:
            return position.points
        moves = GAME.candidates(position)
        if depth == 0 and len(moves) > 1:
            return np.clip(evaluate(GAME.encode([position]))[0, 0], -1, 1)
        values = [minimax((*history, move), depth - (len(moves) > 1)) for move in moves]
        return min(values) if len(history) % 2 else max(values)

    for position in careful_game(5)[2:14:3]:
        player.new_game(0)
        for choice in player.analyze(position, Budget(), top=0).choices:
            wanted = minimax((*position.history, int(choice.move)), 2)
            assert choice.value == pytest.approx(
                -wanted if GAME.to_move(position) else wanted, abs=2e-4
            )


def test_a_win_is_taken_at_once_and_a_loss_put_off(player):
    win = player.analyze(GAME.parse({"history": [3, 3, 2, 2, 4, 4]}), Budget()).choices[0]
    assert (win.proven, len(win.line)) == ("win", 1)
    lost = GAME.parse({"history": [2, 6, 3, 6, 4]})
    assert player.analyze(lost, Budget()).choices[0].proven == "loss"


@pytest.mark.parametrize("game", [GAME, SPIEL])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({"history": [3] * 7}, r"history\[6\]: 3 is not a legal action"),
        ({"history": [0, 1] * 3 + [0, 1]}, "the game is over by then"),
        ({"history": [True]}, "True is not a legal action"),
        ({"history": [], "Game": "othello"}, "no key 'Game'; did you mean game"),
        ({"history": [], "game": "othello"}, "the position is of othello"),
    ],
)
def test_an_impossible_position_is_refused(game, data, reason):
    with pytest.raises(UserError, match=reason):
        game.parse(data)


@pytest.mark.parametrize("role", ["candidate", "baseline"])
def test_it_beats_openspiels_mcts_in_either_role(cli, role):
    other = "baseline" if role == "candidate" else "candidate"
    engines = f"engine@{role}=connect_four_net", f"engine@{other}=openspiel_mcts"
    run = cli("arena", *engines, "game=connect_four", "nodes=200", "pairs=8", "seed=1")
    score = run.report["metrics"]["score"]["value"]
    assert (score if role == "candidate" else 1 - score) > 0.75


def test_gendata_and_the_tuner_take_it(cli):
    run = cli("gendata", "data=connect_four_selfplay", "games=5", "nodes=20", "table=csv")
    assert run.report["metrics"]["rows"]["value"] > 50
    words = ("parameters=[search]", "iterations=2", "batch=2", "confirm_pairs=2", "nodes=100")
    run = cli("tune", "engine=connect_four_net", *words, "seed=1", "out=tuned")
    assert run.status == 0
    assert yaml.safe_load(Path("tuned/tuned.yaml").read_text())


def test_the_shipped_network_keeps_most_solved_results(player, reference_data):
    lines = gzip.decompress((reference_data / "connect_four/solved.jsonl.gz").read_bytes())
    cases = [json.loads(line) for line in lines.splitlines()[::5]]
    answers = [player.analyze(GAME.parse({"history": c["history"]}), Budget(5000)) for c in cases]
    kept = [int(a.choices[0].move) in c["best"] for a, c in zip(answers, cases, strict=True)]
    assert np.mean(kept) > 0.9
