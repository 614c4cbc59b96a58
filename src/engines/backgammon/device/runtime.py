"""The device, and the two things that cost the host time: launching a kernel, and waiting."""

import functools
from typing import Any, NamedTuple

import numpy as np
import torch

from ...inference.triton.language import INTERPRETED

_INTERPRETED_BLOCK = 2**12
"""The interpreter's time goes by the number of programs, and a tile has 2**20 elements at most."""
_INTERPRETED_BYTES = 2**30


class Block(NamedTuple):
    """How a GPU runs one program of a kernel."""

    items: int = 128
    warps: int = 4
    stages: int = 1  # of the pipeline that loads ahead

    @property
    def options(self) -> dict[str, int]:
        """Products are not fused with sums, so that inputs are rounded as on the host."""
        return {"num_warps": self.warps, "num_stages": self.stages, "enable_fp_fusion": False}


ONE_A_THREAD = Block()
ONE_A_ROW = Block(items=16)
"""For kernels that spread each item over 32 lanes or more."""


def device() -> torch.device:
    return torch.device("cpu") if INTERPRETED else torch.device("cuda", torch.cuda.current_device())


def free_bytes() -> int:
    """What this process could still use: the device's free memory, and torch's own spare."""
    if INTERPRETED:
        return _INTERPRETED_BYTES
    spare = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return torch.cuda.mem_get_info()[0] + spare


def launch(kernel: Any, block: Block, count: int, *arguments: Any) -> None:
    """Queue a kernel whose first parameter is `count` and whose last is `BLOCK`."""
    if not count:
        return
    items = (
        min(max(16, 1 << count.bit_length()), _INTERPRETED_BLOCK) if INTERPRETED else block.items
    )
    kernel[(-(-count // items),)](count, *arguments, items, **block.options)


def empty(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=dtype, device=device())


def arange(count: int) -> torch.Tensor:
    return torch.arange(count, device=device())


@functools.cache
def fixed(values: tuple[Any, ...], dtype: torch.dtype = torch.int64) -> torch.Tensor:
    """A small table, sent only once, since sending makes the host wait."""
    return torch.tensor(values, dtype=dtype, device=device())


def send(array: np.ndarray) -> torch.Tensor:
    return torch.tensor(np.ascontiguousarray(array), device=device())


def wait() -> None:
    if not INTERPRETED:
        torch.cuda.synchronize()


def fetch(tensor: torch.Tensor) -> np.ndarray:
    """Waits for the device."""
    return tensor.cpu().numpy()


def indices_of(mask: torch.Tensor) -> torch.Tensor:
    """Where a mask [N] is true. Waits for the device, to learn how many that is."""
    return mask.nonzero()[:, 0]
