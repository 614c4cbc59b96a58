"""Contracts played out by the card network, in which each player sees only what a person would."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..laws.auction import Auction
from ..laws.cards import PACK, Deal
from ..pair import Pair
from .network import CardNetwork
from .table import new_table, play_cards, shown_by


class ToPlay(NamedTuple):
    deal: Deal
    auction: Auction  # it must end in a contract
    pairs: Sequence[Pair]  # North-South and East-West, each of which reads the calls its own way


def play_out(network: CardNetwork, contracts: Sequence[ToPlay]) -> list[tuple[int, list[str]]]:
    """For each, the declarer's tricks and the 52 cards. Many at once are several times as fast."""
    if not contracts:
        return []
    starts, shown = [], []
    for deal, auction, pairs in contracts:
        readings = [pair.read(auction, side) for side, pair in enumerate(pairs)]
        starts.append(new_table(deal, auction, readings[0]))
        shown.append([*map(shown_by, readings)])
    tables, by_side = np.concatenate(starts, dtype=starts[0].dtype), np.array(shown)
    for _ in range(52):
        tables["shown"] = by_side[np.arange(len(tables)), tables["to_play"] % 2]
        play_cards(tables, network.choose(tables))
    return [(int(t["won"]), [PACK[card] for card in t["cards"].tolist()]) for t in tables]
