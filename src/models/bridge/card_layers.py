"""The card network in torch. `engines/bridge/cardplay/network.py` computes the same with numpy.

Shapes: N tables, R options of all the tables together, D a suit's width.
"""

import torch
from torch import nn
from torch.nn.functional import pad, relu

from ...engines.bridge.cardplay.features import OF_OPTION, OF_SUIT, OF_TABLE

_PADDED_TO = 256  # options. In bf16 torch compiles a kernel for each new shape
_SIZES = OF_TABLE.itemsize, 4 * OF_SUIT.itemsize, 13 * OF_OPTION.itemsize


class _Block(nn.Module):
    """Each suit is updated from itself, from their mean, and from trumps and the suit led."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.own, self.shared = nn.Linear(width, inner, bias=False), nn.Linear(3 * width, inner)
        self.out = nn.Linear(inner, width, bias=False)

    def forward(self, suits: torch.Tensor, pools: torch.Tensor) -> torch.Tensor:
        shared = self.shared((pools @ suits).flatten(1))
        return suits + self.out(relu(self.own(suits) + shared[:, None]))


class CardLayers(nn.Module):
    """The four suits share their weights, and so do the options.

    `hidden` is a suit's width, then each block's, then an option's.
    """

    def __init__(self, hidden: tuple[int, ...]) -> None:
        super().__init__()
        width, *inner, last = hidden
        self.table = nn.Linear(OF_TABLE.itemsize, width)
        self.suit = nn.Linear(OF_SUIT.itemsize, width, bias=False)
        self.blocks = nn.ModuleList(_Block(width, size) for size in inner)
        self.own_suit = nn.Linear(width, last, bias=False)
        self.option = nn.Linear(OF_OPTION.itemsize - 4, last)
        self.judge, self.out = nn.Linear(last, last), nn.Linear(last, 2)
        self.tricks = nn.Linear(width, 1)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        table, suits, options = rows.split(_SIZES, 1)
        suits, options = suits.unflatten(1, (4, -1)), options.unflatten(1, (13, -1))
        pools = torch.cat([torch.full_like(suits[..., :1], 0.25), suits[..., :2]], 2).mT
        x = relu(self.suit(suits) + self.table(table)[:, None])  # [N, suit, D]
        for block in self.blocks:
            x = block(x, pools.to(x.dtype))
        row, place, suit = options[..., :4].nonzero(as_tuple=True)  # [R]
        spare = 0, -len(row) % _PADDED_TO
        own_suit = self.own_suit(x).flatten(0, 1).index_select(0, pad(4 * row + suit, spare))
        y = self.option(options[pad(row, spare), pad(place, spare), 4:]) + own_suit
        judged = self.out(relu(self.judge(relu(y))))[: len(row)]
        by_place = judged.new_zeros(len(rows), 13, 2).index_put((row, place), judged)
        return torch.cat([by_place.mT.flatten(1), self.tricks(x.mean(1))], 1)
