"""Double-dummy tricks from DDS, one cell at a time, on one core."""

import functools
import threading
from typing import Any, NamedTuple

from ....errors import UserError
from ..laws.auction import DOUBLE, STRAINS_FROM_SPADES, Contract
from ..laws.cards import PACK, RANKS, SUITS, Board, Deal, format_deal
from ..laws.play import Play

_ONE_AT_A_TIME = threading.Lock()  # two threads inside DDS kill the process
_BEST_CARD, _ALL_BEST_CARDS, _EVERY_CARD = 1, 2, 3


@functools.cache
def _dds() -> Any:
    from endplay import _dds  # takes a second, which a process that only bids need not spend

    _dds.SetMaxThreads(1)
    return _dds


def _check(deal: Deal) -> None:
    cards = {card for hand in deal for card in hand.cards}
    if len(cards) != 52 or any(sum(hand.shape) != 13 for hand in deal):
        raise UserError("a deal must be 52 distinct cards, 13 to a hand")  # DDS would not say


def _solve(deal: Deal, play: Play, solutions: int) -> Any:
    _check(deal)
    dds, trick = _dds(), play.trick
    position, result = dds.deal(), dds.futureTricks()
    position.trump = STRAINS_FROM_SPADES.index(play.contract.strain)
    position.first = (play.to_play - len(trick)) % 4
    for seat, hand in enumerate(deal):
        for card in hand.cards:
            suit, rank = SUITS.index(card[0]), 14 - RANKS.index(card[1])
            if card in trick:
                turn = trick.index(card)
                position.currentTrickSuit[turn], position.currentTrickRank[turn] = suit, rank
            elif card not in play.cards:
                position.remainCards[seat][suit] |= 1 << rank
    with _ONE_AT_A_TIME:
        dds.SolveBoard(position, -1, solutions, 1, result, 0)
    return result


def declarer_tricks(deal: Deal, strain: str, declarer: int, lead: str | None = None) -> int:
    """The declarer's tricks with best play all round, after the opening `lead` if one is given."""
    if lead is not None and lead not in deal[(declarer + 1) % 4].cards:
        raise UserError(f"the opening leader does not hold {lead}")
    play = Play(Contract(1, strain, "", declarer))
    to_play: int = _solve(deal, play.then(lead) if lead else play, _BEST_CARD).score[0]
    return to_play if lead else 13 - to_play


class TrickCache:
    """One deal's double-dummy tricks, each strain and declarer solved when it is first needed."""

    def __init__(self, deal: Deal) -> None:
        self._solve = functools.cache(functools.partial(declarer_tricks, deal))

    def of(self, contract: Contract | None) -> int:
        """The declarer's tricks; 0 for a pass-out."""
        return self._solve(contract.strain, contract.declarer) if contract else 0


def defensive_tricks(deal: Deal, strain: str, declarer: int) -> dict[str, int]:
    """The defenders' tricks after each of the thirteen opening leads."""
    return _by_card(_solve(deal, Play(Contract(1, strain, "", declarer)), _EVERY_CARD))


def best_cards(deal: Deal, play: Play) -> tuple[int, list[str]]:
    """The declarer's tricks in all with best play from here, and the next cards that keep to it."""
    if play.is_over:
        return play.won, []
    best = _by_card(_solve(deal, play, _ALL_BEST_CARDS))
    most, left = max(best.values()), 13 - len(play.cards) // 4
    future = most if play.chooser == play.contract.declarer else left - most
    return play.won + future, sorted(best, key=PACK.index)


def _by_card(result: Any) -> dict[str, int]:
    return {
        SUITS[result.suit[i]] + RANKS[14 - rank]: result.score[i]
        for i in range(result.cards)
        for rank in range(2, 15)
        if rank == result.rank[i] or result.equals[i] >> rank & 1
    }


class Solved(NamedTuple):
    """A deal's whole double-dummy table, and par."""

    tricks: dict[str, list[int]]  # by strain, then by the declarer's seat
    par_score: int  # for North-South
    par_contracts: list[Contract]  # none if the board should be passed out


def solve_board(board: Board) -> Solved:
    """All twenty contracts, which takes about ten times as long as one."""
    _check(board.deal)
    _dds()
    from endplay import dds, types

    denominations = {strain: types.Denom(i) for i, strain in enumerate(STRAINS_FROM_SPADES)}
    vulnerability = types.Vul.find(board.vulnerability)
    with _ONE_AT_A_TIME:
        table = dds.calc_dd_table(types.Deal(format_deal(board.deal)))
        par = dds.par(table, vulnerability, types.Player(board.dealer))
    tricks = {
        s: [table[d, types.Player(seat)] for seat in range(4)] for s, d in denominations.items()
    }
    contracts = [
        Contract(
            c.level, STRAINS_FROM_SPADES[c.denom], DOUBLE if c.result < 0 else "", int(c.declarer)
        )
        for c in (par if par.score else ())
    ]
    return Solved(tricks, par.score, contracts)
