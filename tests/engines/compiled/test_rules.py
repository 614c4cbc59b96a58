"""A small compiled game with a die: its search, its self-play, and mistakes in its rules."""

import functools
import importlib
from dataclasses import replace

import numba
import numpy as np
import pytest

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.features import FeatureSet
from plyground.engines.interface import Budget
from plyground.engines.search.compiled import (
    UNFINISHED,
    CompiledGame,
    CompiledNet,
    CompiledSelfPlay,
    Mcts,
    Rules,
    write_bits,
)
from plyground.errors import UserError
from plyground.runs.versions import fingerprints

# Pig with a loaded three-sided die. Roll (0) or bank (1); a 1 loses the pot and the turn.
GOAL, TURNS = 6, 7
STATE = np.dtype(
    [("scores", "i2", 2), *[(n, "i2") for n in ("pot", "rolling", "moves", "to_move")]]
)


def legal_moves(state, moves):
    moves[0], moves[1] = 0, 1
    return 2


def play(state, move):
    state.moves += 1
    if move == 0:
        state.rolling = 1
    else:
        state.scores[state.to_move] += state.pot
        state.pot, state.to_move = 0, 1 - state.to_move


def chances(state, events, probabilities):
    for face in range(3):
        events[face], probabilities[face] = face, (3 - face) / 6
    return 3 * state.rolling


def play_chance(state, face):
    state.rolling, state.pot = 0, state.pot + face + 1
    if face == 0:
        state.pot, state.to_move = 0, 1 - state.to_move


def outcome(state):
    if max(state.scores[0], state.scores[1]) < GOAL and (state.moves < TURNS or state.rolling):
        return UNFINISHED
    return max(-2, min(2, state.scores[0] - state.scores[1]))


def write_features(state, row):
    row[0], row[1], row[2] = state.scores[0], state.scores[1], state.pot
    write_bits(row, 3, state.to_move | state.rolling << 1 | state.moves << 2, 5)


class Pig(CompiledGame):
    name = "small_pig"
    rules = Rules(
        state=STATE,
        actions=3,
        legal_moves=legal_moves,
        play=play,
        outcome=outcome,
        write_features=write_features,
        chances=chances,
        play_chance=play_chance,
    )
    features = FeatureSet(name, "plain", tuple("abcdefgh"), (30, 30, 30, *[1] * 5), (3.0,) * 8)
    max_points = 2.0
    move_names = ("roll", "bank")


PIG = Pig()


def pig_with(**functions):
    return type("Pig", (Pig,), {"rules": replace(Pig.rules, **functions)})()


@pytest.fixture(scope="module")
def network(random_network):
    return random_network(PIG.features, (32, 16))


def expectiminimax(evaluate):
    """For seat 0. A move and a roll each take a ply."""

    @functools.cache
    def value(data, depth):
        position = PIG.position_of(np.frombuffer(data, STATE))
        if position.points is not None:
            return position.points
        if depth == 0:
            return np.clip(evaluate(PIG.encode([position]))[0, 0], -2, 2)
        values = [value(PIG.after(position, a).data.tobytes(), depth - 1) for a in position.actions]
        if position.probabilities:
            return np.dot(values, position.probabilities)
        return min(values) if PIG.to_move(position) else max(values)

    return lambda position, depth: value(position.data.tobytes(), depth)


@pytest.mark.parametrize(
    ("depth", "head"), [(1, "scalar"), (4, "scalar"), (3, "win_draw_loss"), (None, "scalar")]
)
def test_the_search_is_expectiminimax_to_a_depth_or_to_the_end(random_network, depth, head):
    network = random_network(PIG.features, (32, 16), head=head)
    value = expectiminimax(open_evaluator(network, "cpu"))
    player = CompiledNet(plays=PIG, net=network, depth=depth).start()
    for history in ([], [0, 2], [0, 0], [0, 1, 1, 0, 2], [0, 2, 0, 2]):
        position = PIG.parse({"history": history})
        sign, plies = -1 if PIG.to_move(position) else 1, (depth or 99) - 1
        wanted = {m: sign * value(PIG.play(position, m), plies) for m in PIG.moves(position)}
        for top in (0, 1):
            player.new_game(0)
            choices = player.analyze(position, Budget(nodes=10**6), top).choices
            assert choices[0].value == pytest.approx(max(wanted.values()), abs=2e-3)
            for choice in choices:
                assert choice.value == pytest.approx(wanted[choice.move], abs=2e-3)
                assert (choice.proven is None) == (abs(choice.value) < 2)


