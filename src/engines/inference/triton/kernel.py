"""The whole forward pass in one Triton kernel: uint8 rows in, float32 results out.

Rows are packed, so most begin at an address that no wide load can use. The kernel reads each
through an aligned *window* that also takes in a few bytes of its neighbours. A program serves one
*phase*, the rows that begin equally far into their windows, and shifts the first layer's weights
by that much, so that the neighbours' bytes meet zeros.

Triton's tensors have power-of-two sides. A layer of any other width is a tuple of *pieces*, one
for each binary digit: 96 is 64 and 32. `S` is a `triton_layout.Shape`, and M the rows of a tile.
"""

import triton
import triton.language as tl

from .. import network
from . import layout as triton_layout

INTERPRETED = tl.constexpr(triton.knobs.runtime.interpret)
CEILING = tl.constexpr(network.CEILING)
STEP = tl.constexpr(triton_layout.STEP // 2)  # in pairs of bytes


def _interpreted_range(*bounds):
    """Triton 3.6's interpreter cannot count to a tensor under NumPy 2.4 or later."""
    return range(*(bound.handle.data.item() for bound in bounds))


_range = _interpreted_range if INTERPRETED else tl.range


@triton.constexpr_function
def _count(width):
    return width.bit_count()


@triton.constexpr_function
def _start(width, piece):
    return sum([1 << bit for bit in range(width.bit_length())[::-1] if width >> bit & 1][:piece])


@triton.constexpr_function
def _size(width, piece):
    return _start(width, piece + 1) - _start(width, piece)


@triton.constexpr_function
def _width(shape, layer):
    return shape.WIDTHS[layer]


@triton.constexpr_function
def _permute(byte):
    return f"prmt.b32 $0, $1, 0x64, 0x4{byte + 2}4{byte};"


@triton.jit
def _span(WIDTH: tl.constexpr, PIECE: tl.constexpr):
    return _start(WIDTH, PIECE) + tl.arange(0, _size(WIDTH, PIECE))


@triton.jit
def _load_matrix(weights, INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, STRIDE: tl.constexpr):
    """The pieces of [INPUTS, OUTPUTS], with those of one input together."""
    pieces = ()
    for i in tl.static_range(_count(INPUTS)):
        for o in tl.static_range(_count(OUTPUTS)):
            at = _span(INPUTS, i)[:, None] * STRIDE + _span(OUTPUTS, o)[None, :]
            pieces += (tl.load(weights + at),)
    return pieces


@triton.jit
def _load_first(weights, PAIRS: tl.constexpr, S: tl.constexpr):
    """A slice of the first layer, for the low and for the high bytes of so many pairs."""
    low = _load_matrix(weights, PAIRS, S.SLICE, 2 * _width(S, 0))
    return low, _load_matrix(weights + _width(S, 0), PAIRS, S.SLICE, 2 * _width(S, 0))


@triton.jit
def _load_rest(weights, S: tl.constexpr):
    """The third layer and those after it."""
    layers = ()
    for k in tl.static_range(2, len(weights)):
        layers += (_load_matrix(weights[k], _width(S, k - 1), _width(S, k), _width(S, k)),)
    return layers


@triton.jit
def _begin(biases, M: tl.constexpr, WIDTH: tl.constexpr):
    """A layer's sums before any input. Biases held from tile to tile would crowd the registers."""
    sums = ()
    for o in tl.static_range(_count(WIDTH)):
        bias = tl.load(biases + _span(WIDTH, o)[None, :])
        sums += (tl.broadcast_to(bias, (M, _size(WIDTH, o))),)
    return sums


@triton.jit
def _add_product(sums, inputs, matrix):
    result = ()
    for o in tl.static_range(len(sums)):
        total = sums[o]
        for i in tl.static_range(len(inputs)):
            total = tl.dot(inputs[i], matrix[i * len(sums) + o], total)
        result += (total,)
    return result


@triton.jit
def _to_half(pairs, BYTE: tl.constexpr):
    """One byte of each pair as float16, without the slow conversion instruction.

    0x6400 is 1024.0, whose last bit is worth 1. One `prmt` puts two bytes under that.
    """
    if INTERPRETED:  # the interpreter runs no PTX
        bits = (pairs >> 8 * BYTE) & 0xFF | 0x6400
    else:
        bits = tl.inline_asm_elementwise(_permute(BYTE), "=r,r", [pairs], tl.uint16, True, pack=2)
    return bits.to(tl.float16, bitcast=True) - 1024.0


@triton.jit
def _add_features(sums, batch, row, skip, first, PAIRS: tl.constexpr, S: tl.constexpr):
    """Add `PAIRS` pairs of bytes, after the first `skip`, from the window of each `row` [M]."""
    rows, count, shift = batch
    windows = rows.to(tl.pointer_type(tl.uint16))
    windows += row.to(tl.int64) * S.FEATURES // S.ALIGN * (S.ALIGN // 2)
    # An aligned load that begins inside the batch cannot reach another page.
    end = tl.cdiv(shift + S.FEATURES, S.ALIGN) * (S.ALIGN // 2)
    low, high = (), ()
    for i in tl.static_range(_count(PAIRS)):
        at = skip + _span(PAIRS, i)[None, :]
        pairs = tl.load(windows[:, None] + at, (row < count)[:, None] & (at < end), 0)
        low += (_to_half(pairs, 0),)
        high += (_to_half(pairs, 1),)
    return _add_product(_add_product(sums, low, first[0]), high, first[1])


@triton.jit
def _activate(sums):
    pieces = ()
    for i in tl.static_range(len(sums)):
        x = sums[i].to(tl.float16)
        ceiling = tl.full(x.shape, CEILING, tl.float16)
        pieces += (tl.minimum(tl.maximum(x, tl.zeros_like(x)), ceiling),)
    return pieces


@triton.jit
def _finish(sums, rest, biases, batch, row, out, scale, S: tl.constexpr):
    """From the second layer's sums to the stored results of each `row` [M]."""
    for k in tl.static_range(2, len(biases)):
        sums = _add_product(
            _begin(biases[k], row.shape[0], _width(S, k)), _activate(sums), rest[k - 2]
        )
    logits, live = sums[0] * scale, row < batch[1]
    row = row.to(tl.int64)
    lane = tl.arange(0, logits.shape[1])[None, :]
    if S.BUCKET >= 0:
        bucket = tl.load(batch[0] + row * S.FEATURES + S.BUCKET, live, 0).to(tl.int32)
        lane -= tl.minimum(bucket, S.BUCKETS - 1)[:, None] * S.HEAD
    chosen = (lane >= 0) & (lane < S.HEAD)
    if S.HEAD == 1:
        tl.store(out + row, tl.sum(tl.where(chosen, logits, 0.0), 1), live)
    else:
        logits = tl.where(chosen, logits, float("-inf"))
        odds = tl.exp(logits - tl.max(logits, 1)[:, None])
        chances = odds * (1 / tl.sum(odds, 1))[:, None]
        points = tl.where(lane < 3, lane + 1, 2 - lane)  # heads.OUTCOMES
        results = out + row * (1 + S.HEAD)
        tl.store(results, tl.sum(chances * points, 1), live)
        tl.store(results[:, None] + 1 + lane, chances, live[:, None] & chosen)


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
    shifted = weights[0] + (S.ALIGN - shift) * _width(S, 0)
    own = phase + tl.arange(0, M) * S.PHASES
    if RESIDENT:
        first = _load_first(shifted, S.WINDOW // 2, S)
        second = _load_matrix(weights[1], S.SLICE, _width(S, 1), _width(S, 1))
        rest = _load_rest(weights, S)
        for base in _range(tile * M * S.PHASES, count, tl.num_programs(0) * M):
            hidden = _begin(biases[0], M, S.SLICE)
            hidden = _add_features(hidden, batch, base + own, 0, first, S.WINDOW // 2, S)
            sums = _add_product(_begin(biases[1], M, _width(S, 1)), _activate(hidden), second)
            _finish(sums, rest, biases, batch, base + own, out, scale, S)
    else:
        row = tile * M * S.PHASES + own
        sums = _begin(biases[1], M, _width(S, 1))
        for at in range(0, _width(S, 0), S.SLICE):
            hidden = _begin(biases[0] + at, M, S.SLICE)
            for skip in range(0, S.WINDOW // 2, STEP):
                first = _load_first(shifted + 2 * skip * _width(S, 0) + at, STEP, S)
                hidden = _add_features(hidden, batch, row, skip, first, STEP, S)
            part = weights[1] + at * _width(S, 1)
            second = _load_matrix(part, S.SLICE, _width(S, 1), _width(S, 1))
            sums = _add_product(sums, _activate(hidden), second)
        _finish(sums, _load_rest(weights, S), biases, batch, row, out, scale, S)
