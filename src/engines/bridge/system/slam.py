"""The answers to the 4NT ace ask, and the asker's decision."""

from collections.abc import Iterator

from ..hand_sets.constraints import hcp
from ..hand_sets.valuation import aces, needed
from ..laws.auction import HEIGHT, PASS
from ..laws.cards import SUITS
from ..rulebook.floor.reasons import ACE_ASK
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()

_ANSWERS = {"5C": (0, 4), "5D": (1,), "5H": (2,), "5S": (3,)}
_ANSWER = "shows aces"
_SIGN_OFF = "two aces are missing"
_ACES_HCP, _OTHER_HCP = 16, 24


@BOOK.answering(ACE_ASK)
def answers(p: Position) -> Iterator[Rule]:
    if p.calls[-1] not in HEIGHT:
        for call, counts in _ANSWERS.items():
            alert = " or ".join(map(str, counts)) + (" ace" if counts == (1,) else " aces")
            yield Rule(call, aces(*counts), _ANSWER, Force.ROUND, alert)


@BOOK.answering(_ANSWER)
def decision(p: Position) -> Iterator[Rule]:
    if p.calls[-1] in HEIGHT:
        return
    us, answer = Outlook(p), p.calls[-2]
    shown = _ANSWERS[answer][0]
    all_four, three = aces(4 - shown), aces(3 - shown, 4 - shown)
    for suit, best in us.best({s: 0 for s in SUITS if s not in p.their_suits}).items():
        if answer == "5C" and p.partner.hcp.max >= _ACES_HCP:
            # It is four if the other honours cannot make up partner's points. In doubt, sign off
            # and let partner go on; only in clubs is there no such second chance.
            least = p.partner.hcp.low if suit == "C" else p.partner.hcp.min
            four = best & aces(0) & (hcp > _OTHER_HCP - least)
            yield Rule(
                f"7{suit}", four & us.likely(suit, needed(7, suit)), "grand slam", Force.CLOSE
            )
            yield Rule(f"6{suit}", four, "partner has all four aces", Force.CLOSE)
        grand = all_four & us.likely(suit, needed(7, suit))
        yield Rule(f"7{suit}", best & grand, "grand slam", Force.CLOSE)
        yield Rule(f"6{suit}", best & three, "at most one ace is missing", Force.CLOSE)
        stop = PASS if answer[1] == suit else p.bid(suit)
        yield Rule(stop, best, _SIGN_OFF, Force.CLOSE)


@BOOK.answering(_SIGN_OFF)
def four_aces_after_all(p: Position) -> Iterator[Rule]:
    """The asker took 5C for no aces."""
    if p.said(4).call == "5C" and p.calls[-2] in HEIGHT:
        yield Rule(f"6{p.calls[-2][1:]}", aces(4), "four aces, not none", Force.CLOSE)
