"""Static values and feature rows of boards on the device. Shapes: N boards, F features."""

import functools
from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np
import torch

from ...inference.features import FeatureSet
from ...inference.network import Network
from ...inference.triton.assembler import safe_assembly
from ...inference.triton.backend import TUNED_ROWS, TritonEvaluator
from ...inference.triton.layout import lay_out, shape_of
from ..features import FEATURE_SETS, escape_table
from ..rules.board import BAR
from ..rules.vectors import LANES
from ..search.exact_bearoffs import CUBELESS
from ..search.values import VALUE_WIDTH, bearoff_table
from .boards import PACKED_SHAPE
from .kernels.inputs import COUNTED, PLANES, SIMPLE, write_rows
from .kernels.network import evaluate_boards
from .kernels.values import write_values
from .runtime import ONE_A_ROW, Block, empty, launch, send

_SIDES = ("mover", "other")
_INPUT_LANES = (len(PLANES) + 1) * len(_SIDES) * LANES
_WIDEST_SLICE = 128
_VALUES_BLOCK = Block(items=64)
# The largest tiles that fit in the registers.
_SMALL_NETWORK_BLOCK, _LARGE_NETWORK_BLOCK = Block(64, 4, stages=2), Block(32, 8, stages=2)


@functools.cache
def _lanes_of(features: FeatureSet) -> tuple[int, ...]:
    """Where each feature stands in the kernel's tiles."""
    lanes = {}
    for side, side_name in enumerate(_SIDES):
        for tile, plane in enumerate(PLANES):
            for place in range(1, BAR + 1):
                lanes[f"{side_name}.{plane}.{place}"] = 2 * (tile * LANES + place) + side
        for pair, name in enumerate(COUNTED, start=len(PLANES) * LANES):
            lanes[f"{side_name}.{name}"] = 2 * pair + side
            lanes.setdefault(name, 2 * pair)  # an input of the whole board is the mover's
    return tuple(lanes[label] for label in features.labels)


@functools.cache
def _columns_of(features: FeatureSet) -> torch.Tensor:
    columns = np.full(_INPUT_LANES, -1, np.int32)
    columns[list(_lanes_of(features))] = range(len(features))
    return send(columns)


def _needs_all_counts(features: FeatureSet) -> bool:
    return any(label.rpartition(".")[2] in COUNTED[SIMPLE:] for label in features.labels)


@functools.cache
def _escapes() -> torch.Tensor:
    return send(escape_table())


@functools.cache
def _bearoffs() -> tuple[torch.Tensor, ...]:
    all_off, first_off, (rows, equities) = bearoff_table()
    parts = all_off, first_off, rows, equities[..., CUBELESS].copy()
    return tuple(map(send, parts))


def encode(boards: torch.Tensor, features: FeatureSet) -> torch.Tensor:
    """uint8 [..., F], equal to `features.encode`'s rows."""
    flat = boards.reshape(-1, *PACKED_SHAPE).contiguous()
    rows = empty(torch.uint8, *boards.shape[:-2], len(features))
    arguments = _escapes(), _columns_of(features), rows, len(features), _needs_all_counts(features)
    launch(write_rows, ONE_A_ROW, len(flat), flat, *arguments)
    return rows


class BoardNetwork(ABC):
    """A network that `choice.check_search` accepts. `tuning.py` chooses between the subclasses."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.features = next(one for one in FEATURE_SETS if one.name == network.features)

    @abstractmethod
    def write_outputs(self, boards: torch.Tensor, out: torch.Tensor) -> None: ...

    def outputs(self, boards: torch.Tensor) -> torch.Tensor:
        """float32 [N, K], as an `Evaluator` gives them for the boards' rows."""
        out = empty(torch.float32, len(boards), self.network.outputs)
        self.write_outputs(boards.contiguous(), out)
        return out

    def values(
        self, boards: torch.Tensor, picks: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each board's static value [N, 8] for the side on roll, and its key for `select_best`.

        A network that only `picks` may count gammons that cannot happen, as it does on the host.
        """
        boards, count = boards.contiguous(), len(boards)
        values, keys = empty(torch.float32, count, VALUE_WIDTH), empty(torch.int64, count)
        arguments = self.outputs(boards), _bearoffs(), values, keys, self.network.outputs, picks
        launch(write_values, _VALUES_BLOCK, count, boards, *arguments)
        return values, keys


class TwoKernels(BoardNetwork):
    """The features pass through memory, which leaves the network the registers for large tiles."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._evaluator = TritonEvaluator(network)

    def write_outputs(self, boards: torch.Tensor, out: torch.Tensor) -> None:
        size = TUNED_ROWS[-1]  # bounds the memory for rows
        for part, results in zip(boards.split(size), out.split(size), strict=True):
            self._evaluator.forward(encode(part, self.features), results)


class OneKernel(BoardNetwork):
    """The features stay in registers, so a large network reads its weights for every 32 boards."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        features = self.features
        lanes = list(_lanes_of(features))
        first = np.zeros((len(network.biases[0]), _INPUT_LANES), np.float32)
        limits = np.zeros(_INPUT_LANES, np.uint8)
        first[:, lanes], limits[lanes] = network.weights[0], network.limits
        bucket = lanes[features.labels.index("race")]
        spread = replace(
            network, weights=(first, *network.weights[1:]), limits=limits, bucket=bucket
        )

        self.shape = shape_of(spread, widest=_WIDEST_SLICE)
        weights, biases = lay_out(spread, self.shape)
        weights[0] = weights[0][self.shape.ALIGN :]  # boards have no neighbours' bytes to skip
        self._layers = tuple(map(send, weights)), tuple(map(send, biases)), float(network.scale)
        self._all_counts = _needs_all_counts(features)
        is_large = self._all_counts or max(self.shape.WIDTHS[1:]) > 32
        self._block = _LARGE_NETWORK_BLOCK if is_large else _SMALL_NETWORK_BLOCK

    def write_outputs(self, boards: torch.Tensor, out: torch.Tensor) -> None:
        arguments = _escapes(), *self._layers, out, self.shape, self._all_counts
        with safe_assembly(streams=True):
            launch(evaluate_boards, self._block, len(boards), boards, *arguments)
