import json
from collections import Counter

import numpy as np
import pytest
from numba import njit

from plyground.engines.azul.game import Azul
from plyground.engines.azul.rules.moves import list_moves, make_move
from plyground.engines.azul.rules.state import MAX_MOVES, STATE
from plyground.engines.compiler.jit import copy_record
from plyground.errors import UserError

from . import plain

GAME = Azul()
NAMES = dict(zip("BYRKW", plain.COLOURS, strict=True))


def player(score=0, wall="", floor=0, **lines):
    """`wall` is its rows with `/` between; a line is `l3="RR"`."""
    rows = [*wall.split("/"), *[""] * 5][:5]
    tiles = [lines.get(f"l{row}") for row in range(1, 6)]
    return {
        "score": score,
        "wall": [row.ljust(5, ".") for row in rows],
        "lines": [{"color": NAMES[t[0]], "count": len(t)} if t else {} for t in tiles],
        "floor": floor,
    }


def position(factories="", centre="", first=None, second=None, **keys):
    tiles = [[NAMES[t] for t in factory] for factory in [*factories.split(), *[""] * 5][:5]]
    table = {"factories": tiles, "center": [NAMES[t] for t in centre]}
    turn = {"round": 1, "toMove": 0, "nextFirst": 0, "tokenInCenter": True}
    return GAME.parse(turn | table | {"players": [first or player(), second or player()]} | keys)


def after(state, move):
    return GAME.dump(GAME.play(state, move))


@njit
def perft(stack, moves, depth, merge_twins):
    leaves = 0
    for move in moves[depth, : list_moves(stack[depth], moves[depth], merge_twins)]:
        child = stack[depth - 1]
        copy_record(child, stack[depth])
        make_move(child, np.int64(move))
        leaves += perft(stack, moves, depth - 1, merge_twins) if depth > 1 and child.table else 1
    return leaves


@pytest.mark.parametrize(
    ("factories", "merge_twins", "counts"),
    [
        ("BBRW YYYK RRRR BYKW KKWW", True, [72, 4_752, 239_196, 10_206_755]),
        ("BBYY BBYY RRRR KKKK WWWW", True, [30, 864, 19_896]),
        ("BBYY BBYY RRRR KKKK WWWW", False, [42, 1_512, 38_676]),
    ],
)
def test_perft(factories, merge_twins, counts):
    stack, moves = np.zeros(5, STATE), np.zeros((5, MAX_MOVES), np.int32)
    for depth, count in enumerate(counts, 1):
        stack[depth] = position(factories)[0]
        assert perft(stack, moves, depth, merge_twins) == count


def test_reference_games_replay(reference_data):
    games = (reference_data / "azul/games.jsonl").read_text().splitlines()
    assert len(games) == 60
    for game in map(json.loads, games):
        data = GAME.dump(GAME.initial()) | dict.fromkeys(
            ("toMove", "nextFirst"), game["first_player"]
        )
        for played in game["rounds"]:
            factories = [[NAMES[tile] for tile in factory] for factory in played["factories"]]
            state = GAME.parse(data | {"factories": factories, "bag": None, "lid": None})
            for move in played["moves"]:
                assert (GAME.to_move(state), len(GAME.moves(state))) == (
                    move["player"],
                    move["legal"],
                )
                source = "C" if move["source"] == "C" else f"F{move['source'] + 1}"
                row = "floor" if move["line"] == "F" else move["line"] + 1
                state = GAME.play(state, f"{source} {NAMES[move['color']]}->{row}")
            data = GAME.dump(state)
            scores = game["final_scores"] if data["gameOver"] else played["scores"]
            assert [p["score"] for p in data["players"]] == scores
        assert GAME.outcome(state).score == {0: 1, 1: 0, None: 0.5}[game["winner"]]


def test_a_full_line_takes_nothing_and_the_floor_takes_anything():
    state = position(centre="RB", first=player(wall="/.B", l1="R", l3="Y", l4="RRRR", l5="R"))
    assert GAME.moves(state) == ["C blue->floor", "C red->2", "C red->5", "C red->floor"]
    with pytest.raises(UserError, match="C red->4 is not a legal move"):
        GAME.play(state, "C red->4")


def test_tiles_beyond_the_floor_go_to_the_lid_and_the_token_is_free_there():
    end = after(position(centre="RRRB", second=player(30, floor=7), toMove=1), "C red->floor")
    assert (end["players"][1]["floor"], end["lid"]["red"], end["nextFirst"]) == (7, 3, 1)
    assert after(GAME.parse(end), "C blue->1")["players"][1]["score"] == 30 - 14


def test_the_same_player_starts_again_if_nobody_takes_the_token():
    end = after(position("RRRR", nextFirst=1), "F1 red->4")
    assert (end["toMove"], end["round"], end["tokenInCenter"]) == (1, 2, True)


def test_the_last_round_clamps_the_score_before_the_bonuses():
    end = after(position(centre="W", first=player(0, "BYRK", floor=6)), "C white->1")
    assert (end["gameOver"], end["players"][0]["score"]) == (True, 2)


def test_lines_are_tiled_from_the_top():
    state = position("WWWW", first=player(140, "/.B", l3="KKK", l1="B"))
    # Blue alone 1; white beside blue and under blue 2 + 2; black under both 3; two on the floor.
    assert after(state, "F1 white->2")["players"][0]["score"] == 140 + 1 + 4 + 3 - 2


@pytest.mark.parametrize(
    ("other", "score"), [(player(6), 1), (player(0, "BYRK", l1="W", floor=1), 0.5)]
)
def test_a_tie_goes_to_more_complete_rows(other, score):
    end = GAME.play(position(centre="W", first=player(0, "BYRK"), second=other), "C white->1")
    assert GAME.outcome(end) == (score, 0)


def test_the_bag_is_emptied_before_the_lid_refills_it():
    bag = dict.fromkeys(plain.COLOURS, 0) | {"red": 6}
    for seed in range(10):
        dealt = GAME.dump(GAME.chance(position(bag=bag), seed, 0))
        assert dealt["factories"][0] == ["red"] * 4
        assert dealt["factories"][1].count("red") >= 2
        assert (sum(dealt["bag"].values()), sum(dealt["lid"].values())) == (80, 0)


def test_a_deal_draws_each_tile_of_the_bag_alike():
    state = position(bag={"blue": 20, "red": 10, "white": 10})
    deals = (GAME.dump(GAME.chance(state, seed, 0))["factories"] for seed in range(500))
    drawn = Counter(tile for deal in deals for factory in deal for tile in factory)
    assert drawn == pytest.approx({"blue": 5000, "red": 2500, "white": 2500}, rel=0.04)


def test_a_parsed_position_is_the_played_one_to_the_bit(played):
    for state in played:  # parsing also checks that the 100 tiles add up
        assert GAME.parse(GAME.dump(state)) == state
