"""Values that have an entry for each of the 21 rolls."""

from collections.abc import Sequence

import numpy as np
import torch

from ..rules.board import ROLL_CHANCES
from .runtime import arange, fixed, send


def send_dice(throws: Sequence[tuple[int, int]]) -> torch.Tensor:
    """uint8 [N, 2], with the higher die first."""
    return send(np.sort(np.array(throws, np.uint8))[:, ::-1])


def roll_indices(dice: torch.Tensor) -> torch.Tensor:
    """Where each of [N, 2], with the higher die first, stands in `ROLLS`."""
    high, low = dice.long().T
    return high * (high - 1) // 2 + low - 1


def mean_over_rolls(by_roll: torch.Tensor) -> torch.Tensor:
    """float64 [N, 8], from [N, 21, 8]."""
    return (by_roll * fixed(tuple(ROLL_CHANCES), torch.float64)[:, None]).sum(1)


def of_rolled(by_roll: torch.Tensor, dice: torch.Tensor) -> torch.Tensor:
    """float64 [N, 8], from [N, 21, 8]."""
    return by_roll[arange(len(dice)), roll_indices(dice)].double()
