"""Boards on the device: int32 [..., 2, 4], as `kernels/rules.py` describes them."""

import numpy as np
import torch

from ..rules.board import BAR, HOME, OFF, START
from .runtime import fetch, send

PACKED_SHAPE = (2, 4)
_DIGITS = np.arange(4, dtype=np.uint8)[:, None]
_ON_THE_BOARD = (2 << BAR) - (2 << OFF)
_OUTSIDE_HOME = (2 << BAR) - (2 << HOME)


def send_boards(boards: np.ndarray) -> torch.Tensor:
    """From the host's uint8 [..., 2, 32]."""
    bits = (boards[..., None, :] >> _DIGITS) & 1
    return send(np.packbits(bits, axis=-1, bitorder="little").view("<i4")[..., 0])


def fetch_boards(boards: torch.Tensor) -> np.ndarray:
    """To the host's uint8 [..., 2, 32]."""
    bits = np.unpackbits(fetch(boards)[..., None].view(np.uint8), axis=-1, bitorder="little")
    return (bits << _DIGITS).sum(axis=-2, dtype=np.uint8)


def starting_boards(count: int) -> torch.Tensor:
    return send_boards(START[None]).repeat(count, 1, 1)


def finished(boards: torch.Tensor) -> torch.Tensor:
    """Whether a side has borne off all its checkers."""
    return ((boards & _ON_THE_BOARD) == 0).all(-1).any(-1)


def needs_no_net(boards: torch.Tensor) -> torch.Tensor:
    """Finished, or in the bear-off table."""
    return finished(boards) | ((boards & _OUTSIDE_HOME) == 0).all(-1).all(-1)
