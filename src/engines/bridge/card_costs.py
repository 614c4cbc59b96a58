"""A file's play of a board: the cards in order, and what each cost against double-dummy play."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from .deals.double_dummy import best_cards
from .laws.auction import Contract
from .laws.cards import SEAT_NAMES, Board, Deal
from .laws.play import Play
from .pbn import WrittenPlay
from .scoring import imps, ns_score_contract


class CardCost(NamedTuple):
    card: str
    seat: int  # of the player who chose it
    role: str  # lead, declarer or defence
    won: int  # the declarer's tricks once it is played
    tricks: int | None = None  # None from a revoke to the end of its trick
    imps: int | None = None
    better: Sequence[str] = ()  # the cards that would have cost nothing, if this one did


def replay(deal: Deal, contract: Contract, written: WrittenPlay) -> tuple[Play, list[str]]:
    """As much of the play as can be followed, and what is wrong with it. A revoke stands."""
    play, faults, cards = Play(contract), list[str](), list(written.cards)
    if written.leader not in (None, play.to_play):
        return play, [f"the opening lead is not {SEAT_NAMES[play.to_play]}'s, so no card is judged"]
    while not play.is_over and (waiting := set(filter(None, cards)).difference(play.cards)):
        turn, seat = len(play.cards), play.to_play
        place = turn if written.leader is None else turn // 4 * 4 + (seat - written.leader) % 4
        card, legal = cards[place] if place < len(cards) else None, play.legal(deal[seat])
        where = f"{SEAT_NAMES[seat]}'s card to trick {turn // 4 + 1}"
        if card not in play.left(deal[seat]):
            is_missing = not card or (written.leader is None and card in waiting)
            fault = f"{where} is missing" if is_missing else f"{where}, {card}, is not in that hand"
            possible = [other for other in legal if other not in waiting]
            if len(possible) != 1:
                return play, [*faults, f"{fault}, so no later card is judged"]
            faults.append(f"{fault}, and can only be {possible[0]}")
            replaced = 0 if card and is_missing else 1
            cards[place : place + replaced] = [card := possible[0]]
        elif card not in legal:
            faults.append(f"{where}, {card}, is a revoke: the rest of that trick is not judged")
        play = play.then(card)
    return play, faults


def card_costs(board: Board, play: Play) -> tuple[list[CardCost], int | None]:
    """What each card cost, and the declarer's tricks with best play from the last one on."""
    costs, before = [], Play(play.contract)
    value: int | None
    value, best = best_cards(board.deal, before)
    score = partial(ns_score_contract, play.contract, vulnerability=board.vulnerability)
    for card in play.cards:
        after, better = before.then(card), best
        earlier = value if card in before.legal(board.deal[before.to_play]) else None
        is_spoilt = earlier is None and after.trick
        value, best = (None, []) if is_spoilt else best_cards(board.deal, after)
        cost = CardCost(card, before.chooser, before.role, after.won)
        if earlier is not None and value is not None:
            lost, swing = abs(earlier - value), abs(imps(score(earlier) - score(value)))
            cost = cost._replace(tricks=lost, imps=swing, better=better if lost else ())
        costs.append(cost)
        before = after
    return costs, value
