"""Double-dummy tricks from DDS, one cell at a time, on one core."""

import functools
import threading
from collections.abc import Iterable
from typing import Any

from ....errors import UserError
from ..laws.auction import STRAINS_FROM_SPADES, Contract
from ..laws.cards import RANKS, SUITS, Deal

_ONE_AT_A_TIME = threading.Lock()  # two threads inside DDS kill the process
_BEST_CARD, _EVERY_CARD = 1, 3


@functools.cache
def _dds() -> Any:
    from endplay import _dds  # takes a second, which a process that only bids need not spend

    _dds.SetMaxThreads(1)
    return _dds


def _solve(deal: Deal, strain: str, declarer: int, solutions: int, lead: str | None = None) -> Any:
    if len({card for hand in deal for card in hand.cards}) != 52 or any(
        sum(hand.shape) != 13 for hand in deal
    ):
        raise UserError("a deal must be 52 distinct cards, 13 to a hand")  # DDS would not say
    dds = _dds()
    position, result = dds.deal(), dds.futureTricks()
    position.trump, position.first = STRAINS_FROM_SPADES.index(strain), (declarer + 1) % 4
    for seat, hand in enumerate(deal):
        for card in hand.cards:
            suit, rank = SUITS.index(card[0]), 14 - RANKS.index(card[1])
            if card == lead:
                position.currentTrickSuit[0], position.currentTrickRank[0] = suit, rank
            else:
                position.remainCards[seat][suit] |= 1 << rank
    with _ONE_AT_A_TIME:
        dds.SolveBoard(position, -1, solutions, 1, result, 0)
    return result


def declarer_tricks(deal: Deal, strain: str, declarer: int, lead: str | None = None) -> int:
    """The declarer's tricks with best play all round, after the opening `lead` if one is given."""
    if lead is not None and lead not in deal[(declarer + 1) % 4].cards:
        raise UserError(f"the opening leader does not hold {lead}")
    to_play: int = _solve(deal, strain, declarer, _BEST_CARD, lead).score[0]
    return to_play if lead else 13 - to_play


def contract_tricks(deal: Deal, contracts: Iterable[Contract | None]) -> list[int]:
    """The declarer's tricks in each contract (0 for a pass-out), solving each cell once."""
    solve = functools.cache(functools.partial(declarer_tricks, deal))
    return [solve(c.strain, c.declarer) if c else 0 for c in contracts]


def defensive_tricks(deal: Deal, strain: str, declarer: int) -> dict[str, int]:
    """The defenders' tricks after each of the thirteen opening leads."""
    result = _solve(deal, strain, declarer, _EVERY_CARD)
    return {
        SUITS[result.suit[i]] + RANKS[14 - rank]: result.score[i]
        for i in range(result.cards)
        for rank in range(2, 15)
        if rank == result.rank[i] or result.equals[i] >> rank & 1
    }
