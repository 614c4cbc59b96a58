import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground.engines.conformance import check_game
from plyground.engines.games import game_named
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.survey import Survey
from plyground.errors import UserError


@pytest.mark.parametrize(
    "name",
    [
        "connect_four",
        "mancala",
        "einstein_wurfelt_nicht",
        "pig(winscore=20)",
        "python_tic_tac_toe",
        "pig(players=3,winscore=9)",
    ],
)
def test_the_game_conforms(name):
    check_game(OpenSpielGame(name), games=2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("phantom_ttt", "hidden information, and OpenSpiel cannot resample"),
        ("gin_rummy", "no information state"),
        ("crazy_eights", "cannot resample"),
        ("tiny_hanabi", "all win or lose together"),
        ("goofspiel", "do not take turns"),
        ("matrix_pd", "not zero-sum"),
        ("2048", "has 1 player"),
        ("conect_four", "did you mean connect_four"),
        ("connect_four(row=5)", "did you mean rows"),
        ("connect_four(rows=five)", "cannot load connect_four"),
        ("connect_four(rows=0)", "no board"),
        ("hex(board_size=1)", "cannot load hex"),
        ("pig(diceoutcomes=0)", "cannot load pig"),
        ("pig(winscore=0)", "before both players have moved"),
        ("checkers(rows=2)", "cannot load checkers"),
        ("connect_four(rows", "not a game's name"),
        ("", "not a game's name"),
    ],
)
def test_any_other_game_is_refused_with_the_reason_and_nothing_else(name, reason, capfd):
    with pytest.raises(UserError, match=reason):
        OpenSpielGame(name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("name", "blind"), [("quoridor", True), ("connect_four", False)])
def test_a_tensor_that_hides_part_of_the_game_is_pointed_out(name, blind, caplog):
    Survey(pyspiel.load_game(name), name, by_mover=False)
    assert ("cannot learn it well" in caplog.text) == blind


@pytest.mark.parametrize(
    ("given_name", "name"),
    [
        ("connect_four()", "connect_four"),
        ("connect_four(rows=6)", "connect_four"),
        ("connect_four(rows=5, columns=6)", "connect_four(columns=6,rows=5)"),
        ("hex(board_size=5,num_rows=11)", "hex(board_size=5,num_rows=11)"),
        ("misere(game=tic_tac_toe())", "misere(game=tic_tac_toe())"),
        ("backgammon", "backgammon()"),
    ],
)
def test_a_game_has_one_name_and_that_name_finds_it(given_name, name):
    assert OpenSpielGame(given_name).name == name
    is_also_compiled = name == "connect_four"
    assert (OpenSpielGame if is_also_compiled else game_named)(name) == OpenSpielGame(given_name)


def test_a_history_takes_numbers_however_json_spells_them():
    game = OpenSpielGame("connect_four")
    state = game.parse({"game": "connect_four(rows=6)", "history": [3, "4", 5.0]})
    assert game.dump(state) == {"game": "connect_four", "history": [3, 4, 5]}


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ({"game": "othello", "history": []}, "of othello"),
        ({"game": "connect_four(rows=5)", "history": []}, "rows=5"),
        ({"history": [3] * 7}, r"history\[6\]: 3 is not a legal"),
        ({"history": [0, 1] * 4}, r"history\[7\]: the game is over"),
        ({"history": [True]}, "not a legal"),
        ({"history": "3 4"}, "an object such as"),
    ],
)
def test_an_impossible_position_is_refused(position, reason):
    with pytest.raises(UserError, match=reason):
        OpenSpielGame("connect_four").parse(position)


@given(st.lists(st.integers(-2, 8) | st.integers() | st.floats() | st.text() | st.none()))
def test_no_history_reaches_openspiel_unchecked(history):
    game = OpenSpielGame("pig")
    try:
        assert len(game.parse({"history": history}).history()) == len(history)
    except UserError as error:
        assert "history[" in str(error)


def test_dice_fall_by_their_probabilities_and_alike_for_one_seed():
    game = OpenSpielGame("pig")
    rolling, later = game.parse({"history": [0]}), game.parse({"history": [1, 0]})
    rolls = [game.chance(rolling, seed, 1).history()[-1] for seed in range(1200)]
    assert sorted(Counter(rolls).values()) == pytest.approx([200] * 6, abs=45)
    assert rolls[:50] == [game.chance(later, seed, 1).history()[-1] for seed in range(50)]


@pytest.mark.parametrize("name", ["othello", "mancala", "oware", "backgammon", "pig"])
def test_features_are_seat_0s_tensor_and_the_turn(name):
    game, rng, rows, tensors = OpenSpielGame(name), random.Random(1), [], []
    state = game.chance(game.initial(), 1, 0)
    while not state.is_terminal():
        found = game.successors(state)
        for index, action in enumerate(state.legal_actions()):
            if not (child := state.child(action)).is_terminal():
                seat = child.current_player()
                turn = [state.current_player(), seat == 1, seat == pyspiel.PlayerId.CHANCE]
                assert found.features[index, -3:].tolist() == turn
                rows.append(found.features[index, :-3])
                tensors.append(child.observation_tensor(0))
        state = game.chance(state.child(rng.choice(state.legal_actions())), 1, state.move_number())
    factor = 240 if name == "oware" else 1  # its tensor is in 48ths
    assert np.allclose(rows, factor * np.array(tensors), atol=1e-3)
    assert (np.max(rows, axis=0) <= game.features.limits[:-3]).all()


def test_a_tensor_with_negative_and_large_numbers_keeps_its_order():
    class Observer:
        tensor = np.zeros(2, np.float32)

        def set_from(self, state, seat):
            self.tensor[:] = -state.move_number(), 100 * state.move_number()

    class Altered:
        def __getattr__(self, name):
            return getattr(pyspiel.load_game("tic_tac_toe"), name)

        def make_py_observer(self, *_):
            return Observer()

    survey, rows = Survey(Altered(), "altered", by_mover=False), np.zeros((4, 5), np.uint8)
    for index, moves in enumerate((0, 1, 8, 20)):
        state = SimpleNamespace(move_number=lambda n=moves: n)
        survey.encoder.write_one(state, 0, 0, rows[index].ctypes.data)
    assert rows[:, :2].tolist() == [[8, 0], [7, 30], [0, 240], [0, 255]]


def test_a_position_cannot_make_a_wrapper_load_another_game(tmp_path):
    (file := tmp_path / "private.efg").write_text("its first line\n")
    game = OpenSpielGame("misere(game=tic_tac_toe())")
    assert game.parse({"game": "misere(game = tic_tac_toe())", "history": [4]}).history() == [4]
    for inner in (f"efg_game(filename={file})", "hex(board_size=100000)"):
        with pytest.raises(UserError, match="the position is of") as caught:
            game.parse({"game": f"misere(game={inner})", "history": []})
        assert "its first line" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("tic_tac_toe", 7),
        ("connect_four", 1),  # stones fall, so only the mirror
        ("connect_four(rows=4,columns=4)", 1),
        ("breakthrough(rows=6,columns=6)", 1),
        ("othello", 3),  # the rest would change the first four stones
        ("chess", 0),
        ("mancala", 0),
        ("pig", 0),
    ],
)
def test_only_the_symmetries_that_the_rules_have_are_found(name, count):
    assert len(OpenSpielGame(name).symmetries) == count