def test_the_game_and_its_engine_conform(network):
    check_game(PIG)
    check_engine(CompiledNet(plays=PIG, net=network))


def test_self_play_rows_depend_on_the_seed_alone_and_include_positions_before_a_roll(network):
    for net in (None, network):
        play = CompiledSelfPlay(plays=PIG, games=1, net=net, nodes=30, opening_moves=2).start()
        games = play(range(20))
        for column, values in play([19])[0].items():
            assert np.array_equal(values, games[19][column])
        states = np.concatenate([game["position"] for game in games]).view(STATE).ravel()
        rows = PIG.features_of(states, PIG.features)
        assert set(rows[:, 4]) == {0, 1}
        assert max(np.abs(game["eval"]).max() for game in games) <= 2


def mistyped(state):
    return state.score[0]


def allocates(state, moves):
    return len(np.zeros(3))


def too_few_arguments(state):
    return 0


def no_moves(state, moves):
    return 0


def huge_move(state, moves):
    moves[0] = 3
    return 1


def raises(state, move):
    raise ValueError("oops")


def large_feature(state, row):
    row[2] = 99


def beyond_the_row(state, row):
    row[len(row)] = 1


@numba.njit
def mark(row, place, again):
    if again:
        mark(row, place + 1, again - 1)
    row[place] = 0


def beyond_the_row_in_a_helper(state, row):
    mark(row, len(row) - 1, np.int64(1))


def meddles(state, row):
    state.pot += 1


def unfair(state, events, probabilities):
    events[0], probabilities[0] = 0, 0.5
    return state.rolling


@pytest.mark.parametrize(
    ("role", "function", "reason"),
    [
        ("outcome", mistyped, "(?s)does not compile.*score"),
        ("legal_moves", allocates, "cannot allocate"),
        ("legal_moves", too_few_arguments, "must take 2 arguments"),
        ("legal_moves", no_moves, "no move in an unfinished game"),
        ("candidate_moves", huge_move, "not below the rules' number of actions"),
        ("play", raises, "ValueError: oops"),
        ("write_features", large_feature, "above its limit"),
    ],
)
def test_starting_an_engine_names_the_function_at_fault(network, role, function, reason):
    with pytest.raises(UserError, match=reason) as caught:
        CompiledNet(plays=pig_with(**{role: function}), net=network).start()
    assert str(caught.value).startswith(f"{role}={function.__name__} ({__file__}:")


@pytest.mark.parametrize(
    ("role", "function", "reason"),
    [
        ("write_features", beyond_the_row, "IndexError"),
        ("write_features", beyond_the_row_in_a_helper, "IndexError"),
        ("write_features", meddles, "must not change the state"),
        ("chances", unfair, "not shares of 1"),
    ],
)
def test_the_conformance_check_names_the_function_at_fault(role, function, reason):
    with pytest.raises(AssertionError, match=f"{role}={function.__name__} .*{reason}"):
        check_game(pig_with(**{role: function}))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"state": np.dtype([("turn", "u1")])}, "integer field to_move"),
        ({"play_chance": None}, "given together"),
        ({"play": None}, "play must be set"),
    ],
)
def test_rules_with_a_part_missing_are_refused(change, reason):
    with pytest.raises(UserError, match=reason):
        replace(Pig.rules, **change)


def test_rules_are_compiled_afresh_when_a_value_that_they_read_changes(tmp_path, monkeypatch):
    """No source file changes here, and the helper has Numba's own cache."""
    (tmp_path / "head_start.py").write_text(
        "import os, numba\nPOINTS = int(os.environ['POINTS'])\n"
        "@numba.njit('i8()', cache=True)\ndef points(): return POINTS"
    )
    (tmp_path / "handicap.py").write_text(
        "import head_start\ndef set_up(state): state.pot = head_start.points()"
    )
    monkeypatch.syspath_prepend(tmp_path)
    identities = []
    for points in (1, 2, 1):
        monkeypatch.setenv("POINTS", str(points))
        importlib.reload(importlib.import_module("head_start"))
        game = pig_with(set_up=importlib.reload(importlib.import_module("handicap")).set_up)
        assert game.state(game.initial())["pot"] == points
        identities.append(fingerprints(Mcts(plays=game)))
    assert identities[0] == identities[2] != identities[1]
