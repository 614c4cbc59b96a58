"""Double-dummy tricks from DDS, one cell at a time, on one core."""

import functools
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....errors import UserError
from ..laws.auction import DOUBLE, STRAINS_FROM_SPADES, Contract
from ..laws.cards import PACK, Board, Deal, format_deal
from ..laws.play import Play

_ONE_AT_A_TIME = threading.Lock()  # two threads inside DDS kill the process
_BEST_CARD, _ALL_BEST_CARDS, _EVERY_CARD = 1, 2, 3
_NEW_TABLE, _SAME_TABLE = 1, 2
_DDS_HOLDINGS = [int(f"{holding:013b}"[::-1], 2) << 2 for holding in range(2**13)]


@functools.cache
def _dds() -> Any:
    from endplay import _dds  # takes a second, which a process that only bids need not spend

    _dds.SetMaxThreads(1)
    return _dds


def _check(deal: Deal) -> None:
    cards = {card for hand in deal for card in hand.cards}
    if len(cards) != 52 or any(sum(hand.shape) != 13 for hand in deal):
        raise UserError("a deal must be 52 distinct cards, 13 to a hand")  # DDS would not say


def solve_cards(
    hands: Sequence[int],
    trumps: int,
    to_play: int,
    trick: Sequence[int],
    *,
    solutions: int = _EVERY_CARD,
    goes_on: bool = False,
) -> tuple[dict[int, int], int]:
    """The tricks that the side to play takes from here after each card, and the nodes searched.

    A card is its place in `PACK`, and a hand has a bit for each card that it has left. With
    `goes_on`, DDS keeps what it learnt from the last position that this process solved, which must
    have had the same trumps.
    """
    dds = _dds()
    position, result = dds.deal(trumps, (to_play - len(trick)) % 4), dds.futureTricks()
    for turn, card in enumerate(trick):
        position.currentTrickSuit[turn] = card // 13
        position.currentTrickRank[turn] = 14 - card % 13
    for left, hand in zip(position.remainCards, hands, strict=True):
        left[:] = [_DDS_HOLDINGS[hand >> shift & 0x1FFF] for shift in (0, 13, 26, 39)]
    with _ONE_AT_A_TIME:
        dds.SolveBoard(position, -1, solutions, _SAME_TABLE if goes_on else _NEW_TABLE, result, 0)
    tricks = {}
    for i in range(result.cards):
        equals = result.equals[i] | 1 << result.rank[i]
        while equals:
            rank = equals.bit_length() - 1
            tricks[13 * result.suit[i] + 14 - rank] = result.score[i]
            equals ^= 1 << rank
    return tricks, result.nodes


def _solve(deal: Deal, play: Play, solutions: int) -> dict[str, int]:
    _check(deal)
    hands = [sum(1 << PACK.index(card) for card in play.left(hand)) for hand in deal]
    trumps, trick = STRAINS_FROM_SPADES.index(play.contract.strain), [*map(PACK.index, play.trick)]
    tricks, _ = solve_cards(hands, trumps, play.to_play, trick, solutions=solutions)
    return {PACK[card]: count for card, count in tricks.items()}


def declarer_tricks(deal: Deal, strain: str, declarer: int, lead: str | None = None) -> int:
    """The declarer's tricks with best play all round, after the opening `lead` if one is given."""
    if lead is not None and lead not in deal[(declarer + 1) % 4].cards:
        raise UserError(f"the opening leader does not hold {lead}")
    play = Play(Contract(1, strain, "", declarer))
    to_play = max(_solve(deal, play.then(lead) if lead else play, _BEST_CARD).values())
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
    return tricks_by_card(deal, Play(Contract(1, strain, "", declarer)))


def tricks_by_card(deal: Deal, play: Play) -> dict[str, int]:
    """The tricks that the side to play takes from here, after each legal card."""
    return _solve(deal, play, _EVERY_CARD)


def best_cards(deal: Deal, play: Play) -> tuple[int, list[str]]:
    """The declarer's tricks in all with best play from here, and the next cards that keep to it."""
    if play.is_over:
        return play.won, []
    best = _solve(deal, play, _ALL_BEST_CARDS)
    most, left = max(best.values()), 13 - len(play.cards) // 4
    future = most if play.chooser == play.contract.declarer else left - most
    return play.won + future, sorted(best, key=PACK.index)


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
