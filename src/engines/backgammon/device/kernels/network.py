"""The whole forward pass from boards. No row of features touches memory."""

import triton
import triton.language as tl

from ....inference.triton.layers import (
    activate,
    add_product,
    bias_sums,
    finish,
    layer_width,
    load_matrix,
    load_rest,
)
from .inputs import LANES, TILES, describe, input_tile, is_race
from .rules import MOVER, OTHER, load_side, own_items


@triton.jit(do_not_specialize=["count", "boards", "out"])
def evaluate_boards(
    count,
    boards,
    escape_table,
    weights,
    biases,
    scale,
    out,
    S: tl.constexpr,
    ALL: tl.constexpr,
    BLOCK: tl.constexpr,
):
    """Fill `out` [count, K]. The first layer has a row for each lane of each tile.

    It is summed a slice of its outputs at a time, and each slice goes straight into the second.
    """
    checkers, counted = describe(boards, count, escape_table, ALL, BLOCK)
    sums = bias_sums(biases[1], BLOCK, layer_width(S, 1))
    for at in range(0, layer_width(S, 0), S.SLICE):
        hidden = bias_sums(biases[0] + at, BLOCK, S.SLICE)
        for number in range(TILES):
            rows = weights[0] + number * 2 * LANES * layer_width(S, 0) + at
            first = load_matrix(rows, 2 * LANES, S.SLICE, layer_width(S, 0))
            hidden = add_product(hidden, (input_tile(number, checkers, counted),), first)
        rows = weights[1] + at * layer_width(S, 1)
        second = load_matrix(rows, S.SLICE, layer_width(S, 1), layer_width(S, 1))
        sums = add_product(sums, activate(hidden), second)
    board, live = own_items(count, BLOCK)
    race = is_race(load_side(boards, board, MOVER), load_side(boards, board, OTHER))
    finish(sums, load_rest(weights, S), biases, scale, race.to(tl.int32), out, board, live, S)
