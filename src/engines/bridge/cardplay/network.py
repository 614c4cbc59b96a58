"""The card network, run with numpy. `models/bridge/card_layers.py` has its layers in torch.

Shapes: N tables, R options of all the tables together, D a suit's width.
"""

import pkgutil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....errors import UserError
from ...inference.heads import Head
from ...inference.module_network import ModuleNetwork, read_module_network
from ...inference.net_engine import SHIPPED
from ...inference.network import Network, reading_network
from .features import CARD_INPUTS, OF_SUIT, OF_TABLE, UNIT, card_features
from .table import NO_CARD, options_of

CARD_HEADS = Head("merit", 13, "logits"), Head("cost", 13), Head("tricks", 1)
"""For each option, its merit, and its cost in double-dummy tricks where the choice matters. Last,
how many more than half of the remaining tricks the mover's side takes, which only aids learning."""
_TABLE_END, _SUITS_END = OF_TABLE.itemsize, OF_TABLE.itemsize + 4 * OF_SUIT.itemsize
_AT_ONCE = 128  # tables, so that a layer's outputs stay in the processor's cache


def card_layers(hidden: tuple[int, ...]) -> object:
    """The card network's `architecture`. Only training calls it, since it loads torch."""
    return pkgutil.resolve_name("plyground.models.bridge.card_layers:CardLayers")(hidden)


def open_card_network(source: Path | Network | None) -> ModuleNetwork:
    """By default the shipped one."""
    source = source or SHIPPED / "bridge_cards.safetensors"
    complaint = "it is not a card network from train.py model=bridge_cards"
    network = source
    if not isinstance(network, Network):
        with reading_network(network) as (header, _):
            if header["game"] != CARD_INPUTS.game:
                raise UserError(complaint)
        network = read_module_network(network, card_layers)
    if not (isinstance(network, ModuleNetwork) and network.heads == CARD_HEADS):
        raise UserError(complaint)
    network.require(CARD_INPUTS)
    return network


class Opinion(NamedTuple):
    """Each is [N, 13]."""

    options: np.ndarray  # as `options_of` gives them
    merits: np.ndarray  # minus infinity in an unused place
    costs: np.ndarray

    @property
    def chances(self) -> np.ndarray:
        odds = np.exp(self.merits - self.merits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def best_places(merits: np.ndarray) -> np.ndarray:
    """[N] the first of the best. Two like suits tie, but for rounding that depends on the batch."""
    return (merits > merits.max(axis=1, keepdims=True) - 1e-3).argmax(axis=1)


class CardNetwork:
    def __init__(self, network: ModuleNetwork) -> None:
        self._state = {name: np.ascontiguousarray(part.T) for name, part in network.state.items()}
        self._blocks = [f"blocks.{block}" for block in range(len(network.hidden) - 2)]

    def judge(self, tables: np.ndarray) -> Opinion:
        """From what the mover can see, whatever else the tables hold."""
        options = options_of(tables)
        merits = np.where(options == NO_CARD, -np.inf, 0).astype(np.float32)
        costs, unforced = np.zeros_like(merits), np.flatnonzero(options[:, 1] != NO_CARD)
        for first in range(0, len(unforced), _AT_ONCE):
            some = unforced[first : first + _AT_ONCE]
            row, place, judged = self._forward(card_features(tables.take(some)))
            merits[some[row], place], costs[some[row], place] = judged.T
        return Opinion(options, merits, costs)

    def choose(self, tables: np.ndarray) -> np.ndarray:
        """[N] the card to play at each table."""
        options, merits, _ = self.judge(tables)
        return options[np.arange(len(tables)), best_places(merits)]

    def _layer(self, name: str, x: np.ndarray) -> np.ndarray:
        y = x @ self._state[f"{name}.weight"]
        if (bias := self._state.get(f"{name}.bias")) is not None:
            y += bias
        return y

    def _forward(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each option's table [R] and place [R], and its merit and cost [R, 2]."""
        count, layer, unit = len(features), self._layer, np.float32(1 / UNIT)
        suits = features[:, _TABLE_END:_SUITS_END].reshape(count, 4, -1) * unit
        options = features[:, _SUITS_END:].reshape(count, 13, -1)
        pools = np.full((count, 3, 4), 0.25, np.float32)
        pools[:, 1:] = suits[..., :2].mT

        def mixed(own: np.ndarray, shared: np.ndarray) -> np.ndarray:
            by_table = own.reshape(count, 4, -1)
            by_table += shared[:, None]
            return _relu(own)

        table = layer("table", features[:, :_TABLE_END] * unit)
        x = mixed(layer("suit", suits.reshape(4 * count, -1)), table)  # [4 N, D]
        for block in self._blocks:
            shared = layer(f"{block}.shared", (pools @ x.reshape(count, 4, -1)).reshape(count, -1))
            x += layer(f"{block}.out", mixed(layer(f"{block}.own", x), shared))
        row, place, suit = options[..., :4].nonzero()
        y = layer("option", options[row, place, 4:] * unit) + layer("own_suit", x)[4 * row + suit]
        return row, place, layer("out", _relu(layer("judge", _relu(y))))


def _relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0, out=x)
