import random
from collections import Counter
from xml.etree import ElementTree

from plyground.engines.azul.engines import AzulRandom
from plyground.engines.azul.formats.svg_board import board_svg
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.formats.steps import after_steps
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.rules.board import turned
from plyground.engines.protocol import EngineAnalyst
from plyground.web.games import view_of


def random_game(rules, seed):
    position, rng = rules.initial(seed), random.Random(seed)
    for turn in range(1, 1000):
        if rules.outcome(position):
            return
        yield position
        position = rules.chance(rules.play(position, rng.choice(rules.moves(position))), seed, turn)


def test_an_azul_picture_has_each_tile_and_a_spot_for_each_move():
    rules = EngineAnalyst(AzulRandom())
    for index, position in enumerate(random_game(rules, seed=1)):
        moves = rules.moves(position)
        text = board_svg(position, moves[:2], names=["<a>", "&"], narrow=bool(index % 2))
        elements = list(ElementTree.fromstring(text).iter())
        takes = Counter(e.get("data-take") for e in elements if e.get("data-take"))
        places = [e.get("data-place") for e in elements if e.get("data-place")]
        assert takes.total() == len(position["center"]) + sum(map(len, position["factories"]))
        assert {move.split("->")[0] for move in moves} == set(takes)
        assert places == ["1", "2", "3", "4", "5", "floor"]


def test_each_way_to_click_a_backgammon_move_makes_that_move():
    view = view_of(EngineAnalyst(BgNet()))
    for text in random_game(view.rules, seed=2):
        position, ways = BACKGAMMON.parse(text), view.clicks(text)
        assert set(ways.values()) == set(view.rules.moves(text)) - {"pass"}
        assert not any(way[:count] in ways for way in ways for count in range(len(way)))
        results = {move: BACKGAMMON.play(position, move).checkers for move in set(ways.values())}
        for way, move in ways.items():
            places = [int({"bar": 25, "off": 0}.get(spot, spot)) for spot in way]
            board = after_steps(position.board, list(zip(places[::2], places[1::2], strict=True)))
            assert turned(board).tobytes() == results[move]


def test_one_checker_may_go_by_both_dice_in_one_step():
    ways = view_of(EngineAnalyst(BgNet())).clicks("4HPwATDgc/ABMA 65")
    assert ways["24", "13"] == ways["24", "18", "18", "13"] == "24/13"
