import random

import pytest

from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.grids import BOARDS

SIZED = ["go(board_size=9)", "hex(num_rows=4,num_cols=6)", "connect_four(rows=4,columns=5)"]


def cells(grid):
    rows = enumerate(grid.rows)
    return {grid.cell(r, c): piece for r, row in rows for c, piece in enumerate(row)}


@pytest.mark.parametrize("name", [*sorted(BOARDS.keys() - {"go", "hex"}), *SIZED])
def test_the_last_cell_of_a_moves_clicks_then_holds_the_movers_piece(name):
    game, rng = OpenSpielGame(name), random.Random(1)
    state = game.initial()
    while not state.is_terminal() and state.move_number() < 70:
        clicks = {move: way for way, move in game.clicks(state).items()}
        for move in set(game.moves(state)) - clicks.keys():
            assert "pass" in game.meaning(state, move).lower()
        move = rng.choice(game.moves(state))
        seat, state = game.to_move(state), game.play(state, move)
        if move in clicks:
            grid = game.grid(state)
            assert grid.pieces[cells(grid)[clicks[move][-1]]] == seat


def test_othello_begins_with_black_as_seat_0():
    game = OpenSpielGame("othello")
    stones = {cell: piece for cell, piece in cells(game.grid(game.initial())).items() if piece}
    assert stones == {"d4": "white", "e4": "black", "d5": "black", "e5": "white"}
    assert game.seat_names == ("Black", "White")


@pytest.mark.parametrize("name", ["pig", "gomoku(size=4,dims=3,connect=3)"])
def test_a_game_without_a_flat_board_has_only_its_text(name):
    game = OpenSpielGame(name)
    assert (game.picture(game.initial()), game.clicks(game.initial())) == (None, {})
