"""The torch back end: any network, layer by layer. Shapes: N rows, F features, K outputs."""

import torch
from torch.nn import functional

from .device import DeviceEvaluator
from .module_network import ModuleNetwork
from .network import CEILING, Network


class TorchEvaluator(DeviceEvaluator):
    """Runs on the GPU if torch has one, and otherwise on the CPU."""

    name = "torch"

    def __init__(
        self, network: Network, *, on_gpu: bool | None = None, dtype: torch.dtype = torch.float32
    ) -> None:
        super().__init__(network, torch.cuda.is_available() if on_gpu is None else on_gpu)
        self._dtype = dtype
        self._last_layer = self._perceptron
        if isinstance(network, ModuleNetwork):
            module = network.build().to(self.device, dtype)
            typical = torch.tensor(network.typical, dtype=dtype, device=self.device)
            self._last_layer = lambda x: module(x / typical)
        self._layers = [
            [torch.tensor(part, dtype=dtype, device=self.device) for part in layer]
            for layer in zip(network.weights, network.biases, strict=True)
        ]
        self._scale, self._bucket = float(network.scale), network.bucket
        self._last_shape, self._heads = (network.buckets, network.head_width), network.heads
        self(network.limits[None])  # loads the GPU's libraries, so that no search pays for that

    def _perceptron(self, x: torch.Tensor) -> torch.Tensor:
        for layer in self._layers[:-1]:
            x = functional.linear(x, *layer).clamp_(0, CEILING)
        return functional.linear(x, *self._layers[-1])

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        x = self._last_layer(rows.to(self._dtype)).float() * self._scale
        buckets, size = self._last_shape
        if self._bucket is not None:
            bucket = rows[:, self._bucket].long().clamp(max=buckets - 1)
            x = x.view(-1, buckets, size).gather(1, bucket.view(-1, 1, 1).expand(-1, 1, size))[:, 0]
        parts = x.split([head.width for head in self._heads], dim=1)
        outputs = [head.apply_in_torch(part) for head, part in zip(self._heads, parts, strict=True)]
        return torch.cat(outputs, dim=1)
