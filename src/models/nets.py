"""Networks in torch, to and from the network file. Shapes: F features, W the heads' numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..engines.inference.features import FeatureSet
from ..engines.inference.heads import Head
from ..engines.inference.module_network import ModuleNetwork, build_module, load_state
from ..engines.inference.network import Network
from ..errors import UserError


class Net(nn.Module, ABC):
    """From uint8 features to the numbers of `heads`, before their activations."""

    typical: torch.Tensor

    def __init__(self, features: FeatureSet, heads: tuple[Head, ...], scale: float) -> None:
        super().__init__()
        self.features, self.heads, self.scale = features, heads, scale
        self.width = sum(head.width for head in heads)
        self.register_buffer("typical", torch.tensor(features.typical, dtype=torch.float32))

    @abstractmethod
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """uint8 [N, F] to float32 [N, W]."""

    @abstractmethod
    def export(self, training: dict[str, Any] | None = None) -> Network:
        """The present weights, as the network that engines play."""

    @abstractmethod
    def begin(self, parent: Network | None, centre: np.ndarray | None) -> None:
        """Take the features' means, and the weights of a network of the same shape."""

    def by_head(self, rows: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each head's numbers, as `Head.loss` takes them."""
        return self(rows).split([head.width for head in self.heads], dim=-1)

    def _own_bucket(self, rows: torch.Tensor, last_layer: torch.Tensor) -> torch.Tensor:
        numbers = last_layer.float() * self.scale
        if self.features.bucket is None:
            return numbers
        bucket = rows[..., self.features.bucket, None, None].long()
        return numbers.unflatten(-1, (-1, self.width)).take_along_dim(bucket, -2).squeeze(-2)

    def _outputs(self) -> dict[str, Any]:
        return {"head": self.heads[0], "extra_heads": self.heads[1:], "scale": self.scale}


class Mlp(Net):
    """It learns on inputs `(x - centre) / typical`, and outputs in units of `scale`.

    The network file has both input maps folded into the first layer.
    """

    centre: torch.Tensor

    def __init__(
        self,
        features: FeatureSet,
        hidden: tuple[int, ...],
        heads: tuple[Head, ...],
        scale: float,
    ) -> None:
        super().__init__(features, heads, scale)
        sizes = [len(features), *hidden, features.buckets * self.width]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.register_buffer("centre", torch.zeros(len(features)))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.first_and_last(rows)[1]

    def first_and_last(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The first hidden layer's activations, and what `forward` gives."""
        entry, *hidden, last = self.layers
        x, inverse = rows.to(self.typical.dtype, copy=True), self.typical.reciprocal()
        torch.addcmul(-self.centre * inverse, x, inverse, out=x)  # in one pass over the batch
        x = first = functional.relu6(entry(x))
        for layer in hidden:
            x = functional.relu6(layer(x))
        return first, self._own_bucket(rows, last(x))

    def export(self, training: dict[str, Any] | None = None) -> Network:
        layers: list[Any] = list(self.layers)
        weights, biases = [_array(x.weight) for x in layers], [_array(x.bias) for x in layers]
        weights[0] /= _array(self.typical)
        biases[0] -= weights[0] @ _array(self.centre)
        parts = {"weights": tuple(weights), "biases": tuple(biases), "training": training or {}}
        return Network.of(self.features, **parts, **self._outputs())

    @torch.no_grad()
    def begin(self, parent: Network | None, centre: np.ndarray | None) -> None:
        if centre is not None:
            self.centre.copy_(torch.tensor(centre))
        if parent is None:
            return
        layers: list[Any] = list(self.layers)
        for layer, weight, bias in zip(layers, parent.weights, parent.biases, strict=True):
            layer.weight.copy_(torch.tensor(weight))
            layer.bias.copy_(torch.tensor(bias))
        layers[0].bias += layers[0].weight @ self.centre
        layers[0].weight *= self.typical
        for part in layers[-1].parameters():
            part *= parent.scale / self.scale


class OwnNet(Net):
    """A user's module, which gets the features divided by their typical sizes."""

    def __init__(
        self,
        features: FeatureSet,
        hidden: tuple[int, ...],
        heads: tuple[Head, ...],
        scale: float,
        architecture: Callable[..., Any],
    ) -> None:
        super().__init__(features, heads, scale)
        self._hidden, self._architecture = hidden, architecture
        outputs = features.buckets * self.width
        self.body = build_module(architecture, len(features), hidden, outputs, features.board)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self._own_bucket(rows, self.body(rows / self.typical))

    def export(self, training: dict[str, Any] | None = None) -> Network:
        return ModuleNetwork.of(
            self.features,
            state={name: _array(tensor) for name, tensor in self.body.state_dict().items()},
            typical=_array(self.typical),
            sizes=self._hidden,
            board=self.features.board,
            architecture=self._architecture,
            training=training or {},
            **self._outputs(),
        )

    def begin(self, parent: Network | None, centre: np.ndarray | None) -> None:
        if isinstance(parent, ModuleNetwork):
            load_state(self.body, parent.state)


def build_net(
    features: dict[str, Any],
    hidden: tuple[int, ...],
    heads: list[dict[str, Any]],
    scale: float,
    is_own: bool,
    architecture: Callable[..., Any] | None,
) -> Net:
    """A net from the plain values that a checkpoint holds, and from its code if it `is_own`."""
    shape = FeatureSet(**features), hidden, tuple(Head(**head) for head in heads), scale
    if is_own != (architecture is not None):
        raise UserError(f"this net was trained {'with' if is_own else 'without'} an architecture=")
    return Mlp(*shape) if architecture is None else OwnNet(*shape, architecture)


def _array(tensor: torch.Tensor) -> np.ndarray:
    tensor = tensor.detach().cpu()
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy().copy()
