"""The layers and heads of a network, for the kernels that evaluate one.

Triton's tensors have power-of-two sides. A layer of any other width is a tuple of *pieces*, one
for each binary digit: 96 is 64 and 32. `S` is a `layout.Shape`, and M the rows of a tile.
"""

import triton
import triton.language as tl

from .. import network
from .language import constant, inline

CEILING = constant(network.CEILING)


@triton.constexpr_function
def piece_count(width):
    return width.bit_count()


@triton.constexpr_function
def _piece_start(width, piece):
    return sum([1 << bit for bit in range(width.bit_length())[::-1] if width >> bit & 1][:piece])


@triton.constexpr_function
def _piece_size(width, piece):
    return _piece_start(width, piece + 1) - _piece_start(width, piece)


@triton.constexpr_function
def layer_width(shape, layer):
    return shape.WIDTHS[layer]


@inline
def piece_span(WIDTH: tl.constexpr, PIECE: tl.constexpr):
    return _piece_start(WIDTH, PIECE) + tl.arange(0, _piece_size(WIDTH, PIECE))


@inline
def load_matrix(weights, INPUTS: tl.constexpr, OUTPUTS: tl.constexpr, STRIDE: tl.constexpr):
    """The pieces of [INPUTS, OUTPUTS], with those of one input together."""
    pieces = ()
    for i in tl.static_range(piece_count(INPUTS)):
        for o in tl.static_range(piece_count(OUTPUTS)):
            at = piece_span(INPUTS, i)[:, None] * STRIDE + piece_span(OUTPUTS, o)[None, :]
            pieces += (tl.load(weights + at),)
    return pieces


@inline
def load_rest(weights, S: tl.constexpr):
    """The third layer and those after it."""
    layers = ()
    for k in tl.static_range(2, len(weights)):
        layers += (
            load_matrix(weights[k], layer_width(S, k - 1), layer_width(S, k), layer_width(S, k)),
        )
    return layers


@inline
def bias_sums(biases, M: tl.constexpr, WIDTH: tl.constexpr):
    """A layer's sums before any input. Biases held from tile to tile would crowd the registers."""
    sums = ()
    for o in tl.static_range(piece_count(WIDTH)):
        bias = tl.load(biases + piece_span(WIDTH, o)[None, :])
        sums += (tl.broadcast_to(bias, (M, _piece_size(WIDTH, o))),)
    return sums


@inline
def add_product(sums, inputs, matrix):
    result = ()
    for o in tl.static_range(len(sums)):
        total = sums[o]
        for i in tl.static_range(len(inputs)):
            total = tl.dot(inputs[i], matrix[i * len(sums) + o], total)
        result += (total,)
    return result


@inline
def activate(sums):
    pieces = ()
    for i in tl.static_range(len(sums)):
        x = sums[i].to(tl.float16)
        ceiling = tl.full(x.shape, CEILING, tl.float16)
        pieces += (tl.minimum(tl.maximum(x, tl.zeros_like(x)), ceiling),)
    return pieces


@triton.constexpr_function
def _head_count(shape):
    return len(shape.HEADS)


@triton.constexpr_function
def _head(shape, head, field):
    return getattr(shape.HEADS[head], field)


@triton.constexpr_function
def _total(shape, heads, field):
    """The sum of the first so many heads' `width` or `outputs`."""
    return sum(getattr(head, field) for head in shape.HEADS[:heads])


@triton.constexpr_function
def _points(shape, head, lane):
    return shape.HEADS[head].points[lane]


@inline
def _store_head(logits, lane, results, live, S: tl.constexpr, HEAD: tl.constexpr):
    """`Head.apply`, where `lane` numbers the head's own logits from 0."""
    WIDTH: tl.constexpr = _head(S, HEAD, "width")
    chosen = (lane >= 0) & (lane < WIDTH)
    numbers = logits
    if _head(S, HEAD, "activation") == "softmax":
        logits = tl.where(chosen, logits, float("-inf"))
        odds = tl.exp(logits - tl.max(logits, 1)[:, None])
        numbers = odds * (1 / tl.sum(odds, 1))[:, None]
    elif _head(S, HEAD, "activation") == "sigmoid":
        numbers = 1 / (1 + tl.exp(-tl.maximum(logits, -80.0)))  # exp(89) overflows
    if _head(S, HEAD, "outputs") > WIDTH:
        points = tl.zeros(lane.shape, tl.float32)
        for own in tl.static_range(WIDTH):
            points = tl.where(lane == own, _points(S, HEAD, own), points)
        tl.store(results, tl.sum(numbers * points, 1) + _head(S, HEAD, "offset"), live)
        results += 1
    if WIDTH == 1:
        tl.store(results, tl.sum(tl.where(chosen, numbers, 0.0), 1), live)
    else:
        tl.store(results[:, None] + lane, numbers, live[:, None] & chosen)


@inline
def finish(sums, rest, biases, scale, bucket, out, row, live, S: tl.constexpr):
    """From the second layer's sums to the results of each `row` [M], stored where it is `live`."""
    for k in tl.static_range(2, len(biases)):
        later = bias_sums(biases[k], row.shape[0], layer_width(S, k))
        sums = add_product(later, activate(sums), rest[k - 2])
    logits = sums[0] * scale
    lane = tl.arange(0, logits.shape[1])[None, :]
    if S.BUCKET >= 0:
        lane -= tl.minimum(bucket, S.BUCKETS - 1)[:, None] * _total(S, _head_count(S), "width")
    results = out + row.to(tl.int64) * _total(S, _head_count(S), "outputs")
    for head in tl.static_range(_head_count(S)):
        own_lane = lane - _total(S, head, "width")
        own_results = results + _total(S, head, "outputs")
        _store_head(logits, own_lane, own_results, live, S, head)
