"""A small residual network over a board, as AlphaZero has. Shapes: N rows, C channels."""

import math

import torch
from torch import nn
from torch.nn import functional

_HEAD_PLANES = 8


class Layers(nn.Module):
    """A block of two 3×3 convolutions for each of `hidden` but the last, which is a dense layer.

    Features after the board are added to each of its cells. No layer normalises, so a row's
    outputs are the same in training and in any batch; each block begins as the identity instead.
    """

    def __init__(
        self, inputs: int, hidden: tuple[int, ...], outputs: int, board: tuple[int, int, int]
    ) -> None:
        super().__init__()
        (channels, *_), planes, cells = hidden, board[0], board[1] * board[2]
        self._board, self._size = board, math.prod(board)
        self.stem = nn.Conv2d(planes, channels, 3, padding=1)
        self.others = nn.Linear(inputs - self._size + 1, channels, bias=False)
        self.blocks = nn.ModuleList(_block(channels) for _ in hidden[:-1])
        self.squeeze = nn.Conv2d(channels, _HEAD_PLANES, 1)
        self.dense = nn.Linear(_HEAD_PLANES * cells, hidden[-1])
        self.last = nn.Linear(hidden[-1] + _HEAD_PLANES * cells, outputs)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        board = rows[:, : self._size].unflatten(1, self._board)
        others = self.others(functional.pad(rows[:, self._size :], (0, 1), value=1))  # [N, C]
        x = self.stem(board.contiguous(memory_format=torch.channels_last))
        x = functional.relu(x + others[..., None, None])
        for block in self.blocks:
            x = functional.relu(x + block(x))
        cells = self.squeeze(x).flatten(1)
        return self.last(torch.cat([functional.relu(self.dense(cells)), cells], 1))


def _block(channels: int) -> nn.Module:
    first, second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
    for weights in second.parameters():
        nn.init.zeros_(weights)
    return nn.Sequential(first, nn.ReLU(), second)
