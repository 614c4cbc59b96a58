import random
from collections import Counter
from xml.etree import ElementTree

import pytest

from plyground.engines.azul.formats.svg_board import board_svg
from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.formats.steps import after_steps
from plyground.engines.backgammon.game import BACKGAMMON, Backgammon, Stakes
from plyground.engines.backgammon.rules.board import turned
from plyground.web.games.backgammon.clicking import read
from plyground.web.view import view_of

VIEW = view_of(BACKGAMMON)


def random_game(game, seed):
    position, rng = game.chance(game.initial(), seed, 0), random.Random(seed)
    for turn in range(1, 1000):
        if game.outcome(position):
            return
        yield position
        position = game.chance(game.play(position, rng.choice(game.moves(position))), seed, turn)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_an_azul_picture_has_each_tile_and_a_spot_for_each_move(seats):
    game = Azul().with_seats(seats)
    for index, state in enumerate(random_game(game, seed=1)):
        position, moves = game.dump(state), game.moves(state)
        text = board_svg(position, moves[:2], names=["<a>", "&"] * 2, narrow=bool(index % 2))
        elements = list(ElementTree.fromstring(text).iter())
        takes = Counter(e.get("data-take") for e in elements if e.get("data-take"))
        places = [e.get("data-place") for e in elements if e.get("data-place")]
        assert takes.total() == len(position["center"]) + sum(map(len, position["factories"]))
        assert {move.split("->")[0] for move in moves} == set(takes)
        assert places == ["1", "2", "3", "4", "5", "floor"]
        labels = {element.text for element in elements}
        assert all(f"F{n + 1}" in labels for n in range(len(position["factories"])))


def entered(position, clicks=(), seen=None):
    """Each board that single clicks can reach, with the move that is then to be confirmed."""
    seen = {} if seen is None else seen
    for spot in VIEW.spots(position, clicks):
        steps, swapped = read(spot.clicks)
        board = turned(after_steps(position.board, steps)).tobytes()
        if spot.move is None and (board, swapped, len(steps)) not in seen:
            seen[board, swapped, len(steps)] = VIEW.to_confirm(position, spot.clicks)
            entered(position, spot.clicks, seen)
    return {board: move for (board, *_), move in seen.items() if move}


def test_single_clicks_make_each_legal_backgammon_move_and_no_other():
    for position in random_game(BACKGAMMON, seed=2):
        if len(legal := set(BACKGAMMON.moves(position)) - {"pass"}) < 25:
            assert entered(position) == {BACKGAMMON.play(position, m).checkers: m for m in legal}


def test_one_checker_may_be_dragged_by_both_dice():
    position = BACKGAMMON.parse("4HPwATDgc/ABMA 65")
    back_checker = VIEW.spots(position, ())[0]
    drops = {drop.label: drop.clicks for drop in back_checker.drops}
    assert drops == {"point 18": ("24", "18"), "point 13": ("24", "18", "18", "13")}
    assert VIEW.to_confirm(position, drops["point 13"]) == "24/13"


def test_the_editors_give_back_the_position_that_they_began_with():
    for game in (Azul(), Backgammon(Stakes(length=7, score=(6, 2)))):
        editor = view_of(game).editor
        for position in list(random_game(game, seed=3))[::5]:
            assert game.dump(editor.position(editor.draft(position, 0))) == game.dump(position)
