"""Which optimiser and learning-rate schedule a module uses. Importing this loads no torch."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from torch.optim import Optimizer
    from torch.optim.lr_scheduler import LRScheduler


class Optimization(NamedTuple):
    optimizer: "partial[Optimizer]"  # takes the parameters
    scheduler: "partial[LRScheduler]"  # takes the optimiser


def adamw() -> Callable[..., Any]:
    import torch

    return torch.optim.AdamW


def cosine_factor(step: int, total_steps: float, final_lr_ratio: float) -> float:
    """The share of the full learning rate that this step has."""
    fallen = (1 - math.cos(math.pi * min(1, step / total_steps))) / 2
    return 1 - fallen * (1 - final_lr_ratio)


def cosine(
    optimizer: "Optimizer", total_steps: float, final_lr_ratio: float = 0.1, warm_up_steps: int = 1
) -> "LRScheduler":
    """The rate rises in a line over `warm_up_steps`, and falls along a cosine."""
    from torch.optim.lr_scheduler import LambdaLR

    def factor(step: int) -> float:
        warmth = min(1, (step + 1) / max(1, warm_up_steps))
        return warmth * cosine_factor(step, total_steps, final_lr_ratio)

    return LambdaLR(optimizer, factor)


def constant(optimizer: "Optimizer", total_steps: float, warm_up_steps: int = 1) -> "LRScheduler":
    """The rate rises in a line over `warm_up_steps`, and stays."""
    return cosine(optimizer, total_steps, 1.0, warm_up_steps)
