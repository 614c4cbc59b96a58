"""The float network in torch, to and from the network file. Shapes: F features, K head outputs."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..engines.inference.features import FeatureSet
from ..engines.inference.heads import NAMED
from ..engines.inference.network import Network
from ..errors import UserError


class Mlp(nn.Module):
    """It learns on inputs `(x - centre) / typical`, and outputs in units of `scale`.

    Both input maps are folded into the first layer, which spares two passes over the batch.
    """

    centre: torch.Tensor
    typical: torch.Tensor

    def __init__(
        self,
        features: FeatureSet,
        hidden: tuple[int, ...],
        head: Literal["scalar", "outcomes"] = "scalar",
        scale: float = 1.0,
        centre: np.ndarray | None = None,
    ) -> None:
        super().__init__()
        self.features, self.head, self.scale = features, head, scale
        buckets = 1 if features.bucket is None else features.limits[features.bucket] + 1
        sizes = [len(features), *hidden, buckets * NAMED[head].width]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        middle = np.zeros(len(features)) if centre is None else centre
        self.register_buffer("centre", torch.tensor(middle, dtype=torch.float32))
        self.register_buffer("typical", torch.tensor(features.typical, dtype=torch.float32))

    def _linear(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        layers: list[Any] = list(self.layers)
        weight = layers[0].weight / self.typical
        first = (weight, layers[0].bias - weight @ self.centre)
        return [first, *((layer.weight, layer.bias) for layer in layers[1:])]

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """uint8 [..., F] to [..., K]: a value in points, or the outcomes' logits."""
        return self.first_and_last(rows)[1]

    def first_and_last(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The first hidden layer's activations, and what `forward` gives."""
        entry, *hidden, last = self._linear()
        x = first = functional.relu6(functional.linear(rows.float(), *entry))
        for layer in hidden:
            x = functional.relu6(functional.linear(x, *layer))
        x = functional.linear(x, *last) * self.scale
        if self.features.bucket is None:
            return first, x
        bucket = rows[..., self.features.bucket, None, None].long()
        heads = x.unflatten(-1, (-1, NAMED[self.head].width))
        return first, heads.take_along_dim(bucket, -2).squeeze(-2)

    def export(self, training: dict[str, Any] | None = None) -> Network:
        layers = [[part.detach().cpu().numpy().copy() for part in pair] for pair in self._linear()]
        weights, biases = zip(*layers, strict=True)
        parts = {"weights": weights, "biases": biases, "head": self.head, "scale": self.scale}
        return Network.of(self.features, **parts, training=training or {})

    @torch.no_grad()
    def load(self, network: Network) -> None:
        """Take the weights of a network of the same shape."""
        if network.head != self.head:
            raise UserError(f"model.init has the {network.head} head, and the model {self.head}")
        layers: list[Any] = list(self.layers)
        for layer, weight, bias in zip(layers, network.weights, network.biases, strict=True):
            layer.weight.copy_(torch.tensor(weight))
            layer.bias.copy_(torch.tensor(bias))
        layers[0].bias += layers[0].weight @ self.centre
        layers[0].weight *= self.typical
        for part in layers[-1].parameters():
            part *= network.scale / self.scale
