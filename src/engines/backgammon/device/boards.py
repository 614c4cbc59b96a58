"""Boards on the device: int32 [..., 2, 4], as `kernels/rules.py` describes them."""

import numpy as np
import torch

from ..rules.board import BAR, HOME, OFF
from ..rules.vectors import LANES
from .runtime import arange, fetch, send

PACKED_SHAPE = (2, 4)
_ON_THE_BOARD = (2 << BAR) - (2 << OFF)
_OUTSIDE_HOME = (2 << BAR) - (2 << HOME)


def send_boards(boards: np.ndarray) -> torch.Tensor:
    """From the host's uint8 [..., 2, 32]."""
    digits = (send(boards).int()[..., None, :] >> arange(4).int()[:, None]) & 1
    return (digits << arange(LANES).int()).sum(-1, dtype=torch.int32)


def fetch_boards(boards: torch.Tensor) -> np.ndarray:
    """To the host's uint8 [..., 2, 32]."""
    counts = torch.zeros((*boards.shape[:-1], LANES), dtype=torch.uint8, device=boards.device)
    for digit, masks in enumerate(boards.unbind(-1)):
        counts |= ((masks[..., None] >> arange(LANES).int()) & 1).byte() << digit
    return fetch(counts)


def finished(boards: torch.Tensor) -> torch.Tensor:
    """Whether a side has borne off all its checkers."""
    return ((boards & _ON_THE_BOARD) == 0).all(-1).any(-1)


def needs_no_net(boards: torch.Tensor) -> torch.Tensor:
    """Finished, or in the bear-off table."""
    return finished(boards) | ((boards & _OUTSIDE_HOME) == 0).all(-1).all(-1)
