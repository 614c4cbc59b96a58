"""A network laid out for the Triton kernel, and the block sizes worth trying on it.

`kernel.py` explains windows and phases, and `layers.py` pieces. Nothing here needs Triton.
Shapes: I inputs of a layer, O its outputs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....errors import UserError
from ..heads import Head
from ..network import Network

MAX_WIDTH = 256
"""The float32 sums of a wider layer do not fit in the registers of the threads that hold a row."""
MAX_LATER_BYTES = 72 * 2**10
"""Leaves room for the rest in the 99 KiB of shared memory that the smallest GPUs give a program."""
_SLICE_BYTES = 64 * 2**10  # of the second layer, for one slice of the first
STEP = 64
"""The bytes of a row that a streaming program takes at a time."""
_MIN_SIDE = 16  # of a matrix instruction
_SCRATCH_BYTES = 80  # of shared memory for each row of a tile, in which Triton changes layouts


class UnfitError(UserError):
    """The kernel cannot run this network."""


@dataclass(frozen=True)
class Shape:
    """The kernel's compile-time constants that a network decides."""

    FEATURES: int
    ALIGN: int  # a window begins at a multiple of this many bytes
    WINDOW: int  # its bytes
    PHASES: int
    WIDTHS: tuple[int, ...]  # each layer's outputs, padded
    SLICE: int  # how many of the first layer's outputs are summed at a time
    HEADS: tuple[Head, ...]
    BUCKET: int  # the feature that picks the bucket, or -1
    BUCKETS: int


class Blocks(NamedTuple):
    """One configuration for the tuner."""

    rows: int  # of a tile
    warps: int
    stages: int  # of the pipeline that loads ahead
    resident: bool  # all weights stay in shared memory, rather than stream through it


# The fastest on an H100 come first, since only the first few that fit are timed.
_RESIDENT = [(64, 4, 2), (128, 4, 3), (128, 8, 3), (128, 4, 2), (128, 8, 2), (64, 4, 3)]
_STREAMING = [(128, 8, 3), (64, 4, 3), (64, 4, 2), (64, 4, 1)]
# For later layers over 128 wide, where fewer warps spill. A tile reads all the weights once.
_WIDE_STREAMING = [(128, 8, 3), (64, 8, 3), (32, 8, 3)]
_WIDE_SLICE = 64  # leaves the registers for a large tile's sums of such a layer
_CANDIDATES = 4


def _round_up(size: int, multiple: int = _MIN_SIDE) -> int:
    return -(-size // multiple) * multiple


def _weight_bytes(*widths: int) -> int:
    return 2 * sum(inputs * outputs for inputs, outputs in pairwise(widths))


def _is_wide(later: Sequence[int]) -> bool:
    return max(later) > MAX_WIDTH // 2


def shape_of(network: Network, loads: tuple[int, ...] = (16, 8), widest: int = 0) -> Shape:
    """The constants for `network`, whose rows are read in one of `loads`, sizes in bytes.

    `widest`, if set, limits a slice of its first layer. `UnfitError` if the kernel cannot run it.
    """
    first, *middle, last = (_round_up(len(bias)) for bias in network.biases)
    later = [*middle, 1 << (last - 1).bit_length()]  # the head is one piece
    if last > MAX_WIDTH:
        raise UnfitError(
            f"the Triton kernel takes {MAX_WIDTH} outputs of the last layer, over all heads and "
            f"buckets, and the network has {len(network.biases[-1])}"
        )
    if max(later) > MAX_WIDTH or _weight_bytes(*later) > MAX_LATER_BYTES:
        raise UnfitError(
            f"hidden layers {'x'.join(map(str, network.hidden))} are too large for the Triton "
            f"kernel, which takes {MAX_WIDTH} outputs a layer after the first, and "
            f"{MAX_LATER_BYTES // 2} weights in all after the second"
        )
    if max(np.abs(weight).max() for weight in network.weights) > np.finfo(np.float16).max:
        raise UnfitError("the network has a weight too large for the Triton kernel's float16")
    widest = widest or (_WIDE_SLICE if _is_wide(later) else MAX_WIDTH)
    widest = min(widest, _SLICE_BYTES // (2 * later[0]) // _MIN_SIDE * _MIN_SIDE)
    slices = math.ceil(first / widest)
    part = _round_up(math.ceil(first / slices))

    features = len(network.limits)
    windows = {a: _round_up(features + a - math.gcd(features, a), 2 * _MIN_SIDE) for a in loads}
    align = min(windows, key=windows.__getitem__)  # the wider load, unless it costs arithmetic
    return Shape(
        FEATURES=features,
        ALIGN=align,
        WINDOW=windows[align],
        PHASES=align // math.gcd(features, align),
        WIDTHS=(slices * part, *later),
        SLICE=part,
        HEADS=network.heads,
        BUCKET=-1 if network.bucket is None else network.bucket,
        BUCKETS=network.buckets,
    )


def candidates(shape: Shape, shared_bytes: int) -> list[Blocks]:
    """The configurations to time on a GPU that gives a program so much shared memory."""

    def fits(blocks: Blocks) -> bool:
        buffers = max(1, blocks.stages - 1)
        if not blocks.resident:  # the later layers take the first one's place
            return blocks.stages * STEP * (blocks.rows + 2 * shape.SLICE) <= shared_bytes
        sums = blocks.rows * max(shape.WIDTHS) // (32 * blocks.warps)  # that a thread holds
        tiles = blocks.rows * (buffers * shape.WINDOW + _SCRATCH_BYTES)
        return (
            shape.WIDTHS[0] == shape.SLICE
            and sums <= (MAX_WIDTH // 2 if blocks.rows == 16 * blocks.warps else MAX_WIDTH // 4)
            and _weight_bytes(shape.WINDOW, *shape.WIDTHS) + tiles <= shared_bytes
        )

    streaming = _WIDE_STREAMING if _is_wide(shape.WIDTHS[1:]) else _STREAMING
    known = [Blocks(*b, True) for b in _RESIDENT] + [Blocks(*b, False) for b in streaming]
    return list(filter(fits, known))[:_CANDIDATES]


def _on_grid(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """The first layer, rounded so that each neuron's float32 sum is exact in any order.

    The order depends on a row's phase, and a row's value must not depend on its place in a batch.
    """
    weight, bias = network.weights[0].astype(np.float64), network.biases[0].astype(np.float64)
    reach = weight * network.limits
    most = np.abs(bias) + np.maximum(reach.clip(min=0).sum(1), -reach.clip(max=0).sum(1))
    unit = np.ldexp(1.0, np.maximum(np.frexp(most)[1] - 23, -24))  # 2**-24: the least float16
    return np.rint(weight / unit[:, None]) * unit[:, None], np.rint(bias / unit) * unit


def lay_out(network: Network, shape: Shape) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each layer's float16 weights [I, O] and float32 biases [O], padded with zeros.

    The first has `ALIGN` rows of zeros in front, for the bytes before a row in its window.
    """
    network = network.centred()
    layers = [_on_grid(network), *zip(network.weights[1:], network.biases[1:], strict=True)]
    sizes = pairwise((shape.ALIGN + _round_up(shape.WINDOW, STEP), *shape.WIDTHS))
    weights: list[np.ndarray] = []
    biases = []
    for (weight, bias), size in zip(layers, sizes, strict=True):
        front = 0 if weights else shape.ALIGN
        weights.append(np.zeros(size, np.float16))
        weights[-1][front : front + weight.shape[1], : len(bias)] = weight.T
        biases.append(np.pad(bias, (0, size[1] - len(bias))).astype(np.float32))
    return weights, biases
