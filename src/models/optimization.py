"""The parts of a training that a config may choose. Importing this loads no torch."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from torch.optim import Optimizer
    from torch.optim.lr_scheduler import LRScheduler


class Optimization(NamedTuple):
    """Classes or partials. Each gets the model's settings that it takes and has not set."""

    optimizer: Callable[..., Any] | None = None  # takes the parameters; None is the model's own
    scheduler: Callable[..., Any] | None = None  # takes the optimiser; None is `cosine`


class Parts(NamedTuple):
    """What a trainer is given besides the model."""

    optimizer: Callable[..., Any] | None
    scheduler: Callable[..., Any] | None
    callbacks: dict[str, Any]
    datamodule: Callable[..., Any]  # from the `Dataset` and the `Run`; calling it loads Lightning
    has_own_datamodule: bool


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
