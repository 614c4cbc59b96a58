"""The whole forward pass in one Triton kernel: uint8 rows in, float32 results out.

Rows are packed, so most begin at an address that no wide load can use. The kernel reads each
through an aligned *window* that also takes in a few bytes of its neighbours. A program serves one
*phase*, the rows that begin equally far into their windows, and shifts the first layer's weights
by that much, so that the neighbours' bytes meet zeros.

`S` is a `layout.Shape`, and M the rows of a tile.
"""

import triton
import triton.language as tl

from . import language, layout
from .language import constant, inline, loop
from .layers import (
    activate,
    add_product,
    bias_sums,
    finish,
    layer_width,
    load_matrix,
    load_rest,
    piece_count,
    piece_span,
)

INTERPRETED = constant(language.INTERPRETED)
STEP = constant(layout.STEP // 2)  # in pairs of bytes


@triton.constexpr_function
def _permute(byte):
    return f"prmt.b32 $0, $1, 0x64, 0x4{byte + 2}4{byte};"


@inline
def _load_first(weights, PAIRS: tl.constexpr, S: tl.constexpr):
    """A slice of the first layer, for the low and for the high bytes of so many pairs."""
    low = load_matrix(weights, PAIRS, S.SLICE, 2 * layer_width(S, 0))
    return low, load_matrix(weights + layer_width(S, 0), PAIRS, S.SLICE, 2 * layer_width(S, 0))


@inline
def _to_half(pairs, BYTE: tl.constexpr):
    """One byte of each pair as float16, without the slow conversion instruction.

    0x6400 is 1024.0, whose last bit is worth 1. One `prmt` puts two bytes under that.
    """
    if INTERPRETED:  # the interpreter runs no PTX
        bits = (pairs >> 8 * BYTE) & 0xFF | 0x6400
    else:
        bits = tl.inline_asm_elementwise(_permute(BYTE), "=r,r", [pairs], tl.uint16, True, pack=2)
    return bits.to(tl.float16, bitcast=True) - 1024.0


@inline
def _add_features(sums, batch, row, skip, first, PAIRS: tl.constexpr, S: tl.constexpr):
    """Add `PAIRS` pairs of bytes, after the first `skip`, from the window of each `row` [M]."""
    rows, count, shift = batch
    windows = rows.to(tl.pointer_type(tl.uint16))
    windows += row.to(tl.int64) * S.FEATURES // S.ALIGN * (S.ALIGN // 2)
    # An aligned load that begins inside the batch cannot reach another page.
    end = tl.cdiv(shift + S.FEATURES, S.ALIGN) * (S.ALIGN // 2)
    low, high = (), ()
    for i in tl.static_range(piece_count(PAIRS)):
        at = skip + piece_span(PAIRS, i)[None, :]
        pairs = tl.load(windows[:, None] + at, (row < count)[:, None] & (at < end), 0)
        low += (_to_half(pairs, 0),)
        high += (_to_half(pairs, 1),)
    return add_product(add_product(sums, low, first[0]), high, first[1])


@inline
def _finish(sums, rest, biases, batch, row, out, scale, S: tl.constexpr):
    rows, count, _ = batch
    bucket = 0
    if S.BUCKET >= 0:
        at = rows + row.to(tl.int64) * S.FEATURES + S.BUCKET
        bucket = tl.load(at, row < count, 0).to(tl.int32)
    finish(sums, rest, biases, scale, bucket, out, row, row < count, S)


@triton.jit(do_not_specialize=["count"], do_not_specialize_on_alignment=["out"])
def forward(
    rows,
    out,
    count,
    weights,
    biases,
    scale,
    S: tl.constexpr,
    M: tl.constexpr,
    RESIDENT: tl.constexpr,
):
    """Fill `out` [count, K] from `rows` [count, F], on a multiple of `S.PHASES` programs.

    A `RESIDENT` program loads the weights once and takes tile after tile. Otherwise it takes one
    tile, and the first layer streams past it.
    """
    phase, tile = tl.program_id(0) % S.PHASES, tl.program_id(0) // S.PHASES
    shift = phase * S.FEATURES % S.ALIGN
    batch = rows, count, shift
    shifted = weights[0] + (S.ALIGN - shift) * layer_width(S, 0)
    own = phase + tl.arange(0, M) * S.PHASES
    if RESIDENT:
        first = _load_first(shifted, S.WINDOW // 2, S)
        second = load_matrix(weights[1], S.SLICE, layer_width(S, 1), layer_width(S, 1))
        rest = load_rest(weights, S)
        for base in loop(tile * M * S.PHASES, count, tl.num_programs(0) * M):
            hidden = bias_sums(biases[0], M, S.SLICE)
            hidden = _add_features(hidden, batch, base + own, 0, first, S.WINDOW // 2, S)
            sums = add_product(bias_sums(biases[1], M, layer_width(S, 1)), activate(hidden), second)
            _finish(sums, rest, biases, batch, base + own, out, scale, S)
    else:
        row = tile * M * S.PHASES + own
        sums = bias_sums(biases[1], M, layer_width(S, 1))
        for at in range(0, layer_width(S, 0), S.SLICE):
            hidden = bias_sums(biases[0] + at, M, S.SLICE)
            for skip in range(0, S.WINDOW // 2, STEP):
                first = _load_first(shifted + 2 * skip * layer_width(S, 0) + at, STEP, S)
                hidden = _add_features(hidden, batch, row, skip, first, STEP, S)
            part = weights[1] + at * layer_width(S, 1)
            second = load_matrix(part, S.SLICE, layer_width(S, 1), layer_width(S, 1))
            sums = add_product(sums, activate(hidden), second)
        _finish(sums, load_rest(weights, S), biases, batch, row, out, scale, S)
