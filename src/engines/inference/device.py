"""What the torch and triton back ends share: moving batches to a GPU and back, without waiting.

Shapes: N rows, F features, K outputs.
"""

import itertools
from abc import abstractmethod
from collections.abc import Callable
from typing import overload

import numpy as np
import torch

from ...errors import UserError
from .evaluator import Evaluator
from .network import Network

GPU_BATCH_ROWS = 2**16
"""Making this many rows takes the host milliseconds, beside which a `submit` costs little."""


class DeviceEvaluator(Evaluator):
    """An evaluator whose arithmetic is on a torch device."""

    def __init__(self, network: Network, on_gpu: bool) -> None:
        super().__init__(network)
        self.on_gpu = on_gpu
        self.device = torch.device("cpu")
        if on_gpu:
            self.device = torch.device("cuda", torch.cuda.current_device())
            self.clock, self.batch_rows = "wall", GPU_BATCH_ROWS
            # On two streams, one batch is copied while the other is evaluated.
            self._streams = itertools.cycle([torch.cuda.Stream(self.device) for _ in range(2)])

    @abstractmethod
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """float32 [N, K] for uint8 [N, F], both on `device`, queued on the current stream."""

    @overload
    def __call__(self, rows: np.ndarray) -> np.ndarray: ...

    @overload
    def __call__(self, rows: torch.Tensor) -> torch.Tensor: ...

    def __call__(self, rows: np.ndarray | torch.Tensor) -> np.ndarray | torch.Tensor:
        """A tensor on `device` gets a tensor there, with no copy and no wait."""
        if isinstance(rows, np.ndarray):
            return super().__call__(rows)
        features = len(self.network.limits)
        if (rows.dtype, rows.shape[1:], rows.device) != (torch.uint8, (features,), self.device):
            raise UserError(
                f"rows must be uint8 [N, {features}] on {self.device}, "
                f"not {rows.dtype} {list(rows.shape)} on {rows.device}"
            )
        return self.forward(rows.contiguous())

    def buffer(self, rows: int) -> np.ndarray:
        size = rows, len(self.network.limits)
        return torch.empty(size, dtype=torch.uint8, pin_memory=self.on_gpu).numpy()

    def submit(self, rows: np.ndarray) -> Callable[[], np.ndarray]:
        self.check(rows)
        if not len(rows):
            return lambda: np.empty((0, self.network.outputs), np.float32)
        source = torch.from_numpy(np.require(rows, requirements=["C", "W"]))
        if not self.on_gpu:
            return self.forward(source).numpy
        results = torch.empty(len(rows), self.network.outputs, dtype=torch.float32, pin_memory=True)
        stream = next(self._streams)
        # Device memory is allocated, used and freed on one stream, so reusing it is safe.
        with torch.cuda.stream(stream):
            outputs = self.forward(source.to(self.device, non_blocking=True))
            results.copy_(outputs, non_blocking=True)
        done = stream.record_event()

        def wait(being_read: torch.Tensor = source) -> np.ndarray:
            done.synchronize()
            return results.numpy()

        return wait
